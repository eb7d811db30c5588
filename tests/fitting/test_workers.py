import os
import signal
import threading
import time
import warnings

import pytest
from sklearn.utils.parallel import Parallel, delayed

import eqsmith
from eqsmith.fitting.workers import workers

OPTIONS = {"target": "V", "effort": 0.1, "tune": 2}


def outcome(result):
    return [(str(entry.formula), entry.held_out) for entry in result.record.front]


@pytest.fixture(scope="module")
def on_one_worker(beams):
    return outcome(eqsmith.fit(beams, jobs=1, **OPTIONS))


@pytest.mark.parametrize("jobs", [2, 4])
def test_any_number_of_workers_gives_the_same_formulas(beams, on_one_worker, jobs):
    assert outcome(eqsmith.fit(beams, jobs=jobs, **OPTIONS)) == on_one_worker


def test_filters_wiped_during_a_run_come_back_and_only_the_complaint_about_it_is_hidden(monkeypatch):
    shown, filters = [], list(warnings.filters)
    monkeypatch.setattr(warnings, "showwarning", lambda message, *details: shown.append(str(message)))
    with workers(1):
        warnings.resetwarnings()
        Parallel()([delayed(abs)(1)])
        warnings.warn("another", stacklevel=1)
    assert shown == ["another"]
    assert warnings.filters == filters


def test_a_cluster_gives_the_same_formulas_also_when_a_worker_is_killed(beams, on_one_worker):
    distributed = pytest.importorskip("distributed")
    killed = []
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)

    def kill_a_busy_worker():
        deadline = time.monotonic() + 120
        while not killed and time.monotonic() < deadline:
            busy = [x.address for x in list(cluster.scheduler.workers.values()) if x.processing]
            for nanny in cluster.workers.values():
                if nanny.worker_address in busy[:1]:
                    os.kill(nanny.pid, signal.SIGTERM)
                    killed.append(nanny.pid)
            time.sleep(0.02)

    with cluster:
        assert outcome(eqsmith.fit(beams, scheduler=cluster.scheduler_address, **OPTIONS)) == on_one_worker
        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        assert outcome(eqsmith.fit(beams, scheduler=cluster.scheduler_address, **OPTIONS)) == on_one_worker
        assert killed


def test_an_address_that_is_none_gets_a_message(beams):
    pytest.importorskip("distributed")
    with pytest.raises(eqsmith.InputError, match="Cannot reach a Dask scheduler"):
        eqsmith.fit(beams, target="V", scheduler="nonsense://")

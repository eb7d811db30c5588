"""`eqsmith fit` as an engineer runs it."""

import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest

import eqsmith

FILES = {"formula.json", "formula.xlsx", "formula.tex", "formula.docx", "formula.py", "report.html", "study.toml"}


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    d, fc = rng.uniform([100, 20], [900, 80], (40, 2)).round().T
    return pd.DataFrame({"d [mm]": d, "fc [MPa]": fc, "V [kN]": (d * fc**0.5 * rng.lognormal(0, 0.1, 40)).round()})


def test_the_main_job_on_deep_beams(shared, cli, tmp_path):
    table = shared / "data/tables/rc_deep_beam_shear.csv"
    done = cli("fit", table, "--target", "V", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    (folder,) = tmp_path.iterdir()
    assert {path.name for path in folder.iterdir()} >= FILES
    formula = eqsmith.load(folder / "formula.json")
    assert formula.size <= 30
    assert str(formula) in done.stdout

    scored = pd.read_csv(folder / "tests.csv")
    held_out = scored[next(name for name in scored if name.startswith("held_out"))]
    mape = 100 * (held_out / scored["V [kN]"] - 1).abs().mean()
    assert mape <= 17
    assert f"Error on unseen studies: MAPE {mape:.1f}%" in done.stdout
    assert scored.groupby(pd.read_csv(table)["source"])["fold"].nunique().max() == 1


@pytest.mark.parametrize(
    ("spoil", "arguments", "message"),
    [
        (lambda table: None, [], "tests.csv"),
        (lambda table: table, ["--inputs", "depth"], "depth"),
        (lambda table: table.head(3), [], "3"),
        (lambda table: table.assign(**{"V [kN]": 5}), [], "same"),
        (lambda table: table.assign(**{"V [kN]": [0, *table["V [kN]"][1:]]}), [], "row 2"),
        (lambda table: table.assign(**{"d [mm]": ["about 9", *table["d [mm]"][1:]]}), [], "about 9"),
        (lambda table: table, ["--max-size", "0"], "max_size"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(spoil, arguments, message, table, cli, tmp_path):
    if (spoilt := spoil(table)) is not None:
        spoilt.to_csv(tmp_path / "tests.csv", index=False)
    done = cli("fit", "tests.csv", "--target", "V", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    assert message in done.stderr
    assert {path.name for path in tmp_path.iterdir()} <= {"tests.csv"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_ends_a_long_search_and_leaves_nothing(table, tmp_path):
    table.to_csv(tmp_path / "tests.csv", index=False)
    command = [sys.executable, "-m", "eqsmith", "fit", "tests.csv", "--target", "V", "--effort", "1000"]
    # A test run in the background ignores Ctrl-C, and its children would inherit that.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as process:
        try:
            assert "Searching" in process.stderr.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(3)
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert [path.name for path in tmp_path.iterdir()] == ["tests.csv"]

"""The real tables. Downloads go only to a server that these tests start on loopback."""

import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pooch
import pytest

from eqsmith.data import downloads
from eqsmith.formulas.errors import InputError

CONTENT = b"a table"
TABLE = downloads.Download("someone/tests", "c0ffee", "table.xlsx", hashlib.sha256(CONTENT).hexdigest(), {})


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Where to put the file that the server offers."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(downloads, "SITE", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("EQSMITH_DATA", raising=False)
        folder = tmp_path / "site" / TABLE.repository / TABLE.commit
        folder.mkdir(parents=True)
        yield folder / TABLE.file
        server.shutdown()


def test_a_file_is_downloaded_once_by_commit(served):
    served.write_bytes(CONTENT)
    assert downloads.fetch(TABLE).read_bytes() == CONTENT
    served.unlink()
    assert downloads.fetch(TABLE).read_bytes() == CONTENT


def test_a_damaged_copy_in_the_cache_is_replaced(served):
    served.write_bytes(CONTENT)
    downloads.fetch(TABLE).write_bytes(b"damaged")
    assert downloads.fetch(TABLE).read_bytes() == CONTENT


def test_a_changed_download_is_refused_and_not_kept(served, tmp_path):
    served.write_bytes(b"another table")
    with pytest.raises(InputError, match="wrong checksum"):
        downloads.fetch(TABLE)
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_failed_download_says_how_to_supply_the_file(served):
    with pytest.raises(InputError, match=r"Cannot download table.xlsx.*c0ffee/table.xlsx.*EQSMITH_DATA"):
        downloads.fetch(TABLE)


def test_a_named_folder_is_the_only_source(served, tmp_path, monkeypatch):
    served.write_bytes(CONTENT)
    monkeypatch.setenv("EQSMITH_DATA", str(tmp_path))
    with pytest.raises(InputError, match=r"Cannot open .*table\.xlsx, from EQSMITH_DATA"):
        downloads.fetch(TABLE)
    (tmp_path / TABLE.file).write_bytes(b"saved again")
    with pytest.raises(InputError, match="checksum differs"):
        downloads.fetch(TABLE)
    (tmp_path / TABLE.file).write_bytes(CONTENT)
    assert downloads.fetch(TABLE) == tmp_path / TABLE.file


@pytest.fixture
def clean(shared, monkeypatch):
    monkeypatch.setenv("EQSMITH_DATA", str(shared / "data/as-saved"))
    return lambda name: pd.read_csv(shared / "data/tables" / f"{name}.csv")


def assert_same(table, expected):
    assert list(pd.factorize(table["source"])[0]) == list(pd.factorize(expected["source"])[0])
    numbers = expected.drop(columns="source")
    assert set(table) == set(expected)
    assert table[list(numbers)].to_numpy(float) == pytest.approx(numbers.to_numpy(float), rel=1e-5)


@pytest.mark.parametrize(
    ("download", "name"),
    [
        (downloads.CIRCULAR_CFST, "cfst_circular"),
        (downloads.RECTANGULAR_CFST, "cfst_rectangular"),
        (downloads.DOUBLE_SKIN_CFST, "cfst_double_skin"),
    ],
)
def test_cfst_rows_and_series_match_the_clean_tables(clean, download, name):
    table = downloads.cfst_table(download)
    assert_same(table, clean(name))
    assert table["source"].str.startswith("model-labelled").all()


def test_deep_beams_match_the_clean_table_but_for_its_one_repeat(clean):
    table = downloads.deep_beam_table().rename(columns={"b [mm]": "bw [mm]"})
    assert len(table) == 840
    assert_same(table.drop_duplicates(), clean("rc_deep_beam_shear"))

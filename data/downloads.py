"""The real tables of the examples. They are other people's work, so they are fetched and never shipped."""

import hashlib
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import pandas as pd

from eqsmith.formulas.errors import InputError

SITE = "https://raw.githubusercontent.com"
FOLDER_SETTING = "EQSMITH_DATA"
TIMEOUT = 20  # s


@dataclass(frozen=True)
class Download:
    repository: str  # on GitHub
    commit: str
    file: str
    sha256: str
    headers: Mapping[str, str]  # the author's, which state no units, to ours

    @property
    def address(self) -> str:
        return f"{SITE}/{self.repository}/{self.commit}/{self.file}"


def _headers(unit: str, *same: str, **renamed: str) -> dict[str, str]:
    return {old: f"{new} [{unit}]" for old, new in {**{name: name for name in same}, **renamed}.items()}


# Compiled by K. Megahed and co-authors, doi:10.1038/s41598-024-53352-1.
_CFST = ("kmegahed/Stub-CFST-Machine-learning", "d8cd90374097513f66c99cd46f798bc4ded6b128")
CIRCULAR_CFST = Download(
    *_CFST,
    "PC.xlsx",
    "683ea008ab67d920575f66fdb4279e33f039db34c3b77ca3e57a77af4c68d555",
    _headers("mm", "D", "t", "L") | _headers("MPa", "fc", Fy="fy") | _headers("kN", P="Pu"),
)
RECTANGULAR_CFST = Download(
    *_CFST,
    "PR.xlsx",
    "3dff48ef4e230172138a3ef397978b512b162a88dc52df786d0bc89da9da3be8",
    _headers("mm", "H", "B", "t", "L") | _headers("MPa", "fc", Fy="fy") | _headers("kN", P="Pu"),
)
DOUBLE_SKIN_CFST = Download(
    *_CFST,
    "PDS.xlsx",
    "cabfec340017875d8e9abb14757295d1dcaaec554aba337a3cb18bf8fcf214ce",
    _headers("mm", Do="D", to="t", Di="Di", ti="ti", L="L")
    | _headers("MPa", "fc", "fyi", fyo="fy")
    | _headers("kN", P="Pu"),
)
# Compiled by K. Megahed, doi:10.1038/s41598-024-64386-w.
DEEP_BEAMS = Download(
    "kmegahed/Deep-beam-ML-models",
    "a3bb23fb3f428b82c69376e4ad8d56e21b6b1e17",
    "deep_beam2222.xlsx",
    "d9e8be7d8ceb044076fccb476b297dd92e4c2e94193d455a5e9f6d6e873743ee",
    {"Author": "source"}
    | _headers("mm", "b", "h", "d", "a", w_tp="w_top", w_bp="w_bot")
    | _headers("MPa", "fy", "fyv", "fyh", fck="fc")
    | _headers("-", "rho_v", "rho_h", rho="rho_l")
    | _headers("kN", "V"),
)


def cfst_table(download: Download) -> pd.DataFrame:
    """Every row of a CFST workbook, with its model-labelled series as `source`."""
    table = _read(download)
    series = tomllib.loads(files("eqsmith.data").joinpath("cfst_series.toml").read_text(encoding="utf-8"))
    table.insert(0, "source", "")
    for number, ranges in enumerate(series[download.file].split(), 1):
        for rows in ranges.split("+"):
            first, last = map(int, rows.split("-"))
            table.loc[first - 2 : last - 2, "source"] = f"model-labelled series {number:02}"
    return table


def deep_beam_table() -> pd.DataFrame:
    """All 840 deep beams, with the stray spaces taken out of the studies' names."""
    table = _read(DEEP_BEAMS)
    return table.assign(source=table["source"].str.split().str.join(" "))


def fetch(download: Download) -> Path:
    """The author's file, from the folder that EQSMITH_DATA names or else from GitHub, once."""
    folder = os.environ.get(FOLDER_SETTING)
    return _from_folder(download, Path(folder).expanduser()) if folder else _from_site(download)


def _read(download: Download) -> pd.DataFrame:
    table = pd.read_excel(fetch(download), engine="calamine").dropna(how="all")
    return table[list(download.headers)].rename(columns=download.headers)


def _from_folder(download: Download, folder: Path) -> Path:
    path = folder / download.file
    cure = f"Save {download.address} there, or unset {FOLDER_SETTING} to let eqsmith download it."
    try:
        with path.open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"Cannot open {path}, from {FOLDER_SETTING}: {error.strerror}. {cure}") from error
    if checksum != download.sha256:
        raise InputError(f"{path}, from {FOLDER_SETTING}, is not the published file: its checksum differs. {cure}")
    return path


def _from_site(download: Download) -> Path:
    import pooch

    cure = f"Save {download.address} in a folder, and set {FOLDER_SETTING} to that folder."
    try:
        return Path(
            pooch.retrieve(
                download.address,
                known_hash=f"sha256:{download.sha256}",
                fname=download.file,
                path=pooch.os_cache("eqsmith") / download.commit,
                downloader=pooch.HTTPDownloader(timeout=TIMEOUT),
            )
        )
    except OSError as error:  # the errors of requests are among these
        raise InputError(f"Cannot download {download.file} ({type(error).__name__}). {cure}") from error
    except ValueError as error:
        raise InputError(f"The download of {download.file} has the wrong checksum. {cure}") from error

"""Fixtures for what a user's machine may lack. In CI a skip is a failure."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    return _forbid_skip(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    return _forbid_skip(report)


def _forbid_skip(report):
    if report.skipped and os.environ.get("EQSMITH_FAIL_ON_SKIP"):
        report.outcome = "failed"
        report.longrepr = f"Skipped where every test must run: {report.longrepr}"
    return report


def _program(label, *names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{label} is not installed")


@pytest.fixture(scope="session")
def shared():
    return SHARED if (SHARED / "data").is_dir() else pytest.skip("the real tables are not in ../shared")


@pytest.fixture(scope="session")
def libreoffice():
    return _program("LibreOffice", "soffice", "libreoffice")


@pytest.fixture(scope="session")
def pdflatex():
    return _program("LaTeX", "pdflatex")


@pytest.fixture(scope="session")
def chromium():
    return _program("Chromium", "chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def pysr_python():
    return os.environ.get("EQSMITH_PYSR_PYTHON") or pytest.skip("EQSMITH_PYSR_PYTHON is not set")


@pytest.fixture(scope="session")
def cli():
    """Runs the real command in a process of its own."""

    def run(*arguments, **settings):
        command = [sys.executable, "-m", "eqsmith", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **settings)

    return run

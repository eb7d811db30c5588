import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def test_a_wheel_built_from_a_git_url_runs_the_example_outside_the_checkout(tmp_path):
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        pytest.skip("this is not a git checkout")
    site = tmp_path / "site"

    def python(*arguments, **environment):
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | environment, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr.decode()
        return (done.stdout + done.stderr).decode()

    python("-m", "pip", "wheel", "--no-deps", "--no-index", "--no-build-isolation", f"git+{ROOT.as_uri()}")
    python("-m", "pip", "install", "--no-deps", "--no-index", "--target", site, *tmp_path.glob("*.whl"))
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"eqsmith", "bin"}

    printed = python("-m", "eqsmith", "example", "bamboo", "--effort", 0.1, "--out", "out", PYTHONPATH=str(site))
    assert "Compiling the engine" in printed
    assert "simulated" in printed.lower()
    assert list(site.rglob("*.nbi")), "the installed copy is the one that ran"
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert {"formula.xlsx", "formula.tex", "formula.py", "report.html"} <= written

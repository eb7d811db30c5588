"""The manual's commands and code run as shown, page by page, beside a real table called tests.csv."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields
from itertools import groupby
from pathlib import Path

import pytest

from eqsmith.data.study import Study

ROOT = Path(__file__).resolve().parents[1]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}


def blocks_of(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", PAGES[page].read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", list(filter(blocks_of, PAGES)))
def test_what_a_page_shows_runs(page, shared, tmp_path):
    shutil.copy(shared / "data/tables/flat_slab_punching.csv", tmp_path / "tests.csv")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, blocks in groupby(blocks_of(page), key=lambda block: block[0]):
        shell = ["bash", "-eo", "pipefail"] if language == "sh" else [sys.executable]
        command = [*shell, "-c", "".join(code for _, code in blocks)]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", PAGES[page].read_text("utf-8")):
        target = PAGES[page].parent / (file or page)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_options_page_lists_exactly_the_options():
    listed = re.findall(r"^\| `(?!eqsmith)(?:--)?([\w-]+)", PAGES["options.md"].read_text("utf-8"), re.MULTILINE)
    assert {name.replace("-", "_") for name in listed} == {field.name for field in fields(Study)} - {"table"}

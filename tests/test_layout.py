import ast
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
MAY_IMPORT = {
    "formulas": {"formulas"},
    "data": {"formulas", "data"},
    "fitting": {"formulas", "data", "fitting"},
    "export": {"formulas", "data", "export"},
}


def parts_of_eqsmith_imported(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "a relative import would escape this check"
            for alias in node.names:
                path = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else f"{alias.name}."
                if path.startswith("eqsmith."):
                    yield path.split(".")[1]


def test_every_way_to_import_is_seen():
    source = "import eqsmith, os\nimport eqsmith.a.x\ndef f():\n from eqsmith import b\n from eqsmith.c.y import z"
    assert set(parts_of_eqsmith_imported(source)) == {"", "a", "b", "c"}


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_run_one_way(folder):
    for path in (ROOT / folder).rglob("*.py"):
        assert set(parts_of_eqsmith_imported(path.read_text("utf-8"))) <= MAY_IMPORT[folder], path


def test_every_package_is_listed_for_installation():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT) for top in ("app", *MAY_IMPORT) for path in (ROOT / top).rglob("*.py")}
    assert set(listed) == {".".join(("eqsmith", *x.parts[x.parts[0] == "app" :])) for x in folders}


@pytest.mark.parametrize(
    ("module", "absent"),
    [("eqsmith.cli", {"numpy", "pandas", "pydantic"}), ("eqsmith.formulas.storage", {"xgboost", "numba", "sklearn"})],
)
def test_heavy_libraries_load_only_where_used(module, absent):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert module in loaded
    assert not absent & set(loaded)

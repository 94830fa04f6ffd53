"""The reference page, the declared dependencies and the check for GPUs."""

import ast
import re
import runpy
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from support import ROOT

import modeling_iwrkd


def test_the_api_reference_is_current():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert page == runpy.run_path(str(ROOT / "docs" / "make_api.py"))["reference"](), "run `make docs`"
    assert all(f"\n### `{name}`\n" in page for name in (*modeling_iwrkd.__all__, "iwrkd parse", "iwrkd adapt"))
    assert "\n| `--keep-heads` | " in page and "\n- `device`: " in page


def test_every_library_that_the_package_imports_is_declared():
    def plain(name):
        return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [group for name, group in project["optional-dependencies"].items() if name != "dev"]
    declared = {plain(name) for group in (project["dependencies"], *extras) for name in group}
    imported = set()
    for path in (ROOT / "modeling_iwrkd").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    makers = packages_distributions()
    foreign = imported - {*sys.stdlib_module_names, "modeling_iwrkd"}
    assert [name for name in sorted(foreign) if declared.isdisjoint(map(plain, makers.get(name, [name])))] == []


@pytest.fixture
def gpu_check():
    return runpy.run_path(str(ROOT / "tests" / "gpu_check.py"))


def test_the_gpu_check_says_when_there_is_no_gpu(gpu_check, monkeypatch, capsys):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr(sys, "argv", ["gpu_check.py"])
    gpu_check["main"]()
    assert "nothing was checked" in capsys.readouterr().out


@pytest.mark.slow
def test_the_steps_of_the_gpu_check_run_with_a_tiny_model(gpu_check, toy, tmp_path, capsys):
    gpu_check["check_training"](str(toy.train.parent), "smoke", str(tmp_path))
    gpu_check["check_parsing"](str(toy.train.parent), str(tmp_path), "cpu")
    assert re.search(r"\d words a second; 100.0% of heads", capsys.readouterr().out)

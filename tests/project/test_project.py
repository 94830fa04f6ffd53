"""The reference page, the layout, the declared dependencies and the check for GPUs."""

import ast
import re
import runpy
import sys
import tomllib
from collections import Counter
from importlib.metadata import packages_distributions

import grimp
import networkx as nx
import pytest
from support import ROOT, run_process

import modeling_iwrkd

CODE = ("modeling_iwrkd", "tests", "benchmarks", "data_scripts", "model_cards", "examples")


def test_the_reference_has_every_public_name_and_flag():
    source = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    page = runpy.run_path(str(ROOT / "docs" / "site_hooks.py"))["on_page_markdown"](source)
    assert all(
        getattr(modeling_iwrkd, name) and f"::: modeling_iwrkd.{name}\n" in page for name in modeling_iwrkd.__all__
    )
    assert all(text in page for text in ("### `iwrkd parse`", "### `iwrkd adapt`", "--keep-heads", "--resume"))


def test_no_folder_has_more_than_20_python_files():
    counts = Counter(path.parent for folder in CODE for path in (ROOT / folder).rglob("*.py"))
    assert {str(folder): count for folder, count in counts.items() if count > 20} == {}


def test_no_files_import_each_other_in_a_circle():
    """Imports inside functions and for type checking count too."""
    imports = grimp.build_graph("modeling_iwrkd", cache_dir=None)
    graph = nx.DiGraph({module: imports.find_modules_directly_imported_by(module) for module in imports.modules})
    assert len(graph.edges) > len(graph) > 100
    assert [sorted(circle) for circle in nx.strongly_connected_components(graph) if len(circle) > 1] == []


@pytest.mark.parametrize(
    ("package", "command"), [("nltk.tokenize", ["ttr", "a.txt"]), ("matplotlib.axes", ["report", "."])]
)
def test_a_missing_extra_is_named_in_one_line(tmp_path, package, command):
    (tmp_path / "a.txt").write_text("The cat sleeps.\n")
    code = f"import sys; sys.modules[{package!r}] = None; from modeling_iwrkd.cli.main import run; run({command})"
    done = run_process([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and 'extra "analysis"' in done.stderr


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

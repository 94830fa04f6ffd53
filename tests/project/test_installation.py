"""What is installed: the wheel, its bundled models, and the code that travels with a checkpoint."""

import ast
import sys
from pathlib import Path

import pytest
from support import ROOT, arcs_of, assert_valid_trees, run_process

import modeling_iwrkd


def test_importing_help_and_scoring_load_nothing_heavy(toy):
    code = f"""
import contextlib, sys
from modeling_iwrkd.cli.main import main
with contextlib.suppress(SystemExit):
    main(["--help"])
assert "numpy" not in sys.modules
assert main(["evaluate", {str(toy.dev)!r}, {str(toy.dev)!r}]) == 0
assert not {{"torch", "transformers", "datasets"}} & set(sys.modules)
"""
    done = run_process([sys.executable, "-c", code], text=True)
    assert done.returncode == 0, done.stderr


def test_travelling_files_need_only_torch_transformers_and_numpy(trained):
    def required(node):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "." * node.level + (node.module or "")
        elif not isinstance(node, ast.Try):
            for child in ast.iter_child_nodes(node):
                yield from required(child)

    files = {path.stem: path for path in trained.glob("*.py")}
    assert len(files) == len(list((ROOT / "modeling_iwrkd" / "runtime").rglob("[!_]*.py")))
    for path in files.values():
        for name in required(ast.parse(path.read_text(encoding="utf-8"))):
            allowed = {"torch", "transformers", "numpy", *sys.stdlib_module_names}
            assert name[1:] in files if name[0] == "." else name.partition(".")[0] in allowed, (path.name, name)


@pytest.mark.parametrize("name", ["iwrkd-en", "iwrkd-multi", "iwrkd-small"])
def test_a_bundled_checkpoint_is_small_and_parses_french(bundled, name):
    folders = (ROOT / "modeling_iwrkd" / "checkpoints" / folder for folder in ("shared", name))
    assert sum({path.name: path.stat().st_size for folder in folders for path in folder.iterdir()}.values()) < 45e6
    (tree,) = modeling_iwrkd.load_parser(name).parse(
        [["Elle", "le", "voit", "."]], upos=[["PRON", "PRON", "VERB", "PUNCT"]]
    )
    assert (tree.heads, tree.relations) == ([3, 3, 0, 3], ["nsubj", "obj", "root", "punct"])


def test_the_installed_wheel_has_the_editors_page_and_parses_raw_text_with_no_flag(bundled, tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", tmp_path / "site"]
    built = run_process(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT], text=True
    )
    assert built.returncode == 0, built.stderr
    assert run_process([*pip, *tmp_path.glob("*.whl")]).returncode == 0
    page = Path("modeling_iwrkd", "editor", "page")
    shipped, own = ({path.name for path in (top / page).iterdir()} for top in (tmp_path / "site", ROOT))
    assert shipped == own and any(name.endswith(".html") for name in own)
    options = {"env": {"PYTHONPATH": str(tmp_path / "site")}, "cwd": tmp_path, "encoding": "utf-8"}
    used = run_process([sys.executable, "-c", "import modeling_iwrkd; print(modeling_iwrkd.__file__)"], **options)
    assert used.stdout.startswith(str(tmp_path))
    done = run_process([tmp_path / "site" / "bin" / "iwrkd", "parse"], input="Kedi sütü içti.\n", **options)
    assert done.returncode == 0, done.stderr
    assert_valid_trees(done.stdout)
    assert arcs_of(done.stdout)[0][2:] == [(0, "root"), (3, "punct")]

"""What users' programs depend on. A name, an argument or a flag may be added here, and none may change or go."""

import argparse
import ast
import inspect
import sys

import pytest
from support import ROOT, arcs_of, assert_valid_trees, run_process

import modeling_iwrkd
from modeling_iwrkd.cli.arguments import command_line
from modeling_iwrkd.training.settings import TABLE

SIGNATURES = {
    "load_parser": "name=None, *, device=None, backend='torch'",
    "set_positions": "model, positions",
    "load_treebank": "source, name=None, *, trees=True",
    "adapt": "target=None, output=None, *, model=None, gold=None, source=None, format='auto', language=None, "
    "seed=0, settings=None, lexicon=None, tier=None, tag_map=None, segmenter='model', letters='', licence=None",
    "Document": "text, sentences",
    "Document.to_conllu": "self",
    "Document.to_pandas": "self",
    "Document.to_spacy": "self, vocab=None",
    "Head": "config",
    "attachment_metrics": "model",
    "with_order_labels": "dataset, teacher=None",
    "with_reordering": "dataset, teacher=None, *, share=0.5",
    "ParserCollator": "model",
    "Tree": "words, upos, heads, relations, confidences, offsets=None, lemmas=None, features=None, "
    "multiword_tokens=<factory>, columns=<factory>",
    "Tree.from_dict": "sentence",
    "Tree.to_conllu": "self",
    "Tree.to_spacy": "self, vocab=None",
    "Tree.to_svg": "self",
    "IWRKDForDependencyParsing.from_encoder": "encoder, *, tokenizer=None, encoder_layers=0, **fields",
    "IWRKDForDependencyParsing.parse": "self, sentences, upos=None, *, heads=None, relations=None, batch_size=None, "
    "lemmas=None, features=None, lexicon=None, language=None",
    "IWRKDForDependencyParsing.annotate": "self, text, *, language=None, lexicon=None, letters='', segmenter='model', "
    "batch_size=None",
    "IWRKDForDependencyParsing.add_head": "self, name",
    "IWRKDForDependencyParsing.add_relations": "self, relations",
    "IWRKDForDependencyParsing.push_to_hub": "self, repo_id, **options",
    "IWRKDForDependencyParsing.forward": "self, input_ids=None, attention_mask=None, word_ids=None, word_vectors=None, "
    "*, word_mask=None, upos_ids=None, head_labels=None, relation_labels=None, upos_labels=None, order_labels=None, "
    "**further",
    "PosOrderTeacher.forward": "self, upos_ids, word_mask, relation_ids=None, head_labels=None, order_labels=None",
    "PosOrderTeacher.collate": "self, rows",
    "PosOrderTeacher.right_probabilities": "self, rows",
}
FLAGS = {
    "parse": "inputs --model --format --language --output --backend --device --batch-size --workers "
    "--retag --keep-heads --confidence --tier --tag-map --segmenter --letters --lexicon --fill",
    "train": "--train --dev --target --recipe --profile --output --seed --set --resume --licence",
    "adapt": "--target --gold --model --source --format --language --output --seed --set "
    "--tier --tag-map --segmenter --letters --lexicon --licence",
    "suggest": "text --model --lexicon --done --words --forms --output --seed --backend --format --language "
    "--tier --tag-map --segmenter --letters",
    "evaluate": "gold system --align --json --breakdown",
    "order": "first second --model --predictor --output --json",
    "ttr": "files --format --language --window --json --tier --letters",
    "show": "file --against --output",
    "export": "--model --output --compact --onnx --licence",
    "push": "--model repo_id --private --licence",
    "experiment": "name --profile --data --output --languages --recipes --tasks --seeds --set --tagged --dry-run",
    "report": "folder --output",
}


def test_the_public_names():
    others = {"ATTACHMENT_METRIC", "IWRKDConfig", "IWRKDError", "PosOrderTeacherConfig"}
    assert set(modeling_iwrkd.__all__) == {name.partition(".")[0] for name in SIGNATURES} | others
    assert all(getattr(modeling_iwrkd, name) for name in modeling_iwrkd.__all__)
    recipes = "direct wol iwr-kd shuffled guided self-attention frozen-pe subtree-ewr pseudo-labels silver-tags"
    assert set(TABLE["recipes"]) >= {*recipes.split(), "random-teacher", "heuristic-teacher"}


@pytest.mark.parametrize("name", SIGNATURES)
def test_the_public_arguments(name):
    found = modeling_iwrkd
    for part in name.split("."):
        found = getattr(found, part)
    bare = [p.replace(annotation=p.empty) for p in inspect.signature(found).parameters.values()]
    assert str(inspect.Signature(bare)) == f"({SIGNATURES[name]})"


def test_the_commands_and_flags():
    (commands,) = (action for action in command_line()._actions if isinstance(action, argparse._SubParsersAction))
    found = {name: [(a.option_strings or [a.dest])[0] for a in c._actions[1:]] for name, c in commands.choices.items()}
    assert {name: " ".join(flags) for name, flags in found.items()} == FLAGS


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
    assert set(files) == {path.stem for path in (ROOT / "modeling_iwrkd" / "model").glob("[!_]*.py")}
    for path in files.values():
        for name in required(ast.parse(path.read_text(encoding="utf-8"))):
            allowed = {"torch", "transformers", "numpy", *sys.stdlib_module_names}
            assert name[1:] in files if name[0] == "." else name.partition(".")[0] in allowed, (path.name, name)


@pytest.mark.parametrize("name", ["iwrkd-en", "iwrkd-multi", "iwrkd-small"])
def test_a_bundled_checkpoint_is_small_and_parses_french(bundled, name):
    assert sum(path.stat().st_size for path in (ROOT / "modeling_iwrkd" / "checkpoints" / name).iterdir()) < 30e6
    (tree,) = modeling_iwrkd.load_parser(name).parse(
        [["Elle", "le", "voit", "."]], upos=[["PRON", "PRON", "VERB", "PUNCT"]]
    )
    assert (tree.heads, tree.relations) == ([3, 3, 0, 3], ["nsubj", "obj", "root", "punct"])


def test_the_installed_wheel_parses_raw_text_with_no_flag(bundled, tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", tmp_path / "site"]
    built = run_process(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT], text=True
    )
    assert built.returncode == 0, built.stderr
    assert run_process([*pip, *tmp_path.glob("*.whl")]).returncode == 0
    options = {"env": {"PYTHONPATH": str(tmp_path / "site")}, "cwd": tmp_path, "encoding": "utf-8"}
    used = run_process([sys.executable, "-c", "import modeling_iwrkd; print(modeling_iwrkd.__file__)"], **options)
    assert used.stdout.startswith(str(tmp_path))
    done = run_process([tmp_path / "site" / "bin" / "iwrkd", "parse"], input="Kedi sütü içti.\n", **options)
    assert done.returncode == 0, done.stderr
    assert_valid_trees(done.stdout)
    assert arcs_of(done.stdout)[0][2:] == [(0, "root"), (3, "punct")]

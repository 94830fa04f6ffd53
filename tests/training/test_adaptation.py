import json
import re
import shlex
import shutil

import pytest
from field_files import flex_file, flex_marks, flex_word
from support import ROOT, official, word_rows
from toy import WORDS, toy_rows, without_trees, write_conllu

from modeling_iwrkd import PosOrderTeacher, adapt, load_parser
from modeling_iwrkd.cli.arguments import command_line
from modeling_iwrkd.formats.conllu.origins import with_cells, with_checked
from modeling_iwrkd.formats.conllu.reader import read_conllu
from modeling_iwrkd.runtime.lexicons.lexicon import Lexicon
from modeling_iwrkd.training.adaptation.material import Material
from modeling_iwrkd.training.adaptation.run import adapt_settings
from modeling_iwrkd.training.adaptation.stages import Adapter


def las(model, rows):
    trees = model.parse([row["words"] for row in rows], [row["upos"] for row in rows])
    pairs = [
        (t.heads[n], t.relations[n]) == (r["heads"][n], r["relations"][n])
        for t, r in zip(trees, rows, strict=True)
        for n in range(len(t.heads))
    ]
    return 100 * sum(pairs) / len(pairs)


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_adapt_writes_a_checkpoint_with_teacher_and_card_and_leaves_its_start_alone(iwrkd, trained, toy, tmp_path):
    before = files_of(trained)
    done = iwrkd("adapt", "--target", toy.target, "--model", trained, "--output", tmp_path / "new")
    assert done.status == 0
    assert re.search(r"^det +DET +NOUN +\d+ +before +\d+% +before 100%$", done.out, re.M)
    assert done.out.strip() in (tmp_path / "new" / "README.md").read_text()
    assert PosOrderTeacher.from_pretrained(tmp_path / "new" / "teacher").config.relations
    assert load_parser(tmp_path / "new").config.provenance["adapted_from"] == "model"
    refused = iwrkd("adapt", "--target", toy.target, "--model", trained, "--output", trained)
    assert refused.status == 1 and "choose a new folder" in refused.err
    assert files_of(trained) == before


def test_partial_trees_teach_the_order_and_new_relations(trained, parser, toy, tmp_path):
    def renamed(rows):
        return [
            row | {"relations": [name.replace("obl", "obl:place").replace("amod", "clf") for name in row["relations"]]}
            for row in rows
        ]

    gold = renamed(toy_rows(20, head_final=True, seed=5))
    partial = [
        row | {"heads": [None if (n + k) % 4 == 0 else h for k, h in enumerate(row["heads"])]}
        for n, row in enumerate(gold)
    ]
    settings = {
        "gold_steps": 30,
        "student_steps": 120,
        "student_learning_rate": 1e-2,
        "gold_share": 0.6,
        "silver_share": 0.2,
        "teacher_steps": 60,
    }
    made = adapt(
        toy.target, tmp_path / "new", model=trained, gold=write_conllu(tmp_path / "gold", partial), settings=settings
    )
    assert made.new_relations == ["clf", "obl:place"]
    held_out = renamed(toy_rows(40, head_final=True, seed=6))
    assert las(load_parser(tmp_path / "new"), held_out) == las(made.model, held_out) > las(parser, held_out) + 10
    case = next(finding for finding in made.findings if finding[:3] == ("ADP", "case", "NOUN"))
    assert case.left_in_target < 0.3 and case.left_in_source == 1
    assert re.search(r"^case .* after .* before 100% +differs$", str(made), re.M)


def test_the_fewer_the_trees_the_less_of_their_change_is_kept_but_all_of_their_lemmas(rich, monkeypatch):
    def add_one(adapter, *_):
        for weight in adapter.parser.network.parameters():
            weight.data += 1

    def kept(sentences):
        model, rows = load_parser(rich), toy_rows(sentences)
        before = {name: weight.detach().clone() for name, weight in model.network.named_parameters()}
        settings = adapt_settings(model.config.provenance, {"held_out_share": 0}, has_gold=True, has_sources=False)
        Adapter(model, Material([], rows, Lexicon()), settings).run()
        moved = {name: (model.network.get_parameter(name) - old).mean().item() for name, old in before.items()}
        return moved["arcs.weight"], moved["lemmas_output.weight"]

    monkeypatch.setattr(Adapter, "_train", add_one)
    monkeypatch.setattr(Adapter, "_strength", lambda _: 1.0)
    (few, lemmas), (more, _), (many, _) = map(kept, (5, 100, 400))
    assert 0.5 < few < more < many == pytest.approx(1) == lemmas


@pytest.mark.parametrize("training", ["low-rank", "full"])
@pytest.mark.slow
def test_a_model_with_a_trained_encoder_is_adapted_from_raw_text(new_parser, toy, tmp_path, training):
    new_parser(encoder_training=training).save_pretrained(tmp_path / "start")
    (tmp_path / "raw.txt").write_text("\n".join(" ".join(row["words"][:-1]).capitalize() + "." for row in toy_rows(30)))
    settings = {"student_steps": 2, "rounds": 1, "teacher_steps": 2}
    made = adapt(tmp_path / "raw.txt", tmp_path / "new", model=tmp_path / "start", source=toy.train, settings=settings)
    assert made.model.config.provenance["targets"][0]["sentences"] == 30
    assert load_parser(tmp_path / "new").parse([["a", "cat"]]) == made.model.parse([["a", "cat"]])


def test_too_little_text_and_other_tags_get_a_clear_message(iwrkd, trained, tmp_path):
    rows = without_trees(toy_rows(30))
    penn = [*rows[:-1], rows[-1] | {"upos": ["NN"] * len(rows[-1]["words"])}]
    for target, message in (
        (rows[:5], r"in\.conllu: 5 sentences .* at least 20"),
        (penn, r"in\.conllu:\d+: 'NN' is not a UPOS"),
    ):
        done = iwrkd(
            "adapt",
            "--target",
            write_conllu(tmp_path / "in.conllu", target),
            "--model",
            trained,
            "--output",
            tmp_path / "new",
        )
        assert done.status == 1 and re.search(message, done.err)
        assert not (tmp_path / "new").exists()


def test_source_trees_are_found_by_name_or_done_without(iwrkd, trained, toy, tmp_path, monkeypatch):
    moved = shutil.copytree(trained, tmp_path / "moved")
    config = json.loads((moved / "config.json").read_text())
    config["provenance"]["sources"][0]["selection"] = str(tmp_path / "on" / "another" / "machine.conllu")
    (moved / "config.json").write_text(json.dumps(config))

    monkeypatch.setattr("datasets.load_dataset", None)
    command = ["adapt", "--target", toy.target, "--model", moved, "--output", tmp_path / "new"]
    monkeypatch.delenv("IWRKD_DATA", raising=False)
    done = iwrkd(*command[:-1], tmp_path / "alone")
    assert done.status == 0 and re.search(r"without the source treebanks UD_Toy-Initial.*--source", done.err)
    monkeypatch.setenv("IWRKD_DATA", str(toy.folder))
    done = iwrkd(*command)
    assert done.status == 0 and "without the source" not in done.err


def fieldwork(folder, rows):
    """A glossed text without parts of speech, and the dictionary that has them."""
    phrases = [
        f"<phrase><words>{''.join(flex_word(word, morphs=[(word, word)]) for word in row['words'][:-1])}"
        f"{flex_marks('.')}</words></phrase>"
        for row in rows
    ]
    flex_file(folder / "stories.flextext", phrases)
    entries = [
        f'<entry><lexical-unit><form lang="qaa"><text>{word}</text></form></lexical-unit>'
        f'<sense><grammatical-info value="{tag}"/></sense></entry>'
        for tag, words in WORDS.items()
        for word in words
    ]
    (folder / "dictionary.lift").write_text(f'<lift version="0.13">{"".join(entries)}</lift>')


def corrected_and_checked(draft, rows):
    """What the editor saves once a person has gone through the first 15 sentences. Its own tests drive the page."""
    sentences = read_conllu(draft)[:20]
    for place, row in enumerate(rows[:15]):
        cells = {
            (word, column): str(cell)
            for column, name in ((3, "upos"), (6, "heads"), (7, "relations"))
            for word, cell in enumerate(row[name], 1)
        }
        sentences[place] = with_checked(with_cells(sentences[place], cells), True)
    return "".join(sentence.to_conllu() for sentence in sentences)


@pytest.mark.slow
def test_the_guide_goes_from_a_glossed_text_to_a_valid_corpus_and_a_model_on_the_hub(
    iwrkd, rich, hub, tmp_path, monkeypatch
):
    guide = (ROOT / "docs" / "adapting.md").read_text(encoding="utf-8")
    commands = [shlex.split(line, comments=True) for line in re.findall(r"^(?:iwrkd|udvalidate) .*", guide, re.M)]
    assert {command[1] for command in commands} >= {"adapt", "edit", "parse", "evaluate", "--lang", "push"}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("modeling_iwrkd.inference.bundled._CHECKPOINTS", tmp_path)
    shutil.copytree(rich, tmp_path / "iwrkd-multi")
    fieldwork(tmp_path, rows := toy_rows(40, head_final=True))
    write_conllu(tmp_path / "held-out.conllu", toy_rows(10, head_final=True, seed=1))
    for tool, *arguments in commands:
        if tool == "udvalidate":
            assert (done := official(tool, *arguments)).returncode == 0, done.stderr
        elif arguments[0] == "edit":
            trees = tmp_path / command_line().parse_args(arguments).file
            trees.write_text(corrected_and_checked("draft.conllu", rows))
        else:
            for _ in range(1 if arguments[0] == "adapt" else 2):  # test_replacing.py adapts twice
                assert (done := iwrkd(*arguments)).status == 0, (arguments, done)
            assert "--gold" not in arguments or "left out 5 of 20" in done.err
    corpus = word_rows((tmp_path / "corpus.conllu").read_text())
    assert [[cells[3] for cells in words] for words in corpus] == [row["upos"] for row in rows]
    assert corpus[:15] == word_rows(trees.read_text())[:15]
    assert load_parser("you/kalamang-parser").companions.lexicon.readings("river")
    exec(re.search(r"(?s)```python\n(.*?)```", guide)[1], {})

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from support import arcs_of, assert_valid_trees, word_rows
from toy import toy_rows, write_conllu

from modeling_iwrkd import Tree, load_parser
from modeling_iwrkd.training.prediction import calibrate

SVG = "{http://www.w3.org/2000/svg}"
ROW = {"words": ["a", "cat", "sees", "."], "upos": ["X", None, "VERB", "PUNCT"], "heads": [2, 3, 0, 3]}
ROW["relations"] = ["det", "nsubj", "root", "punct"]


def drawn(svg):
    """The x of each text, and the kind of each arc."""
    root = ElementTree.fromstring(svg)
    kinds = [group.get("class") for group in root.iter(f"{SVG}g") if group.get("class")]
    return {text.text: int(text.get("x")) for text in root.iter(f"{SVG}text")}, kinds


def test_missing_tags_are_filled_and_retag_replaces_all(iwrkd, trained, parser, tmp_path):
    path, own = write_conllu(tmp_path / "in.conllu", [ROW]), parser.parse([ROW["words"]])[0].upos
    tags = [
        [cells[3] for cells in word_rows(iwrkd("parse", path, "--model", trained, *f).out)[0]]
        for f in ([], ["--retag"])
    ]
    assert tags == [["X", own[1], "VERB", "PUNCT"], own]


def test_another_tag_set_is_refused_unless_it_is_replaced(iwrkd, trained, tmp_path):
    path = write_conllu(tmp_path / "in.conllu", [ROW | {"upos": ["DT", "NN", "VBZ", "."]}])
    assert re.match(r".*in\.conllu:3: 'DT' is not a UPOS tag.*--retag", iwrkd("parse", path, "--model", trained).err)
    assert iwrkd("parse", path, "--model", trained, "--retag").status == 0


def test_confidence_is_added_to_misc_once(iwrkd, trained, tmp_path):
    path = write_conllu(tmp_path / "in.conllu", [ROW])
    path.write_text(path.read_text().replace("det\t_\t_", "det\t_\tMine=a=b|Flag"))
    for _ in range(2):
        iwrkd("parse", path, "--model", trained, "--confidence", "--output", path)
    misc = [re.sub(r"(0\.\d{3}|1\.000)$", "P", cells[9]) for cells in word_rows(path.read_text())[0]]
    assert misc == ["Mine=a=b|Flag|Confidence=P", "Confidence=P", "Confidence=P", "Confidence=P"]


def test_calibration_brings_confidence_to_accuracy_and_changes_no_tree(trained):
    model, rows = load_parser(trained), toy_rows(150, head_final=True, seed=8)

    def gap_and_heads():
        trees = model.parse([row["words"] for row in rows], [row["upos"] for row in rows])
        right = [
            (np.equal(t.heads, r["heads"]) & np.equal(t.relations, r["relations"]))
            for t, r in zip(trees, rows, strict=True)
        ]
        return abs(np.concatenate([t.confidences for t in trees]).mean() - np.concatenate(right).mean()), [
            t.heads for t in trees
        ]

    model.config.arc_temperature = model.config.relation_temperature = 8.0
    gap_before, heads = gap_and_heads()
    calibrate(model, rows)
    gap_after, same_heads = gap_and_heads()
    assert gap_after < 0.1 < gap_before
    assert heads == same_heads


def test_keep_heads_keeps_what_is_filled_in(iwrkd, trained, tmp_path):
    partial = ROW | {"heads": [None, 4, 1, None], "relations": [None, "mine", None, None]}
    out = iwrkd("parse", write_conllu(tmp_path / "in.conllu", [partial]), "--model", trained, "--keep-heads").out
    assert_valid_trees(out)
    assert arcs_of(out)[0][1] == (4, "mine") and arcs_of(out)[0][2][0] == 1


@pytest.mark.parametrize(
    ("heads", "line", "cause"),
    [
        ([None, 3, 2, None], 4, "cycle"),
        ([0, None, 0, None], 5, "both roots"),
        ([None, 9, None, None], 4, "out of range"),
    ],
)
def test_kept_heads_that_admit_no_tree_are_refused_at_their_line(iwrkd, trained, tmp_path, heads, line, cause):
    path = write_conllu(tmp_path / "in.conllu", [ROW | {"heads": heads, "relations": [None] * 4}])
    done = iwrkd("parse", path, "--model", trained, "--keep-heads")
    assert done.status == 1 and done.err.startswith(f"{path}:{line}: ") and cause in done.err


def test_show_marks_doubts_and_differences(iwrkd, tmp_path):
    gold = write_conllu(tmp_path / "gold.conllu", [ROW])
    system = write_conllu(tmp_path / "system.conllu", [ROW | {"heads": [3, 3, 0, 3]}])
    system.write_text(system.read_text().replace("nsubj\t_\t_", "nsubj:x\t_\tConfidence=0.41"))
    assert iwrkd("show", system, "--against", gold, "--output", tmp_path / "trees.svg").status == 0
    assert drawn((tmp_path / "trees.svg").read_text())[1] == ["wrong", "doubtful", "sure", "sure", "gold"]


def test_right_to_left_scripts_are_drawn_from_the_right():
    for words, way in ((["جاء", "الولد", "."], -1), (["came", "boy", "."], 1)):
        places, _ = drawn(Tree(words, ["X"] * 3, [0, 1, 1], ["root", "nsubj", "punct"], [1.0] * 3)._repr_svg_())
        assert sorted(words, key=lambda word: way * places[word]) == words


def test_users_text_stays_text_in_drawings(iwrkd, tmp_path):
    nasty = '<script>alert("&")</script>'
    path = write_conllu(
        tmp_path / "<b>.conllu", [ROW | {"words": [nasty, "]]>", "\x0b", "'"], "relations": ["<i>", "a", "root", "b"]}]
    )
    page = iwrkd("show", path).out
    assert not re.search("<script|<b>|<i>|src=|href=", page)
    assert {nasty, "]]>", "<i>"} <= set(drawn(re.search("<svg.*</svg>", page, re.S)[0])[0])


GLOSSED = """# text_en = To <him>.
1-2	לו	_	_	_	_	_	_	_	_
1	ל	lemma1	ADP	_	_	2	case	_	Gloss=<to>
2	הוא	lemma2	PRON	_	Number=Sing|Person=3	0	root	_	MSeg=h-u|MGloss=3\\pSG

"""


@pytest.mark.parametrize("name", ["trees.html", "trees.svg"])
def test_show_puts_glosses_lemmas_and_features_under_their_words(iwrkd, tmp_path, name):
    (tmp_path / "in.conllu").write_text(GLOSSED)
    assert iwrkd("show", tmp_path / "in.conllu", "--output", tmp_path / name).status == 0
    page = (tmp_path / name).read_text()
    x, _ = drawn(re.search("<svg.*</svg>", page, re.S)[0])
    assert {x["<to>"], x["lemma1"]} == {x["ל"]}
    assert {x[text] for text in ("h-u", "3|SG", "lemma2", "Number=Sing", "Person=3")} == {x["הוא"]}
    assert x["הוא"] < x["לו"] < x["ל"] and "To &lt;him&gt;." in page


def test_a_plot_takes_a_name_that_is_not_utf8(tmp_path):
    from modeling_iwrkd.analysis.plots import profile_plot, save_figure

    save_figure(profile_plot({"_caf\udce9$a$": {}}), tmp_path / "order.svg")
    assert "_caf\ufffd" in (tmp_path / "order.svg").read_text()


PLUS = """# global.columns = ID FORM PARSEME:MWE UPOS HEAD
# sent_id = 1
1	cat	1:VID a	NOUN	_
2	sees	*	VERB	_

"""


def test_conllu_plus_keeps_its_columns_and_gains_those_that_parsing_needs(iwrkd, trained, toy, tmp_path):
    (path := tmp_path / "in.conllup").write_text(PLUS)
    out = iwrkd("parse", path, path, "--model", trained, "--confidence").out
    assert re.findall("global.columns = (.*)", out) == ["ID FORM PARSEME:MWE UPOS HEAD DEPREL MISC"]
    for rows in word_rows(out):
        assert [cells[:4] for cells in rows] == [line.split("\t")[:4] for line in PLUS.split("\n")[2:4]]
        assert ["0", "root"] in [cells[4:6] for cells in rows] and rows[0][6].startswith("Confidence=")
    assert "other columns" in iwrkd("parse", toy.dev, path, "--model", trained).err


def test_lines_are_sentences_and_letters_stay_in_their_words(iwrkd, trained, tmp_path):
    (tmp_path / "in.txt").write_text("!Gâi ka'a'. Se wa\nwa, se\n")
    out = iwrkd("parse", tmp_path / "in.txt", "--model", trained, "--format", "lines", "--letters", "'!").out
    assert [" ".join(cells[1] for cells in rows) for rows in word_rows(out)] == ["!Gâi ka'a' . Se wa", "wa , se"]

"""The tables of the bundled models' accuracy. Each group of languages comes from a result file or a model's record."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from statistics import mean

from languages import PAPER_TREEBANKS, SUFFIXES, TWELVE, read_results

from modeling_iwrkd.experiments.markdown import table

Row = Mapping[str, str]

RAW_COLUMNS = {"sentences": "sentences", "words": "words", "upos": "UPOS", "ufeats": "features", "lemmas": "lemmas",
               "las": "LAS"}  # fmt: skip


def by_treebank(name: str) -> dict[str, Row]:
    return {row["treebank"]: row for row in read_results(f"{name}.csv")}


def average(rows: Iterable[Row], column: str) -> float:
    return mean(float(row[column]) for row in rows)


def treebanks(model: str, *, seen: bool) -> list[str]:
    """The test files in languages that `model` has, or has not, learned trees of."""
    return [name for name, row in by_treebank(model).items() if int(row["seen"]) == seen]


def given(what: str, tree_words: int = 0, model: str = "iwrkd-multi") -> list[Row]:
    """The rows of `unseen.csv` for one kind of help, a language each."""
    rows = read_results(f"unseen{SUFFIXES[model]}.csv")
    return [row for row in rows if (row["given"], int(row["tree_words"])) == (what, tree_words)]


def raw_groups() -> dict[str, list[Row]]:
    rows, unseen = by_treebank("raw-text"), {row["language"] for row in given("nothing")}
    return {
        "trained": [rows[name] for name in TWELVE],
        "encoder": [rows[name] for name in treebanks("iwrkd-multi", seen=False)],
        "neither": [row for name, row in rows.items() if name.partition("_")[0] in unseen],
    }


def glossed(what: str, model: str = "iwrkd-multi") -> list[Row]:
    """The rows of `glosses.csv` for one run, a language each."""
    return [row for row in read_results(f"glosses{SUFFIXES[model]}.csv") if row["given"] == what]


def headline() -> str:
    raw, gold = raw_groups(), by_treebank("iwrkd-multi")
    cases = {"trained": "One that the model was trained on", "encoder": "One that only its encoder, XLM-R, has read"}
    lines: list[list[object]] = [
        [title, len(raw[key]), average((gold[r["treebank"]] for r in raw[key]), "own_las")]
        for key, title in cases.items()
    ]
    helped = {
        "One that neither knows": glossed("forms"),
        "… with its glosses and translations": glossed("glosses"),
        "… and 600 words of trees": glossed("glosses and trees"),
    }
    lines += [[title, len(rows), average(rows, "las")] for title, rows in helped.items()]
    return table(["your language", "languages scored", "LAS"], lines)


def glosses() -> str:
    runs = {
        "nothing else": "",
        "gold tags": " and tags",
        "600 words of trees, after `adapt`": " and trees",
        "only the pool glossed, after `adapt`": " of the pool",
    }
    means = {"mean": "glosses", "no translations": "untranslated glosses", "nor glosses": "forms"}
    lines = (
        [title, *(average(glossed(name + run), "las") for name in means.values())]
        + [float(row["las"]) for row in glossed("glosses" + run)]
        for title, run in runs.items()
    )
    return table(["given", *means, *(row["language"] for row in glossed("glosses"))], lines)


def raw_text() -> str:
    groups = raw_groups()
    titles = {"trained": "the twelve", "encoder": "known to the encoder alone", "neither": "known to neither"}
    parts = {row["treebank"]: [row] for row in groups["trained"]}
    parts |= {f"**{title}: mean of {len(groups[key])}**": groups[key] for key, title in titles.items()}
    lines = ([name, *(average(rows, column) for column in RAW_COLUMNS)] for name, rows in parts.items())
    return table(["test file", *RAW_COLUMNS.values()], lines)


def published() -> str:
    theirs, ours = read_results("published.csv"), by_treebank("raw-text")
    systems = {f"{name}, as published": [r for r in theirs if r["system"] == name] for name in ("UDPipe 2", "Stanza")}
    names = [row["treebank"] for row in next(iter(systems.values()))]
    systems["`iwrkd-multi`, measured here"] = [dict(ours[name]) for name in names]
    means = ("ufeats", "lemmas", "las")
    lines = ([system, *(average(rows, column) for column in means)] for system, rows in systems.items())
    return table(["", *(RAW_COLUMNS[key] for key in means)], lines)


def accuracy() -> str:
    english, multi = map(by_treebank, ("iwrkd-en", "iwrkd-multi"))
    groups = {
        "the paper's languages": PAPER_TREEBANKS,
        "no trees in either model": treebanks("iwrkd-multi", seen=False),
    }
    groups = {f"{title}: mean of {len(names)}": names for title, names in groups.items()}
    columns = {
        "`iwrkd-multi`": (multi, "las"), "with own tags": (multi, "own_las"), "its UPOS": (multi, "own_upos"),
        "`iwrkd-en`": (english, "las"), "with its own tags": (english, "own_las"),
    }  # fmt: skip
    lines = (
        [title, *(average((rows[name] for name in names), column) for rows, column in columns.values())]
        for title, names in groups.items()
    )
    return table(["", *columns], lines)


def small() -> str:
    def scores(model: str) -> dict[str, float]:
        raw, gold = by_treebank(f"raw-text{SUFFIXES[model]}"), [by_treebank(model)[name] for name in PAPER_TREEBANKS]
        seen, others = ([row for row in gold if int(row["seen"]) == flag] for flag in (1, 0))
        return {
            "raw text: English-EWT": float(raw["en_ewt"]["las"]),
            "raw text: the twelve trained languages": average((raw[name] for name in TWELVE), "las"),
            "… if subtypes count": average((raw[name] for name in TWELVE), "subtyped_las"),
            f"gold words: the {len(seen)} trained languages among the paper's": average(seen, "own_las"),
            f"gold words: its {len(others)} others": average(others, "own_las"),
            "gold words: the ten unseen languages": average(given("nothing", 0, model), "las"),
            "… with a list and 600 words of trees": average(given("list and text", 600, model), "las"),
            "gold words: three of them, glossed and translated": average(glossed("glosses", model), "las"),
        }

    large, own = scores("iwrkd-multi"), scores("iwrkd-small")
    lines = ([title, large[title], own[title]] for title in large)
    return table(["LAS, with own tags", "`iwrkd-multi`", "`iwrkd-small`"], lines)


def unseen() -> str:
    kinds = {
        "gold tags": given("gold tags"), "nothing": given("nothing"), "text, after `adapt`": given("text"),
        "the list, `parse` alone": given("list"), "list and text, after `adapt`": given("list and text"),
    }  # fmt: skip
    scores = {kind: [float(row["las"]) for row in rows] for kind, rows in kinds.items()}
    return table(["given", "mean", "lowest", "highest"], ([k, mean(v), min(v), max(v)] for k, v in scores.items()))


def curve() -> str:
    sizes = sorted({int(row["tree_words"]) for row in read_results("unseen.csv")})
    systems = {"`iwrkd-multi`, with the list and the text": "list and text", "UDPipe 1, on the trees alone": "udpipe"}
    lines = (
        [title, *(average(rows, "las") if (rows := given(kind, size)) else None for size in sizes)]
        for title, kind in systems.items()
    )
    return table(["words of trees", *(f"{size:,}" for size in sizes)], lines)


def confidence() -> str:
    multi = by_treebank("iwrkd-multi")
    groups = {
        "27 with trees, gold tags": [multi[name] for name in treebanks("iwrkd-multi", seen=True)],
        "3 unseen, forms": glossed("forms"),
        "3 unseen, glosses": glossed("glosses"),
        "3 unseen, glosses and trees": glossed("glosses and trees"),
    }
    lines = []
    for title, rows in groups.items():
        words, sure, right = (sum(int(row[key]) for row in rows) for key in ("words", "sure", "sure_right"))
        lines.append([title, 100 * sure / words, 100 * right / sure])
    return table(["languages", "% of arcs at 0.9 or more", "% of those that are right"], lines)


def adaptation() -> str:
    lines = (
        [row["language"], row["trees"], float(row["before"]), float(row["after"])]
        for row in read_results("adaptation.csv")
        if row["model"] == "iwrkd-multi"
    )
    return table(["language", "trees", "LAS before", "LAS after"], lines)


def recipes() -> str:
    rows = read_results("recipes.csv")
    lines = []
    for recipe, source in (("iwr-kd", "direct"), ("guided", "shuffled")):
        for name, column in ((f"`{recipe}`", "las"), (f"its source parser (`{source}`)", "source_parser_las")):
            scores = [float(row[column]) for row in rows if row["recipe"] == recipe]
            lines.append([name, *scores, mean(scores)])
    return table(["", *dict.fromkeys(row["language"] for row in rows), "mean"], lines)


def reruns() -> str:
    rows = read_results("reruns.csv")
    lines = [[row["run"], float(row["las"]), f"`{row['weights_sha256']}`"] for row in rows]
    return table(["run", "LAS", "digest of the source parser's weights"], lines)

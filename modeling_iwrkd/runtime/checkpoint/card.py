"""The model card, made from `config.provenance`."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean

from ..base.configuration_iwrkd import IWRKDConfig
from .card_licences import dropped_terms, terms_of_data
from .card_markdown import literal, table, text
from .card_metadata import METRICS, Provenance, front_matter, hub_encoder, learned_from
from .privacy import shareable

_STAMP = re.compile(r"<!-- generated card (\w+) -->\n\Z")
_COLUMNS = {
    "tags": "UPOS tags", "arcs": "heads and relations", "subtypes": "their subtypes", "features": "features",
    "lemmas": "lemmas",
}  # fmt: skip
_USES = {
    "sources": "trees",
    "targets": "words and tags only",
    "gold": "trees, in adaptation",
    "segmented": "the segmenter's text only",
}
_HELD = {
    "words.json": "the forms of the word lists, texts and trees that it was adapted with, each with its tags, lemma, "
    "gloss and statistics such as its frequency",
    "dictionary.zip": "the forms of its training trees, each with its lemmas and features",
    "counts.zip": "how often each form of its training trees had each tag and relation",
    "segmenter.npz": "hashes of forms, and the multiword tokens of its training trees",
}
_PLACEHOLDER = "Your text."


def model_card(config: IWRKDConfig, *, name: str) -> str:
    """The README.md of a parser that will be known as `name`."""
    facts = config.provenance
    sections = [
        front_matter(config, name),
        f"# {text(name)}",
        " ".join(_summary(config)),
        _usage(config, name),
        *_results(facts),
        *facts.get("notes", []),
        *_training_data(facts),
        "## What it holds of its data",
        *_contents(config),
        "## Licence",
        " ".join(_licence(facts)),
        "The method builds on Li, Hu, Chen, Chen and Zhang, *Implicit Word Reordering with Knowledge Distillation for "
        "Cross-Lingual Dependency Parsing*.",
    ]
    card = "\n\n".join(sections) + "\n\n"
    return f"{card}<!-- generated card {_digest(card)} -->\n"


def write_card(config: IWRKDConfig, stage: Path, *, destination: Path, name: str | None = None) -> None:
    """Writes the card for the folder `destination` into `stage`, unless a person has edited the one that is there."""
    if is_edited(there := destination / "README.md"):
        (stage / "README.md").write_bytes(edited_card(there, config))
    else:
        card = model_card(shareable(config), name=name or destination.resolve().name)
        (stage / "README.md").write_text(card, encoding="utf-8")


def edited_card(path: Path, config: IWRKDConfig) -> bytes:
    """The card that a person has edited, without an example that was taken from their text unasked."""
    card, example = path.read_bytes(), config.provenance.get("example")
    if not example or shareable(config).provenance.get("example"):
        return card
    return card.replace(literal(example).encode(), literal(_PLACEHOLDER).encode())


def is_edited(path: Path) -> bool:
    """Whether there is a card that is not as `model_card` made it, so that a new one would lose somebody's words."""
    if not path.is_file():
        return False
    card = path.read_text(encoding="utf-8", errors="replace")
    stamp = _STAMP.search(card)
    return stamp is None or stamp[1] != _digest(card[: stamp.start()])


def _digest(card: str) -> str:
    return hashlib.sha256(card.encode()).hexdigest()[:8]


def _language_name(code: str) -> str:
    try:
        from iso639 import Lang

        return f"{Lang(re.split('[-_]', code)[0]).name} ({code})"
    except Exception:  # remote code may lack the library, and a code may be private
        return code


def _summary(config: IWRKDConfig) -> Iterator[str]:
    facts = config.provenance
    encoder = text(hub_encoder(config) or "a local encoder")
    state = {"frozen": "frozen", "low-rank": "with LoRA", "full": "fine-tuned"}[config.encoder_training]
    layers = config.encoder_config.get("num_hidden_layers") or config.encoder_config.get("n_layers")
    language = f" for {text(_language_name(facts['language']))}" if facts.get("language") else ""
    yield f"A Universal Dependencies parser{language}, made with iwrkd on {encoder} ({layers} layers, {state})."
    if "recipe" in facts:
        yield f"Its recipe is {text(facts['recipe'])}, with the profile {text(facts['profile'])}."
    for number, stage in enumerate(facts.get("stages", [])):
        yield (
            f"It {'then ' * bool(number)}trained for {stage['minutes']} minutes on {text(stage['machine'])}, "
            f"and drew {stage['sentences']:,} sentences."
        )
    if facts.get("distilled_from"):
        yield f"It was distilled from {text(facts['distilled_from'])}."
    if facts.get("adapted_from"):
        yield f"It was adapted from {text(facts['adapted_from'])}."
    if facts.get("fine_tuned"):
        yield "Its weights were changed afterwards, in a way that this card does not know."
    yield f"It predicts {', '.join(column for head, column in _COLUMNS.items() if head in config.heads)}."
    if "tags" not in config.heads:
        yield "It has no tagger."
    if not config.stores_encoder:
        yield "The checkpoint holds only the trained tensors; the encoder is downloaded on first use."


def _usage(config: IWRKDConfig, name: str) -> str:
    facts = config.provenance
    if "tags" in config.heads:
        example = facts.get("example") or (_PLACEHOLDER if facts.get("language") else "She sees him.")
        language = f", language={literal(facts['language'])}" if facts.get("language") else ""
        use = f"document = model.annotate({literal(example)}{language})\nprint(document.to_conllu())"
    else:
        use = 'tree = model.parse([["She", "sees", "him", "."]], upos=[["PRON", "VERB", "PRON", "PUNCT"]])[0]\n'
        use += "print(tree.heads, tree.relations)"
    return (
        "```python\nfrom transformers import AutoModel  # transformers 5\n\n"
        f"model = AutoModel.from_pretrained({literal(name)}, trust_remote_code=True)  # its folder or Hub id\n"
        f"{use}\n```"
    )


def _figures(row: Mapping[str, float | None]) -> list[str | None]:
    return [None if row.get(key) is None else f"{row[key]:.1f}" for key in METRICS]


def _results(facts: Provenance) -> Iterator[str]:
    results, held_out = facts.get("results", []), facts.get("held_out")
    if results or held_out:
        yield "## Results"
    if held_out:
        yield (
            f"Scores on {held_out['sentences']} sentences ({held_out['words']} words) of the given trees that were "
            "held out from adaptation, from gold words and the model's own tags."
        )
        stages = [[f"{key} adaptation", *_figures(held_out[key])] for key in ("before", "after") if held_out.get(key)]
        yield table(["model", *METRICS.values()], stages)
    if results:
        yield "Official attachment scores, from gold words and, unless a column says otherwise, gold tags."
    trees = {source.get("language") for source in [*facts.get("sources", []), *facts.get("gold", [])]}
    for title, seen in (("Languages that it was trained on", True), ("Languages whose trees it never saw", False)):
        if rows := [row for row in results if (row.get("language") in trees or not row.get("language")) == seen]:
            yield f"### {title}"
            cells = [[row["name"], row.get("split"), *_figures(row)] for row in rows]
            if len(rows) > 1:
                shared = [key for key in METRICS if all(row.get(key) is not None for row in rows)]
                cells.append(["mean", None, *_figures({key: fmean(row[key] for row in rows) for key in shared})])
            yield table(["treebank", "split", *METRICS.values()], cells)


def _training_data(facts: Provenance) -> Iterator[str]:
    rows = [
        [source.get("title") or source["name"], source.get("split"), source["sentences"], use,
         source.get("licence") or "not stated", source.get("release"), _names(source.get("contributors"))]
        for key, use in _USES.items()
        for source in facts.get(key, [])
    ]  # fmt: skip
    lexicons = [f"{text(lexicon['name'])} ({lexicon['forms']} forms)" for lexicon in facts.get("lexicons", [])]
    if rows or lexicons:
        yield "## Training data and credits"
    if tested := sorted({str(row[0]) for row in rows if row[1] == "test"}):
        names = ", ".join(map(text, tested))
        yield f"**Do not score this model on the test splits of these treebanks, as it learned from them:** {names}."
    if rows:
        yield table(["data", "split", "sentences", "used as", "licence", "UD release", "contributors"], rows)
        yield (
            "UD treebanks are the work of their contributors, whom each treebank's page at "
            "<https://universaldependencies.org> names."
        )
    if lexicons:
        yield f"It carries the word list{'s' * (len(lexicons) > 1)} {', '.join(lexicons)}."


def _contents(config: IWRKDConfig) -> Iterator[str]:
    example = " but the example above, which its maker chose" if config.provenance.get("example") else ""
    yield f"It holds no running text{example}. It has the names of its data, and weights that were trained on them."
    if files := [f"- `{file}`: {content}." for file, content in _HELD.items() if file in config.companions]:
        yield "These files hold single word forms, which may be names. They are sorted, not in the order of a text."
        yield "\n".join(files)


def _names(contributors: str | list[str] | None) -> str | None:
    return "; ".join(contributors) if isinstance(contributors, list) else contributors


def _licence(facts: Provenance) -> Iterator[str]:
    records, chosen = learned_from(facts), facts.get("licence")
    if chosen:
        yield f"Its maker shares the weights under {text(chosen)}."
    elif records:
        yield "The weights take the strictest licence of their data."
    if terms := terms_of_data(records):
        yield f"The data's licences ask for: {', '.join(terms)}."
    if chosen and (dropped := dropped_terms(chosen, records)):
        yield f"The weights' licence may not ask for: {', '.join(dropped)}."
    if not chosen and not all(record.get("licence") for record in records):
        yield "Some of the data states no licence, so check its terms before you use or share the weights."
    yield "The code in the checkpoint is under Apache-2.0."

"""The model card, made from `config.provenance`. Names that users chose stay text, in YAML and in Markdown."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

_METRICS = {"uas": "UAS", "las": "LAS"}
_STAMP = re.compile(r"<!-- generated card (\w+) -->\n\Z")
_DATASET = "universal-dependencies/universal_dependencies"
_HUB_LICENCES = {f"cc-by{terms}-{version}" for terms in ("", "-sa", "-nc", "-nc-sa") for version in ("3.0", "4.0")}


def model_card(config: Any, *, name: str) -> str:
    """The README.md of a parser that will be known as `name`."""
    facts = config.provenance
    sections = [
        f"---\n{_front_matter(config, name)}---",
        f"# {_text(name)}",
        _summary(config),
        _usage(config, name),
        *_results(facts),
        *facts.get("notes", []),
        *_training_data(facts),
    ]
    card = "\n\n".join(sections) + "\n\n"
    return f"{card}<!-- generated card {_digest(card)} -->\n"


def is_generated(card: str) -> bool:
    """Whether a card is as `model_card` made it, so that making it again loses nobody's words."""
    stamp = _STAMP.search(card)
    return stamp is not None and stamp[1] == _digest(card[: stamp.start()])


def licence_of_weights(sources: Sequence[dict[str, Any]]) -> str:
    """The Hub's id for the strictest terms among the treebanks, or `other` where that cannot be told."""
    licences = {(source.get("licence") or "").lower().replace(" ", "-") for source in sources}
    if not licences or not licences <= _HUB_LICENCES:
        return "other"
    terms = "".join(term for term in ("-nc", "-sa") if any(term in licence for licence in licences))
    return f"cc-by{terms}-4.0"


def _digest(card: str) -> str:
    return hashlib.sha256(card.encode()).hexdigest()[:8]


def _text(value: Any) -> str:
    """`value` as Markdown that shows it and does nothing else."""
    plain = "".join(character if character.isprintable() else " " for character in str(value))
    plain = plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*\[\]|#!~$]|(?<![^\W_])_|_(?![^\W_])", lambda mark: "\\" + mark[0], plain)


def _table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [header, ["---"] * len(header), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _learned_from(facts: dict[str, Any]) -> list[dict[str, Any]]:
    return [*facts.get("sources", []), *facts.get("targets", []), *facts.get("gold", [])]


def _hub_encoder(config: Any) -> str | None:
    return None if os.path.isabs(config.encoder_name or "") else config.encoder_name


def _front_matter(config: Any, name: str) -> str:
    facts = config.provenance
    languages = sorted({source["language"] for source in _learned_from(facts) if source.get("language")})
    results = [
        {
            "task": {"type": "token-classification", "name": "Dependency parsing"},
            "dataset": {
                "type": _DATASET if result.get("language") else "conllu",
                "name": result["name"],
                "config": result["name"],
                "split": result.get("split") or "dev",
            },
            "metrics": [{"type": key, "name": title, "value": result[key]} for key, title in _METRICS.items()],
        }
        for result in facts.get("results", [])
    ]
    fields = {
        "language": [*languages, "multilingual"],
        "license": licence_of_weights(_learned_from(facts)),
        "library_name": "transformers",
        "base_model": _hub_encoder(config),
        "datasets": [_DATASET] if languages else None,
        "tags": ["dependency-parsing", "universal-dependencies", "iwrkd"],
    }
    # JSON is YAML, and quotes every string.
    lines = [f"{key}: {json.dumps(value)}" for key, value in fields.items() if value]
    if results:
        lines += ["model-index:", f"- name: {json.dumps(name)}", "  results:"]
        lines += [f"  - {json.dumps(result)}" for result in results]
    return "\n".join(lines) + "\n"


def _summary(config: Any) -> str:
    facts = config.provenance
    encoder = _text(_hub_encoder(config) or "a local encoder")
    state = {"frozen": "frozen", "low-rank": "with low-rank updates", "full": "fine-tuned"}[config.encoder_training]
    layers = config.encoder_config.get("num_hidden_layers") or config.encoder_config.get("n_layers")
    sentences = [f"A Universal Dependencies parser on {encoder} ({layers} layers, {state}), made with iwrkd."]
    if "recipe" in facts:
        sentences.append(f"Its recipe is {_text(facts['recipe'])}, with the profile {_text(facts['profile'])}.")
    if facts.get("adapted_from"):
        sentences.append(f"It was adapted from {_text(facts['adapted_from'])}.")
    if facts.get("fine_tuned"):
        sentences.append("Its weights were changed afterwards, in a way that this card does not know.")
    sentences.append("It predicts missing tags." if config.tagger_size else "It has no tagger.")
    if not config.stores_encoder:
        sentences.append("The checkpoint holds only the trained tensors; the encoder is downloaded on first use.")
    return " ".join(sentences)


def _usage(config: Any, name: str) -> str:
    tags = "" if config.tagger_size else ', upos=[["PRON", "PRON", "VERB", "PUNCT"]]'
    place = json.dumps(name).replace("`", "\\u0060").replace("<", "\\u003c")
    return (
        "```python\nfrom transformers import AutoModel\n\n"
        f"model = AutoModel.from_pretrained({place}, trust_remote_code=True)  # its folder or Hub id\n"
        f'tree = model.parse([["Elle", "le", "voit", "."]]{tags})[0]\n'
        "print(tree.heads, tree.relations)\n```"
    )


def _results(facts: dict[str, Any]) -> Iterable[str]:
    results = facts.get("results", [])
    if results:
        yield "## Results\n\nOfficial attachment scores, from gold words and gold tags."
    trees = {source.get("language") for source in [*facts.get("sources", []), *facts.get("gold", [])]}
    for title, seen in (("Languages that it was trained on", True), ("Languages whose trees it never saw", False)):
        if rows := [row for row in results if (row.get("language") in trees or not row.get("language")) == seen]:
            yield f"### {title}"
            cells = [[row["name"], row.get("split") or "", *(f"{row[key]:.1f}" for key in _METRICS)] for row in rows]
            if len(rows) > 1:
                cells.append(["mean", "", *(f"{sum(row[key] for row in rows) / len(rows):.1f}" for key in _METRICS)])
            yield _table(["treebank", "split", *_METRICS.values()], cells)


def _training_data(facts: dict[str, Any]) -> Iterable[str]:
    uses = {"sources": "trees", "targets": "words and tags only", "gold": "trees, in adaptation"}
    rows = [
        [source.get("title") or source["name"], source.get("split") or "", source["sentences"], use,
         source.get("licence") or "not stated"]
        for key, use in uses.items()
        for source in facts.get(key, [])
    ]  # fmt: skip
    if rows:
        yield "## Training data and credits"
        yield _table(["data", "split", "sentences", "used as", "licence"], rows)
        yield (
            "UD treebanks are the work of their contributors, whom each treebank's page at "
            "<https://universaldependencies.org> names. The weights take the strictest licence above; where one is not "
            "stated, check the data's terms before you share them. The code in the checkpoint is under Apache-2.0."
        )
    yield (
        "The method builds on Li, Hu, Chen, Chen and Zhang, *Implicit Word Reordering with Knowledge Distillation for "
        "Cross-Lingual Dependency Parsing*."
    )

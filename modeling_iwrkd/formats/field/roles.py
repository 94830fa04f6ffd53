"""What a tier of ELAN or a marker of Toolbox is for. Both leave that to their users, so it is told from the name."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...runtime.base.languages import known_language

_ROLES = {
    "translation": "ft fte ftn ftr ftg ftf fts fti fe fn fg free lit literal translation translations transl "
    "freetranslation traducción traduccion tradução traducao traduction traduzione übersetzung перевод terjemahan",
    "note": "nt note notes comment comments cmt nota notas notizen kommentar commentaire comentario comentarios",
    "other": "title paragraph gesture gestures ph phone phones phoneme phonemes syllable syllables graid refind isnref "
    "algn hn variant",
    "ref": "ref id segnum reference block",
    "pos": "pos ps wps upos xpos msa rx partofspeech wordclass category cat tag tags",
    "lemma": "lemma lemmas lexeme cf lx",
    "gloss": "ge gl gn gr gls mg mgl gloss glosses glossing glosa glosas glose gloses glosse глосса глоссы",
    "morph": "mb mr mph mor morph morphs morpheme morphemes morfema morfemas morphème morphèmes segmentation parse",
    "word": "wd gw word words token tokens mot mots palabra palabras palavra palavras",
    "sentence": "phrase sentence sentences utterance utterances utt clause",
    "text": "tx txt text texto texte transcription transcript transcripción transcripcion transcrição transkription "
    "trs orth orthography speech spch vernacular текст",
}
"""The first role that has one of the words in a name wins: `word-gls` holds glosses."""
_METALANGUAGES = frozenset(
    "en eng english es spa spanish español pt por portuguese português fr fra french français de deu german deutsch ru "
    "rus russian ind indonesian zh zho chinese tpi sw swahili hi hindi ar arabic nep nepali".split()
)
_LABEL = re.compile(r"[-–=.:_][A-Z]{2}|[A-Z]{2}[-–=.:_]|[123](?i:sg|pl|du)")
_SEGMENTED = re.compile(r"\w[-–=]|[-–=]\w")


def role_of(name: str) -> str | None:
    """A key of `_ROLES`, or None if the name does not tell."""
    words = _words_of(name)
    for role, names in _ROLES.items():
        if {"".join(words), *words} & set(names.split()):
            return "translation" if role == "gloss" and "phrase" in words else role
    return None


def is_language(name: str) -> bool:
    """Whether it is no more than the name of a language into which linguists translate."""
    return bool(words := _words_of(name)) and set(words) <= _METALANGUAGES


def language_in(name: str) -> str | None:
    return known_language(next((word for word in reversed(_words_of(name)) if word in _METALANGUAGES), None))


def translation_key(name: str, language: str | None) -> str:
    kind = "literal" if {"lit", "literal"} & set(_words_of(name)) else "text"
    return f"{kind}_{language}" if language else kind.replace("text", "translation")


def looks_glossed(values: Sequence[str]) -> bool:
    return _share(_LABEL, values) > 0.15


def looks_segmented(values: Sequence[str]) -> bool:
    return _share(_SEGMENTED, values) > 0.15


def _share(pattern: re.Pattern[str], values: Sequence[str]) -> float:
    tokens = " ".join(values[:500]).split()
    return sum(bool(pattern.search(token)) for token in tokens) / max(len(tokens), 1)


def _words_of(name: str) -> list[str]:
    """`orthT` and `ft-eng` have two words each."""
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())

"""The settings of a run, from `recipes.toml` and the user's overrides."""

from __future__ import annotations

import difflib
import math
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from importlib.resources import files
from typing import Any

from ..runtime.base.configuration_iwrkd import CHOICES, IWRKDConfig
from ..runtime.base.errors import IWRKDError

TABLE = tomllib.loads(files(__package__).joinpath("recipes.toml").read_text(encoding="utf-8"))

_CHOICES = CHOICES | {
    "order_labels": ("none", "source", "teacher"),
    "reordering": ("none", "random", "teacher", "gold"),
    "moves": ("vectors", "words"),
    "teacher_arcs": ("parser", "random", "heuristic"),
    "schedule": ("constant", "linear", "plateau"),
    "optimizer": ("adam", "adamw"),
    "student_start": ("source", "scratch"),
}
_DERIVED = {"encoder_name", "encoder_config", "encoder_fingerprint", "stores_encoder", "relations", "provenance"}
_DERIVED |= {
    "weights_digest",
    "heads",
    "inventories",
    "adapted_columns",
    "companions",
    "keeps_guidelines",
}
_MODEL_TYPES = {
    name: kind
    for name, kind in IWRKDConfig.__annotations__.items()
    if name not in _DERIVED and not name.endswith("temperature")
}
_FAVOUR = re.compile(r"\s*(\S+?)\s*:\s*(\d+(?:\.\d+)?)\s*")
_POSITIVE = ("batch_size", "epochs", "rounds", "student_steps", "teacher_steps", "source_sentences", "attention_heads",
             "attention_size", "rank", "lstm_size")  # fmt: skip


@dataclass(frozen=True)
class Settings:
    """What `--set` changes in a run. `model` holds the other keys, which are fields of `IWRKDConfig`.

    - `encoder`, `encoder_layers`: A BERT-like Hub id or folder, and how many of its layers to keep; 0 keeps all.
    - `encoder_training`, `trained_layers`, `rank`: `frozen`, `low-rank` (LoRA) or `full`, in so many top layers; 0
      means all.
    - `start_from`, `hold_encoder`: A parser to take every tensor from that fits; and whether to leave its trained
      encoder as it is, which lets its vectors be cached.
    - `distil_from`, `taught_share`: The large parser of a recipe that distils, and the share of sentences in which the
      student learns its vectors too.
    - `subtypes`: Whether to learn relations such as `nmod:poss`, or only `nmod`.
    - `shared_subtypes`: With `knows_languages`, learn the subtypes that so many languages share, and give each only in
      the languages that have it. With 0, every subtype is a relation of its own, in any language.
    - `morphology`, `segmenter`, `guidelines`: Whether `train` learns lemmas and features; learns to split text; and
      keeps UD's universal guidelines.
    - `context_size`, `cipher_words`, `knows_languages`: For unknown languages: the tagger's BiLSTM; how many words of
      each treebank get an enciphered copy; and a head that tells known languages from others, with each one's counts.
    - `romanised_words`: How many words of each treebank in another script get an enciphered copy in Latin letters.
    - `relative_share`, `cipher_share`, `made_gloss_share`, `real_gloss_share`: For an encoder that trains: the shares
      of sentences that are drawn in a relative's spelling, enciphered, with made-up glosses, and with their own. Each
      gets a new key. The last two need a `gloss_size`. With any of them, sentences of over 80 words are left out.
    - `favoured`: With those shares: how many times as often to draw a treebank as it is, such as `ko_kaist:8,en_ewt:2`.
      A treebank of the same language whose lemmas differ is then left out of the dictionary and the counts.
    - `int8_vectors`: Whether ONNX Runtime multiplies by the encoder's frozen weights, for cached vectors and under
      LoRA. On a CPU that is two to three times as fast.
    - `encoder_dropout`: `false` turns off the encoder's own, which is slow on a CPU and which a short run can spare.
    - `masked_share`: The share of subwords that an encoder which trains gets its mask for.
    - `workers`: How many more processes draw sentences and make batches, up to one a core.
    - `replays`: How many recent batches the network learns from again in each step, without the encoder.
    - `minutes`: A time budget for each stage. The learning rate falls to 0 by its end, and the last weights are kept.
    - `epochs`, `max_steps`, `batch_size`, `save_steps`: `max_steps` caps each stage. `save_steps` is also the interval
      of dev scoring.
    - `learning_rate`, `encoder_learning_rate`, `spelling_learning_rate`, `schedule`: The third is for the embeddings of
      hashed forms and affixes. The schedule is `constant`, `linear` with a short warm-up, or `plateau`.
    - `low_rank_factor`: LoRA's learning rate is so many times `learning_rate`.
    - `optimizer`, `beta1`, `beta2`, `weight_decay`, `max_gradient_norm`: `adam` has L2 decay, and `adamw` decoupled
      decay.
    - `mixed_precision`: `false` trains in float32.
    - `size_exponent`: A treebank is drawn in proportion to its size to this power. Below 1 favours small ones.
    - `order_labels`: What the order scorer learns: `none`, the `source`'s order or the `teacher`'s.
    - `hard_labels`, `silver_tags`: Whether the teacher's probabilities are rounded, and the target's tags replaced by a
      tagger's.
    - `teacher_arcs`: Who finds the arcs that the teacher learns from: the `parser`, a `random` choice, or a
      `heuristic`.
    - `moves`: What reordering moves: the encoder's `vectors`, or the `words`, in one more copy of each sentence.
    - `reordering`, `reorder_share`, `guided_share`: `none`, `random`, `teacher` or `gold`; the share of source
      sentences reordered at random, and by the teacher.
    - `thinning`: Whether students leave out the source's function words that the target does without.
    - `student_start`: `source` goes on from the source parser. `scratch` starts anew, for as many epochs.
    - `student_steps`, `rounds`, `student_learning_rate`: The steps are divided among the rounds.
    - `silver_share`, `silver_confidence`: The share of sentences that are the parser's own target trees, and the least
      confidence of an arc in them.
    - `teacher_steps`, `teacher_learning_rate`, `teacher_sharpness`: Sharpness multiplies the teacher's log-odds in
      reordering.
    - `gold_steps`, `gold_share`, `source_sentences`: For `adapt`: steps on the gold trees alone, their share after
      that, and how many source trees it encodes.
    - `silver_kept`, `held_out_share`: For `adapt`: the share of its own arcs that it trains on when it has no source
      trees, and the share of gold trees that it is scored on first.
    """

    recipe: str
    profile: str
    model: dict[str, Any]

    encoder: str
    encoder_layers: int
    start_from: str
    distil_from: str
    taught_share: float
    hold_encoder: bool
    subtypes: bool
    shared_subtypes: int
    morphology: bool
    segmenter: bool
    guidelines: bool
    knows_languages: bool
    cipher_words: int
    romanised_words: int
    relative_share: float
    cipher_share: float
    made_gloss_share: float
    real_gloss_share: float
    favoured: str
    int8_vectors: bool
    encoder_dropout: bool
    masked_share: float
    replays: int
    workers: int

    order_labels: str
    hard_labels: bool
    silver_tags: bool
    reordering: str
    moves: str
    reorder_share: float
    guided_share: float
    thinning: bool
    size_exponent: float

    epochs: int
    minutes: float
    max_steps: int
    save_steps: int
    batch_size: int
    learning_rate: float
    encoder_learning_rate: float
    spelling_learning_rate: float
    low_rank_factor: float
    schedule: str
    optimizer: str
    beta1: float
    beta2: float
    weight_decay: float
    max_gradient_norm: float
    mixed_precision: bool

    student_start: str
    student_steps: int
    student_learning_rate: float
    rounds: int
    silver_share: float
    silver_confidence: float
    silver_kept: float
    held_out_share: float
    gold_share: float
    gold_steps: int
    source_sentences: int
    teacher_arcs: str
    teacher_steps: int
    teacher_learning_rate: float
    teacher_sharpness: float

    @property
    def has_teacher(self) -> bool:
        return "teacher" in (self.order_labels, self.reordering)

    @property
    def disguised_share(self) -> float:
        return self.relative_share + self.cipher_share + self.made_gloss_share + self.real_gloss_share

    @property
    def favours(self) -> dict[str, float]:
        """The factor of each treebank in `favoured`."""
        entries = [_FAVOUR.fullmatch(entry) for entry in self.favoured.split(",") if entry.strip()]
        if not all(entries):
            raise IWRKDError(f"the setting favoured must be like ko_kaist:8,en_ewt:2, not {self.favoured!r}")
        return {entry[1]: float(entry[2]) for entry in filter(None, entries)}

    @property
    def needs_target(self) -> bool:
        return self.has_teacher or self.reordering == "gold"


_RUN_TYPES = {
    field.name: str(field.type) for field in fields(Settings) if field.name not in ("recipe", "profile", "model")
}


def settings_for(recipe: str, profile: str, overrides: Mapping[str, Any] | None = None) -> Settings:
    """The checked settings. An override may be a string, as on the command line."""
    for kind, name in (("recipes", recipe), ("profiles", profile)):
        if name not in TABLE[kind]:
            raise IWRKDError(f"there is no {kind[:-1]} {name!r}; choose from {', '.join(TABLE[kind])}")
    values = TABLE["defaults"] | TABLE["profiles"][profile] | TABLE["recipes"][recipe]
    values |= {key: _checked(key, value) for key, value in (overrides or {}).items()}
    model = {key: values.pop(key) for key in list(values) if key in _MODEL_TYPES}
    settings = Settings(recipe=recipe, profile=profile, model=model, **values)
    if bool(settings.distil_from) != ("distil_from" in TABLE["recipes"][recipe]):
        raise IWRKDError("distil_from names the large parser of --recipe distilled, and neither goes without the other")
    can_narrow = settings.distil_from and model["encoder_training"] == "full" and not model.get("trained_layers")
    if model.get("feedforward_size") and not can_narrow:
        if "feedforward_size" in (overrides or {}):
            raise IWRKDError(
                "feedforward_size is for --recipe distilled, with all the encoder's layers trained in full"
            )
        model["feedforward_size"] = 0
    _check_mixture(settings)
    if settings.order_labels != "none" and not model["order_size"]:
        raise IWRKDError("order_labels needs an order scorer; set order_size above 0")
    if settings.has_teacher and settings.reordering == "gold":
        raise IWRKDError(
            "the order comes from gold trees or from a teacher, not both; change reordering or order_labels"
        )
    return settings


def _check_mixture(settings: Settings) -> None:
    is_still = settings.model["encoder_training"] == "frozen" or settings.hold_encoder
    if is_still and (settings.disguised_share or settings.replays):
        cause = "replays and the shares of ciphers, relatives and glosses are for an encoder that trains"
        raise IWRKDError(f"{cause}; set them to 0, and see cipher_words")
    if settings.favours and not settings.disguised_share:
        raise IWRKDError("favoured is for a recipe that draws ciphers, relatives or glosses, such as multilingual")
    if settings.disguised_share >= 1:
        raise IWRKDError("relative_share, cipher_share, made_gloss_share and real_gloss_share must add up to under 1")
    if (settings.made_gloss_share or settings.real_gloss_share) and not settings.model.get("gloss_size"):
        raise IWRKDError("made_gloss_share and real_gloss_share need a reader of glosses; set gloss_size, say to 256")
    if settings.disguised_share and settings.needs_target:
        raise IWRKDError(f"the recipe {settings.recipe} cannot draw ciphers, relatives or glosses; use multilingual")
    if settings.minutes and settings.schedule != "linear":
        raise IWRKDError("minutes lowers the learning rate to 0 by the end, so it needs schedule=linear")


def _checked(key: str, given: Any) -> Any:
    types = _RUN_TYPES | _MODEL_TYPES
    if key not in types:
        close = difflib.get_close_matches(key, types, n=1)
        raise IWRKDError(
            f"there is no setting {key!r}; "
            + (f"did you mean {close[0]}?" if close else "see docs/training.md#settings")
        )
    text = str(given)
    try:
        readers: dict[Any, Any] = {"int": int, "float": float, "str": str}
        value = readers[types[key]](text) if types[key] != "bool" else {"true": True, "false": False}[text.lower()]
    except (ValueError, KeyError):
        expected = {"int": "a whole number", "float": "a number", "bool": "true or false"}[types[key]]
        raise IWRKDError(f"the setting {key} must be {expected}, not {text!r}") from None
    if key in _CHOICES and value not in _CHOICES[key]:
        raise IWRKDError(f"the setting {key} must be one of {', '.join(_CHOICES[key])}, not {text!r}")
    if types[key] in ("int", "float"):
        lowest = 8 if key == "window" else int(key in _POSITIVE)
        highest = (
            1 if key.endswith(("share", "dropout", "confidence", "kept")) else 0.9999 if "beta" in key else math.inf
        )
        if not (lowest <= value <= highest and math.isfinite(value)):
            bounds = f"at least {lowest}" if highest == math.inf else f"between {lowest} and {highest}"
            raise IWRKDError(f"the setting {key} must be {bounds}, not {text}")
    return value

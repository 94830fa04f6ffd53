"""The configs of the parser and of the teacher."""

from __future__ import annotations

from dataclasses import field
from typing import Any, ClassVar

from transformers import PreTrainedConfig

from .errors import CheckpointError, IWRKDError
from .labels import RELATIONS, ROOT, default_heads

FORMAT_VERSION = 3

CHOICES = {
    "pooling": ("first", "mean"),
    "space_marks": ("all", "words", "none"),
    "encoder_training": ("frozen", "low-rank", "full"),
    "positions": ("kept", "frozen", "zeroed"),
    "arc_loss": ("softmax", "bce"),
    "order_loss": ("mse", "bce"),
}


class _VersionedConfig(PreTrainedConfig):
    model_code: ClassVar[str]
    """The model's class in a checkpoint's remote code."""

    format_version: int = FORMAT_VERSION
    weights_digest: str | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        if not isinstance(self.format_version, int) or self.format_version > FORMAT_VERSION:
            raise CheckpointError(
                f"the checkpoint has format_version {self.format_version}, and this iwrkd reads up to "
                f"{FORMAT_VERSION}; upgrade iwrkd"
            )
        self.format_version = FORMAT_VERSION  # the defaults of newer fields mean what older formats did
        super().__post_init__(**kwargs)
        self.auto_map = {"AutoConfig": f"configuration_iwrkd.{type(self).__name__}", "AutoModel": self.model_code}


class IWRKDConfig(_VersionedConfig):
    """The parser's architecture and losses. The defaults are the paper's. A size of 0 leaves that part out.

    Args:
        encoder_name: Hub id or folder of the pretrained encoder.
        encoder_config: The encoder's config as a dict, cut to the layers that are used.
        encoder_fingerprint: Of the pretrained weights, so that a compact checkpoint notices when they have changed.
        stores_encoder: Whether `model.safetensors` holds the encoder. If not, the checkpoint is compact, and has of
            the encoder only the layers that `full` training with `trained_layers` has changed.
        window: Subwords in one pass of the encoder. Longer sentences go through overlapping windows.
        pooled_layers: A subword's vector is the mean of this many top layers. With 0 it is its input embedding.
        pooling: A word's vector is its `first` subword's, or the `mean` of all.
        space_marks: Before what the encoder reads a subword that is only the space, such as `▁`: `all`, `words` with a
            letter or digit, or `none`. Most punctuation and many Chinese words have one, which costs time.
        transliterate: Whether the encoder gets Latin letters in place of characters that its vocabulary lacks.
        encoder_training: `frozen`, `low-rank` (updates of size `rank` to its linear maps) or `full`.
        trained_layers: How many top layers train. 0 means all, and with `full` the embeddings too.
        feedforward_size: The units that distillation has kept in the feed-forward part of each of the encoder's layers.
            0 means all.
        positions: What becomes of the encoder's position embeddings; see `set_positions`.
        projection_size: Word vectors shrink to this size before the BiLSTM.
        tag_size: Of the UPOS embedding.
        tagger_size: Of the tagger's hidden layer.
        context_size: Of the tagger's BiLSTM, for each direction. It also reads given tags and word hints.
        morphology_size: Of the layer below the lemma and feature heads.
        spelling_rows: Of the table of hashed forms and affixes that is added to the word vectors. `adapt` makes one.
        gloss_size: Of the BiLSTM that reads a line of glosses. Its labels are `inventories["glosses"]`.
        heads: The columns that the model predicts. Left empty, `tags`, `arcs` and `order` as the sizes say.
        inventories: The labels of each head but `tags` and `arcs`, and the languages that taught it.
        adapted_columns: The heads that `adapt` has taught, which then answer in any language.
        companions: The digest of each file beside the weights, such as the segmenter.
        keeps_guidelines: Whether trees are made to keep the universal guidelines of UD.
        lstm_size: For each direction.
        attention_layers: Of self-attention over words, with distances but no directions, before any BiLSTM.
        arc_size: Of the MLPs before the arc scorer, which with 0 reads the states themselves. So for `relation_size`.
        vector_dropout: Drops single features of word vectors.
        word_dropout: Drops whole word vectors.
        tag_dropout: Share of words whose gold tag is hidden in training.
        untagged_share: Share of sentences in which all gold tags are hidden, so the parser meets its tagger's errors.
        arc_loss: `bce` over all pairs of words (eq. 22), or a `softmax` over each word's heads.
        order_loss: `mse` (eq. 24) or `bce` (eq. 19).
        relation_weight: λ1 of eq. 25.
        order_weight: λ2 of eq. 25.
        arc_temperature: Divides scores when they become confidences. It changes no tree. So does the next.
        count_weight: How far the counts from a known language's training trees weigh in decoding, from 0 to 1.
        unknown_doubt: The share by which both temperatures rise in a language without counts, times `count_weight`.
        gloss_weight: The least that glosses weigh against forms, from 0 to 1. `adapt` raises it.
        provenance: What the model was trained on and how, for its card and for `adapt`.
    """

    model_type = "iwrkd"
    model_code = "modeling_parser.IWRKDForDependencyParsing"
    keys_to_ignore_at_inference = ["arc_scores", "relation_scores", "order_scores", "upos_scores", "scores"]  # noqa: RUF012

    encoder_name: str | None = None
    encoder_config: dict[str, Any] = field(default_factory=dict)
    encoder_fingerprint: str | None = None
    stores_encoder: bool = True
    window: int = 512
    pooled_layers: int = 1
    pooling: str = "first"
    space_marks: str = "all"
    transliterate: bool = False
    encoder_training: str = "full"
    trained_layers: int = 0
    feedforward_size: int = 0
    rank: int = 8
    positions: str = "kept"

    projection_size: int = 0
    tag_size: int = 50
    tagger_size: int = 0
    context_size: int = 0
    morphology_size: int = 0
    spelling_rows: int = 0
    gloss_size: int = 0
    lstm_layers: int = 3
    lstm_size: int = 600
    attention_layers: int = 0
    attention_heads: int = 8
    attention_size: int = 352
    arc_size: int = 600
    relation_size: int = 600
    order_size: int = 600
    relations: list[str] = field(default_factory=lambda: list(RELATIONS))
    heads: list[str] = field(default_factory=list)
    inventories: dict[str, list[str]] = field(default_factory=dict)
    adapted_columns: list[str] = field(default_factory=list)
    companions: dict[str, str] = field(default_factory=dict)
    keeps_guidelines: bool = False

    dropout: float = 0.33
    vector_dropout: float = 0.0
    word_dropout: float = 0.2
    tag_dropout: float = 0.2
    untagged_share: float = 0.0

    arc_loss: str = "bce"
    order_loss: str = "mse"
    relation_weight: float = 1.0
    order_weight: float = 0.001

    arc_temperature: float = 1.0
    relation_temperature: float = 1.0
    count_weight: float = 0.0
    unknown_doubt: float = 0.0
    gloss_weight: float = 0.0
    provenance: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise IWRKDError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        if self.attention_layers and self.attention_size % self.attention_heads:
            raise IWRKDError("attention_size must be a multiple of attention_heads")
        if ROOT not in self.relations or len(self.relations) < 2:
            raise IWRKDError("relations must hold 'root' and at least one other relation")
        self.heads = self.heads or default_heads(tagger_size=self.tagger_size, order_size=self.order_size)
        if "arcs" not in self.heads:
            raise IWRKDError("heads must hold 'arcs'")
        self.name_relations(self.relations)
        self.custom_pipelines = {
            "dependency-parsing": {"impl": "pipeline.DependencyParsingPipeline", "pt": ["AutoModel"]}
        }

    def name_relations(self, relations: list[str]) -> None:
        """Sets `relations`, and with it `id2label` and `label2id`."""
        self.relations = relations
        self.id2label = dict(enumerate(relations))
        self.label2id = {name: number for number, name in enumerate(relations)}


class PosOrderTeacherConfig(_VersionedConfig):
    """The teacher's architecture.

    Args:
        relations: The universal relations that the teacher tells apart. The paper's sees none, only tags.
    """

    model_type = "iwrkd-teacher"
    model_code = "modeling_teacher.PosOrderTeacher"

    hidden_size: int = 50
    attention_heads: int = 5
    feedforward_size: int = 200
    order_size: int = 64
    dropout: float = 0.2
    relations: list[str] = field(default_factory=list)

"""The recipe `distilled`: a parser with a small encoder learns to stand in for a large one."""

from __future__ import annotations

import copy
import logging
import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ...inference.bundled import load_model, model_location
from ...runtime.base.arrays import length_batches, stacked
from ...runtime.base.configuration_iwrkd import IWRKDConfig
from ...runtime.base.errors import IWRKDError
from ...runtime.base.labels import universal
from ...runtime.heads.head import Column, Head
from ...runtime.inputs.glosses import MARKS
from ...runtime.layers.network import ParserNetwork
from ...runtime.model.modeling_parser import IWRKDForDependencyParsing as Parser
from ..columns import training_corpora
from ..corpus import Corpus, relations_in
from ..fitting import Fitted, Fitting
from ..initial import new_parser, take_tensors
from ..prediction import parse_rows
from ..sampling import Row
from ..settings import TABLE, Settings
from ..trainer import process_state, vector_precision
from ..vector_cache import VectorCache
from .linear_maps import composed, linear_map, regression
from .pruning import narrow_feedforward

_NOT_INHERITED = (
    "encoder_name", "encoder_config", "encoder_fingerprint", "stores_encoder", "relations", "companions", "provenance",
    "positions", "trained_layers", "feedforward_size", "gloss_size", "gloss_weight",
)  # fmt: skip
_READERS = ("projection", "tagger.0", "language_output", "subtypes_hidden", "morphology.hidden")
"""The network's linear maps whose first inputs are the encoder's vector."""

_SAMPLE_SENTENCES = 1500
_VECTOR_WEIGHT = 4.0

logger = logging.getLogger(__name__)


class VectorHead(Head):
    """Predicts the large parser's vector of each word. A model has this head only while it is distilled."""

    name = "large_vectors"
    is_decoded = False

    def layers(self, sizes: Mapping[str, int]) -> dict[str, nn.Module]:
        return {}  # its one layer is fitted, and so is made by `_vector_head`

    def labels(self, column: Column) -> dict[str, np.ndarray]:
        """A word without a vector gets zeros, and takes no part in the loss."""
        rows = column(self.name)
        sizes = {len(row[0]) for row in rows if row[0] is not None}
        if not sizes:
            return {}
        tables = [np.zeros((1, *sizes)) if row[0] is None else np.stack(row) for row in rows]
        labels = stacked([*tables, np.zeros((max(map(len, rows)), *sizes))], dtype=np.float32)[:-1]
        return {"large_vectors_labels": labels}

    def scores(self, network: ParserNetwork, found: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {}

    def loss(self, network: ParserNetwork, found: dict[str, Tensor], batch: Mapping[str, Tensor]) -> Tensor | None:
        if "large_vectors_labels" not in batch:
            return None
        labels = batch["large_vectors_labels"]
        taught = labels.ne(0).any(dim=-1)
        errors = network.get_submodule(self.name)(found["word_vectors"][taught]).float() - labels[taught]
        share = taught.sum() / batch["word_mask"].sum()  # with its root, few taught words are no noisier than many
        return _VECTOR_WEIGHT * share.sqrt() * errors.square().mean()


class Distillation:
    """The large parser `settings.distil_from`, and the making of its student.

    Attributes:
        settings: Those of the student. Its model is the large one, but for the recipe's fields and `overridden` ones.
    """

    def __init__(self, settings: Settings, overridden: Collection[str]) -> None:
        self.large: Parser = load_model(settings.distil_from).to(process_state().device)
        config = self.large.config
        if not config.pooled_layers:
            raise IWRKDError(f"{settings.distil_from} runs no layer of its encoder, so there is nothing to shrink")
        names = (name for name in IWRKDConfig.__annotations__ if name not in _NOT_INHERITED)
        inherited = {name: copy.deepcopy(getattr(config, name)) for name in names}
        chosen = (*TABLE["recipes"][settings.recipe], *overridden)
        own = {name: settings.model[name] for name in chosen if name in settings.model}
        if own.get("gloss_size"):
            inherited["inventories"]["glosses"] = list(MARKS)
        self.settings = replace(settings, model=inherited | own, knows_languages="language" in config.heads)

    def fitted(
        self, sources: Sequence[Corpus], devs: Sequence[Corpus], texts: Sequence[Corpus], *, seed: int, work: Path
    ) -> Fitted:
        """The student of the trees in `sources`, and of the large parser's own trees for `texts`."""
        large, settings = self.large, self.settings
        if "subtypes" not in large.config.heads:
            sources = [
                c if set(relations_in([c])) <= set(large.config.relations) else c.without_subtypes() for c in sources
            ]
        precision = vector_precision(settings)
        cache = VectorCache(large, precision=precision, state=process_state())
        if large.companions.statistics or large.companions.lexicon:  # the student is to get the same hints
            settings = replace(settings, model=settings.model | {"context_size": 0})
        corpora = training_corpora(sources, settings) + [self._annotated(text.encoded(cache)) for text in texts]

        start = settings.start_from
        goes_on = bool(start and IWRKDConfig.from_pretrained(model_location(start)).feedforward_size)
        student = self._student(seed, start_from="" if goes_on else start)
        student.add_relations(name for name in relations_in(corpora) if universal(name) not in large.config.relations)
        rows = [row for corpus in corpora for row in corpus.rows]
        sample = random.Random(seed).sample(rows, min(len(rows), _SAMPLE_SENTENCES))
        sample = Corpus(sample, {"name": "a sample"}).encoded(cache).rows
        if size := student.config.feedforward_size:
            narrow_feedforward(student.encoder, size, partial(_own_vectors, student, sample))
            student.config.encoder_config["intermediate_size"] = student.encoder.config.intermediate_size
        if goes_on:  # an earlier student's layers fit only now
            take_tensors(student, start)
        wanted = torch.cat([row["word_vectors"] for row in sample]).float().to(large.device)
        bridge = regression(_own_vectors(student, sample), wanted)
        if not goes_on:
            _take_network(student.network, large.network, bridge)
        summary = _summary(large.network.projection, wanted)
        corpora = _with_targets(corpora, settings.taught_share, cache, summary)

        dev = [row for corpus in devs for row in corpus.rows]
        with _vector_head(student, composed(summary, bridge)):
            fitting = Fitting(corpora, dev, self.settings, seed=seed, scratch=work, work=True, cache=None)
            return Fitted(student, None, list(devs), fitting.fit_source(student))

    def _annotated(self, text: Corpus) -> Corpus:
        trees = zip(text.rows, parse_rows(self.large, text.rows), strict=True)
        rows = [row | {"upos": tree.upos, "heads": tree.heads, "relations": tree.relations} for row, tree in trees]
        return replace(text, rows=rows)

    def _student(self, seed: int, *, start_from: str) -> Parser:
        """All the encoder's layers train, and its embeddings do not, so that the checkpoint can leave those out."""
        settings = replace(self.settings, start_from=start_from)
        student: Parser = new_parser(settings, list(self.large.config.relations), seed, stores_layers=True)
        student.companions = self.large.companions
        return student


def _own_vectors(model: Parser, rows: Sequence[Row]) -> Tensor:
    """Of all the words of `rows`, in their order. Shape: [words, size]."""
    sizes, found = [len(row["words"]) for row in rows], dict[int, Tensor]()
    with torch.no_grad(), model.evaluating():
        for places in length_batches(sizes, budget=2048):
            batch = model.splitter.pad(model.splitter.split([rows[place]["words"] for place in places]))
            inputs = {name: torch.from_numpy(array).to(model.device) for name, array in batch.items()}
            vectors = model.encode_words(**inputs, words=sizes[places[-1]])
            found |= {place: row[: sizes[place]] for place, row in zip(places, vectors, strict=True)}
    return torch.cat([found[place] for place in range(len(rows))])


def _take_network(student: ParserNetwork, large: ParserNetwork, bridge: nn.Linear) -> None:
    """Copies the tensors that fit. What read the large encoder's vector now reads `bridge`'s estimate of it."""
    tensors, modules = large.state_dict(), dict(large.named_modules())
    for name in _READERS:
        if isinstance(reader := modules.get(name), nn.Linear):
            tensors |= {f"{name}.{key}": value for key, value in composed(reader, bridge).state_dict().items()}
    if student.config.spelling_rows:  # it writes into the encoder's vector
        tensors["spelling.output.weight"] = torch.zeros_like(student.get_parameter("spelling.output.weight"))
    own = student.state_dict()
    fitting = {key: value for key, value in tensors.items() if key in own and own[key].shape == value.shape}
    student.load_state_dict(fitting, strict=False)
    logger.info("took %d of the network's %d tensors from the large parser", len(fitting), len(own))


def _summary(projection: nn.Module, vectors: Tensor) -> nn.Linear:
    """The part of a word's vector that the large parser reads, with a mean of 0 and a mean variance of 1."""
    weight = projection.weight if isinstance(projection, nn.Linear) else torch.eye(vectors.shape[1]).to(vectors)
    projected = vectors @ weight.T
    spread = projected.var(dim=0).mean().sqrt()
    return linear_map(weight / spread, -projected.mean(dim=0) / spread)


def _with_targets(corpora: Sequence[Corpus], share: float, cache: VectorCache, summary: nn.Linear) -> list[Corpus]:
    """In `share` of the rows, the large encoder's vectors become a label. The student runs its own encoder on all.

    The rows of all corpora are encoded together, so that there are shards for every process.
    """
    corpora = [replace(corpus, rows=[dict(row) for row in corpus.rows]) for corpus in corpora]
    plain = [row for corpus in corpora if "glosses" not in corpus.rows[0] for row in corpus.rows]
    taught = [row for place, row in enumerate(plain) if int((place + 1) * share) > int(place * share)]
    bare = [row for row in taught if "word_vectors" not in row]
    for row, encoded in zip(bare, cache.with_vectors(bare, label="the trees"), strict=True):
        row |= encoded
    with torch.no_grad():
        for row in taught:
            row[VectorHead.name] = summary(row["word_vectors"].to(summary.weight)).half().cpu().numpy()
    for row in plain:
        row.pop("word_vectors", None)
    return corpora


@contextmanager
def _vector_head(student: Parser, layer: nn.Linear) -> Iterator[None]:
    heads = student.config.heads
    student.network.add_module(VectorHead.name, layer)
    student.config.heads = [*heads, VectorHead.name]
    try:
        yield
    finally:
        student.config.heads = heads
        delattr(student.network, VectorHead.name)

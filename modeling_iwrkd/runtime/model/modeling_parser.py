"""The dependency parser."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.utils import ModelOutput

from ..base.arrays import padded
from ..base.configuration_iwrkd import IWRKDConfig
from ..base.errors import IWRKDError
from ..base.labels import IGNORED, ROOT, UPOS, universal
from ..heads.head import EVERY_ROW, KINDS, Head, Rows, Scores
from ..heads.registry import OWN_HEADS, heads_of
from ..inputs.companions import COMPANION_FILES, Companions
from ..inputs.hints import HINT_SIZE
from ..inputs.registry import inputs_of
from ..inputs.request import new_request
from ..layers.blocks import initialise
from ..layers.network import ParserNetwork
from ..lexicons.lexicon import Lexicon
from ..parsing.batches import BATCH_SUBWORDS, decoded
from ..parsing.methods import ParserMethods
from .encoder_model import EncoderModel
from .modeling_teacher import PosOrderTeacher
from .pipeline import DependencyParsingPipeline
from .publishing import upload
from .registration import register

_SUBWORD_INPUTS = ("input_ids", "attention_mask", "word_ids")


@dataclass
class ParserOutput(ModelOutput):
    """What `forward` gives.

    Attributes:
        heads: [batch, words], the best tree with one root. Only in eval mode, like `relation_ids`.
        arc_scores: [batch, dependent, head], with the root at index 0.
        relation_scores: [batch, words, relations], for the gold heads if given, else for `heads`.
        order_scores: Like `arc_scores`: the logit that the dependent belongs right of the head.
        upos_scores: [batch, words, 17].
        scores: Those of every head by name, such as `lemmas_scores`.
    """

    loss: Tensor | None = None
    heads: Tensor | None = None
    relation_ids: Tensor | None = None
    arc_scores: Tensor | None = None
    relation_scores: Tensor | None = None
    order_scores: Tensor | None = None
    upos_scores: Tensor | None = None
    scores: dict[str, Tensor] | None = None


class IWRKDForDependencyParsing(ParserMethods, EncoderModel):
    """A biaffine parser on a BERT-like encoder, with a head for each column that `config.heads` lists.

    Make a new one with `from_encoder`, and load a trained one with `from_pretrained`.
    """

    accepts_loss_kwargs = False
    optional_files = COMPANION_FILES

    def __init__(self, config: IWRKDConfig, *, encoder: PreTrainedModel | None = None, loading: bool = False) -> None:
        super().__init__(config, encoder=encoder, loading=loading)
        self.network = ParserNetwork(config, self.vector_size, inputs_of(config), heads_of(config))
        self.companions = Companions()
        self.post_init()

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        word_ids: Tensor | None = None,
        word_vectors: Tensor | None = None,
        *,
        word_mask: Tensor | None = None,
        upos_ids: Tensor | None = None,
        head_labels: Tensor | None = None,
        relation_labels: Tensor | None = None,
        upos_labels: Tensor | None = None,
        order_labels: Tensor | None = None,
        **further: Tensor,
    ) -> ParserOutput:
        """Scores a batch from `ParserCollator`, and with `head_labels` gives the loss of eq. 25.

        The words come as subwords, in the first three arguments, or as `word_vectors` [batch, words, size] from
        `encode_words`. The other arguments have shape [batch, words]. `further` takes the inputs and labels of other
        heads, by name.
        """
        if word_mask is None or upos_ids is None:
            raise IWRKDError(
                "the parser reads words, not a tokenizer's output: call model.parse([words]) or model.annotate(text), "
                "or make the batch with ParserCollator(model)([{'words': words}])"
            )
        named = dict(zip(_SUBWORD_INPUTS, (input_ids, attention_mask, word_ids), strict=True)) | {
            "word_vectors": word_vectors, "word_mask": word_mask, "upos_ids": upos_ids, "head_labels": head_labels,
            "relation_labels": relation_labels, "upos_labels": upos_labels, "order_labels": order_labels,
        }  # fmt: skip
        batch = {name: value for name, value in (named | further).items() if isinstance(value, Tensor)}
        heads = heads_of(self.config)
        found = self.network_outputs(batch, heads)
        if not self.training:
            found |= self._best_arcs(found)
        loss = None
        if head_labels is not None:
            losses = [part for head in heads if (part := head.loss(self.network, found, batch)) is not None]
            loss = sum(losses[1:], losses[0])
        fields = {name: found.get(name) for name in ParserOutput.__dataclass_fields__}
        return ParserOutput(**fields | {"loss": loss, "scores": _scores_in(found)})  # type: ignore[arg-type]

    def network_outputs(self, batch: Mapping[str, Tensor], heads: Sequence[Head]) -> dict[str, Tensor]:
        """The network's tensors for a batch, by name, with the scores of `heads`."""
        inputs, mask = dict(batch), batch["word_mask"]
        if "word_vectors" not in inputs:
            subwords = cast(list[Tensor], [batch.get(name) for name in _SUBWORD_INPUTS])
            inputs["word_vectors"] = self.encode_words(*subwords, words=mask.shape[1])
        if self.config.context_size and "word_hints" not in inputs:
            inputs["word_hints"] = torch.zeros(*mask.shape, HINT_SIZE, device=mask.device)
        found: dict[str, Tensor] = self.network(inputs, heads)
        return found

    @property
    def batch_subwords(self) -> int:
        """The most subwords in a batch of `parse`. A batch that does not fit in memory is halved."""
        return BATCH_SUBWORDS * (1 if self.device.type == "cpu" else 4)

    def word_vectors(self, batch: dict[str, np.ndarray]) -> np.ndarray:
        """The encoder's vectors for a batch of `parse`, on the host."""
        with self.inferring():
            subwords = (torch.from_numpy(batch[name]).to(self.device) for name in _SUBWORD_INPUTS)
            return _array(self.encode_words(*subwords, words=batch["word_mask"].shape[1]))

    def score(self, batch: dict[str, np.ndarray]) -> Scores:
        """The back end's part of `parse`: the scores of a batch, on the host."""
        with self.inferring():
            inputs = {name: torch.from_numpy(array).to(self.device) for name, array in batch.items()}
            return self._on_host(self.network_outputs(inputs, [h for h in heads_of(self.config) if h.is_decoded]))

    def add_head(self, name: str) -> None:
        """Adds an untrained head, by the name of its subclass of `Head`. Call it before making a `Trainer`."""
        if name not in KINDS or name in self.config.heads:
            raise IWRKDError(f"{name!r} is not a head that the model lacks; there are {', '.join(KINDS)}")
        if name in OWN_HEADS and not self.config.inventories.get(name):
            raise IWRKDError(f"the head {name} is made by iwrkd train or iwrkd adapt, from the labels in their data")
        for layer in self.network.add_layers([KINDS[name](self.config)]):
            layer.apply(initialise).to(self.network.root)
        self.config.heads = [*self.config.heads, name]

    def add_relations(self, relations: Iterable[str]) -> list[str]:
        """Extends the model by those `relations` that it lacks, and gives them. Call it before making a `Trainer`.

        A new subtype starts just behind its universal relation, and any other just behind the average of all. So no
        tree changes until the model is trained.
        """
        known, scorer = self.config.relations, self.network.relations
        new = sorted(set(relations) - set(known))
        weights = scorer.weight.detach()
        others = weights[[number for number, name in enumerate(known) if name != ROOT]].mean(dim=0)
        for name in new:
            kin = universal(name)
            start = (weights[known.index(kin)] if kin in known and kin != ROOT else others).clone()
            start[-1, -1] -= 1.0  # the bias
            weights = torch.cat([weights, start[None]])
        if new:
            scorer.weight = nn.Parameter(weights)
            self.config.name_relations(known + new)
        return new

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Uploads weights, code, tokenizer, teacher and card in one commit.

        Takes `private`, `token`, a `license` for the card, and `upload_folder`'s `commit_message`,
        `commit_description`, `revision` and `create_pr`.
        """
        return upload(self, repo_id, **options)

    def _on_host(self, found: Mapping[str, Tensor]) -> Scores:
        states = found["states"].detach()

        def relations_for(heads: np.ndarray, rows: Rows = EVERY_ROW) -> np.ndarray:
            with self.inferring():
                heads = np.pad(heads, ((0, 0), (0, states.shape[1] - 1 - heads.shape[1])))
                chosen = torch.from_numpy(heads).to(states.device)
                return _array(self.network.relations.chosen_pairs(states[rows], chosen))

        return Scores({name: _array(scores) for name, scores in _scores_in(found).items()}, relations_for)

    def _best_arcs(self, found: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """`heads`, `relation_ids` and `relation_scores`, from the decoder of `parse`, which needs no forms for them."""
        config, mask = self.config, found["word_mask"]
        tags = [
            [UPOS[tag - 1] if tag else None for tag in ids[own].tolist()]
            for ids, own in zip(found["upos_ids"], mask, strict=True)
        ]
        requests = [new_request(config, [""] * len(row), {"upos": row}, Lexicon()) for row in tags]
        needed = {name: found[name] for name in ("states", "arc_scores", "upos_scores") if name in found}
        batch = decoded(self, self._on_host(needed), requests, only=("tags", "arcs"))
        ids = {name: number for number, name in enumerate(config.relations)}
        rows = {
            "heads": [tree.heads for tree in batch.trees],
            "relation_ids": [[ids.get(name, IGNORED) for name in tree.relations] for tree in batch.trees],
        }
        arrays = {name: padded([*cells, [0] * mask.shape[1]])[:-1] for name, cells in rows.items()}
        arrays["relation_scores"] = batch.scores["relation_scores"]
        return {name: torch.from_numpy(array).to(mask.device) for name, array in arrays.items()}

    def _finish_loading(self, name: Any, options: dict[str, Any]) -> None:
        super()._finish_loading(name, options)
        if self.config.gloss_size:  # most batches have no glosses, and DDP refuses weights that get no gradient
            self.network.get_submodule("glosses").requires_grad_(False)
        self.companions = Companions.load(self.config.companions, self.stored_file, name=str(name))

    def _prepare_saving(self, folder: Path, state: dict[str, Tensor]) -> dict[str, Tensor]:
        self.config.companions = self.companions.save(folder)
        return super()._prepare_saving(folder, state)


def _scores_in(found: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: tensor for name, tensor in found.items() if name.endswith("_scores")}


def _array(scores: Tensor) -> np.ndarray:
    return scores.detach().float().cpu().numpy()


register([IWRKDForDependencyParsing, PosOrderTeacher], DependencyParsingPipeline)

"""The dependency parser."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from .configuration_iwrkd import IWRKDConfig
from .decoding import best_relations
from .encoder_model import EncoderModel
from .encoding import padded
from .labels import IGNORED, ROOT, universal
from .losses import arc_loss, class_loss, order_loss
from .network import ParserNetwork
from .parsing import BATCH_SUBWORDS, Heads, Scores, Tags, decoded_heads, start_parsing
from .pipeline import DependencyParsingPipeline  # noqa: F401  (only imported files travel with a checkpoint)
from .publishing import upload
from .tree import Tree


@dataclass
class ParserOutput(ModelOutput):
    """What `forward` gives.

    Attributes:
        heads: [batch, words], the best tree with one root. Only in eval mode, like `relation_ids`.
        arc_scores: [batch, dependent, head], with the root at index 0.
        relation_scores: [batch, words, relations], for the gold heads if given, else for `heads`.
        order_scores: Like `arc_scores`: the logit that the dependent belongs right of the head.
        upos_scores: [batch, words, 17].
    """

    loss: Tensor | None = None
    heads: Tensor | None = None
    relation_ids: Tensor | None = None
    arc_scores: Tensor | None = None
    relation_scores: Tensor | None = None
    order_scores: Tensor | None = None
    upos_scores: Tensor | None = None


class IWRKDForDependencyParsing(EncoderModel):
    """A biaffine parser on a BERT-like encoder, with a tagger and a word-order scorer.

    Make a new one with `from_encoder`, and load a trained one with `from_pretrained`.
    """

    accepts_loss_kwargs = False

    def __init__(self, config: IWRKDConfig, *, encoder: Any = None, loading: bool = False) -> None:
        super().__init__(config, encoder=encoder, loading=loading)
        self.network = ParserNetwork(config, self.vector_size)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        word_ids: Tensor | None = None,
        word_vectors: Tensor | None = None,
        *,
        word_mask: Tensor,
        upos_ids: Tensor,
        head_labels: Tensor | None = None,
        relation_labels: Tensor | None = None,
        upos_labels: Tensor | None = None,
        order_labels: Tensor | None = None,
    ) -> ParserOutput:
        """Scores a batch from `ParserCollator`, and with `head_labels` gives the loss of eq. 25.

        The words come as subwords, in the first three arguments, or as `word_vectors` [batch, words, size] from
        `encode_words`. The other arguments have shape [batch, words].
        """
        config, network = self.config, self.network
        if word_vectors is None:
            word_vectors = self.encode_words(input_ids, attention_mask, word_ids, words=word_mask.shape[1])
        states, upos_scores = network(word_vectors, upos_ids, word_mask)
        arc_scores = network.arcs.all_pairs(states)
        order_scores = None if network.order is None else network.order.all_pairs(states)

        loss = heads = relation_ids = relation_scores = None
        if not self.training:
            heads, relation_ids, relation_scores = self._decode(states, arc_scores, word_mask)
        if head_labels is not None:
            relation_scores = network.relations.chosen_pairs(states, head_labels.clamp(min=0))
            loss = arc_loss(arc_scores, head_labels, word_mask, kind=config.arc_loss)
            if relation_labels is not None:
                on_known_arcs = relation_labels.masked_fill(head_labels == IGNORED, IGNORED)
                loss = loss + config.relation_weight * class_loss(relation_scores, on_known_arcs)
            if order_scores is not None and order_labels is not None:
                order = order_loss(order_scores, head_labels, order_labels, kind=config.order_loss)
                loss = loss + config.order_weight * order
            if upos_scores is not None and upos_labels is not None:
                loss = loss + class_loss(upos_scores, upos_labels)
        return ParserOutput(loss, heads, relation_ids, arc_scores, relation_scores, order_scores, upos_scores)

    def parse(
        self,
        sentences: Sequence[Sequence[str]],
        upos: Tags = None,
        *,
        heads: Heads = None,
        relations: Tags = None,
        batch_size: int | None = None,
    ) -> list[Tree]:
        """One tree with one root for each sentence, which is a list of words.

        Args:
            upos: Tags for each sentence. Those that are left out, None or `_` come from the model's tagger.
            heads: Heads to keep, with None where the parser decides. It finds the best tree around them.
            relations: Relations to keep, in the same way.
            batch_size: The most sentences in one batch. Batches are bounded in subwords as well.
        """
        return start_parsing(self, sentences, upos=upos, heads=heads, relations=relations, batch_size=batch_size)()

    @property
    def batch_subwords(self) -> int:
        """The most subwords in a batch of `parse`. A batch that does not fit in memory is halved."""
        return BATCH_SUBWORDS * (1 if self.device.type == "cpu" else 8)

    def score(self, batch: dict[str, np.ndarray]) -> Scores:
        """The back end's part of `parse`: the scores of a batch, on the host."""
        with self.inferring():
            inputs = {name: torch.from_numpy(array).to(self.device) for name, array in batch.items()}
            word_mask, upos_ids = inputs.pop("word_mask"), inputs.pop("upos_ids")
            vectors = inputs.get("word_vectors")
            if vectors is None:
                vectors = self.encode_words(**inputs, words=word_mask.shape[1])
            states, tag_scores = self.network(vectors, upos_ids, word_mask)
            arcs = self.network.arcs.all_pairs(states)
            if tag_scores is not None:  # beside the arcs, so that one copy brings both to the host
                arcs = torch.cat([arcs, nn.functional.pad(tag_scores, (0, 0, 1, 0)).to(arcs.dtype)], dim=-1)
            both, nodes = _on_host(arcs), states.shape[1]

        def relations_for(heads: np.ndarray) -> np.ndarray:
            with self.inferring():
                return _on_host(self.network.relations.chosen_pairs(states, torch.from_numpy(heads).to(self.device)))

        return Scores(both[..., :nodes], None if tag_scores is None else both[:, 1:, nodes:], relations_for)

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
            self.config.relations = known + new
        return new

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Uploads weights, code, tokenizer, teacher and card in one commit.

        Takes `private`, `token`, and `upload_folder`'s `commit_message`, `commit_description`, `revision`, `create_pr`.
        """
        return upload(self, repo_id, **options)

    def _decode(self, states: Tensor, arc_scores: Tensor, word_mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        tables, sizes = _on_host(arc_scores), (word_mask.sum(dim=1) + 1).tolist()
        trees = padded([decoded_heads(self.config, t[:size, :size]) for t, size in zip(tables, sizes, strict=True)])
        trees = np.pad(trees, ((0, 0), (0, word_mask.shape[1] - trees.shape[1])))
        heads = torch.from_numpy(trees).to(states.device)
        scores = self.network.relations.chosen_pairs(states, heads)
        relation_ids = best_relations(_on_host(scores), trees, root_id=self.config.relations.index(ROOT))
        return heads, torch.from_numpy(relation_ids).to(states.device), scores


def _on_host(scores: Tensor) -> np.ndarray:
    return scores.detach().float().cpu().numpy()


IWRKDForDependencyParsing.register_for_auto_class("AutoModel")

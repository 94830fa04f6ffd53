"""The attachment scores as a module for `evaluate.load`, which copies this file: so its imports are absolute."""

from collections.abc import Iterable, Mapping

import datasets
import evaluate

from modeling_iwrkd.evaluation.attachment import attachment_scores

_Sentence = dict[str, object]

_USAGE = """
Args:
    predictions: One dict a sentence, with the lists `heads` (1-based, 0 for the root), `relations` and maybe `upos`.
    references: The gold sentences, in the same form. Rows from `load_treebank` will do.
Returns:
    `words`, a count, and in percent `upos`, `uas`, `las`, `clas`, `uas_no_punct` and `las_no_punct`.
"""


class AttachmentScores(evaluate.Metric):
    """UAS, LAS and CLAS of dependency trees."""

    def _info(self) -> evaluate.MetricInfo:
        texts = datasets.List(datasets.Value("string"))
        sentence = {"heads": datasets.List(datasets.Value("int32")), "relations": texts, "upos": texts}
        return evaluate.MetricInfo(
            description="Attachment scores of dependency trees, as the CoNLL 2018 shared task defines them.",
            citation="",
            inputs_description=_USAGE,
            features=datasets.Features(predictions=sentence, references=sentence),
        )

    def add(self, *, prediction: object = None, reference: object = None) -> None:
        """Adds one sentence."""
        self.add_batch(predictions=[prediction], references=[reference])

    def add_batch(self, *, predictions: Iterable[object] = (), references: Iterable[object] = ()) -> None:
        """Adds sentences, which may be dicts with further keys, or trees from `parse`."""
        super().add_batch(predictions=list(map(_scored, predictions)), references=list(map(_scored, references)))

    def _compute(self, predictions: list[_Sentence], references: list[_Sentence]) -> dict[str, float]:
        return attachment_scores(references, predictions)


def _scored(sentence: object) -> _Sentence:
    fields = sentence if isinstance(sentence, Mapping) else vars(sentence)
    return {"heads": fields["heads"], "relations": fields["relations"], "upos": fields.get("upos") or []}

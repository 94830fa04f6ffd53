"""Prints `modeling_iwrkd/analysis/triples.tsv`: the 52 most frequent triples in the 31 languages' test splits."""

from __future__ import annotations

from collections import Counter

from modeling_iwrkd.analysis.word_order import Triple, order_profile
from modeling_iwrkd.data.treebanks import read_split
from modeling_iwrkd.experiments.languages import LANGUAGES

if __name__ == "__main__":
    counts: Counter[Triple] = Counter()
    for language in LANGUAGES.values():
        rows = (sentence.tree_row() for sentence in read_split(language.test, wanted=[]).sentences)
        counts.update({triple: sides.arcs for triple, sides in order_profile(rows).items()})
    for cells in (Triple._fields, *(triple for triple, _ in counts.most_common(52))):
        print(*cells, sep="\t")

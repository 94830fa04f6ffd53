"""Parses a streaming data set with `Dataset.map`, in flat memory: python examples/stream.py TEXT_FILE [MODEL]

For one on the Hub, write load_dataset("wikimedia/wikipedia", "20231101.eu", split="train", streaming=True).
"""

import json
import sys
from dataclasses import asdict
from itertools import islice

from datasets import load_dataset
from icu4py.breakers import SentenceBreaker, WordBreaker

from modeling_iwrkd import load_parser

parser = load_parser(sys.argv[2] if len(sys.argv) > 2 else None, backend="auto")


def sentences_of(text: str) -> list[list[str]]:
    """Put the language's own tokenizer here, if it has one."""
    return [[word for word in WordBreaker(one, "und") if word.strip()] for one in SentenceBreaker(text, "und")]


def with_trees(batch: dict) -> dict:
    documents = [sentences_of(text) for text in batch["text"]]
    numbers = [number for number, document in enumerate(documents) for _ in document]
    trees = iter(parser.parse([words for document in documents for words in document], documents=numbers))
    return {"trees": [[asdict(tree) for tree in islice(trees, len(document))] for document in documents]}


texts = load_dataset("text", data_files=sys.argv[1], split="train", streaming=True)
for row in texts.map(with_trees, batched=True, batch_size=256):
    print(json.dumps(row, ensure_ascii=False))

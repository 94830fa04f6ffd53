"""`iwrkd table`: CoNLL-U as a table of words."""

from __future__ import annotations

from argparse import Namespace

from ..formats.conllu.reader import conllu_sentences
from ..formats.lines import read_lines, source_of
from ..formats.outputs import is_stream, opened_output
from ..formats.tables.kinds import table_kind
from ..formats.tables.writing import write_table
from ..runtime.base.errors import InputError


def table(options: Namespace) -> None:
    if not is_stream(options.output) and not table_kind(options.output):
        raise InputError(options.output, None, "names no table; end it in .csv, .tsv, .xlsx, .parquet or .jsonl")
    source = source_of(options.file)
    with opened_output(options.output, force=options.force, inputs=[options.file]) as output:
        write_table(conllu_sentences(read_lines(options.file, source), source), output, name=options.output)

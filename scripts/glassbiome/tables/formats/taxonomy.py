"""The taxonomy of OTUs and ASVs: columns of a table, or a file of its own from QIIME 2, DADA2, phyloseq or mothur."""

import re
from collections.abc import Iterable, Mapping

from glassbiome.spelling import fold, tidy
from glassbiome.tables.formats.cells import columns_by_title, parse_value, rows_under
from glassbiome.tables.formats.table import Source
from glassbiome.tables.lineages import LETTERS, RANK_WORDS, Lineage, is_nameless, join_ranks, read_lineage
from glassbiome.tables.text import Row, with_row_names

LINEAGE_TITLES = ("taxonomy", "lineage", "consensuslineage", "taxon")
NUMBERED_RANK = re.compile(r"rank([1-7])")  # as phyloseq titles the ranks of a BIOM table
WHOLE_LINEAGE = ""


def taxonomy_columns(header: Row, texts: Iterable[int]) -> dict[int, str]:
    """Of the columns of text, the one that holds whole lineages, or else each that holds one rank, with its letter."""
    titles = {column: fold(header.cell(column)) for column in texts}
    ranks = {column: letter for column, title in titles.items() if (letter := _rank_of_title(title))}
    if len(ranks) > 1:
        return dict(sorted(ranks.items(), key=lambda item: LETTERS.index(item[1])))
    whole = [column for column, title in titles.items() if title in LINEAGE_TITLES and column > 0]
    return dict.fromkeys(whole[:1], WHOLE_LINEAGE)


def row_lineage(row: Row, columns: Mapping[int, str]) -> Lineage:
    """The lineage in a row's `taxonomy_columns`, down to the last rank that has a name."""
    if WHOLE_LINEAGE in columns.values():
        return read_lineage(tidy(row.cell(next(iter(columns)))))
    names = [tidy(row.cell(column)).strip("\"'") for column in columns]
    while names and is_nameless(names[-1]):
        names.pop()
    return join_ranks(names, list(columns.values())[: len(names)])


def read_taxonomy(source: Source) -> dict[str, Lineage]:
    """Each ID's lineage, if the file is a taxonomy with no abundances; otherwise nothing."""
    head = [row for row in source.head if not row.cells[0].startswith("#q2:")]
    if len(head) < 2 or len(head[0].cells) > 20:
        return {}
    header = with_row_names(head[0], head[1:], starts_with_names=False)
    numbers = {at for row in head[1:] for at, cell in enumerate(row.cells) if at and parse_value(cell) is not None}
    columns = taxonomy_columns(header, set(range(1, len(header.cells))) - numbers)
    allowed = {at for title, at in columns_by_title(header).items() if title in ("confidence", "consensus", "size")}
    if not columns or numbers - allowed:
        return {}
    source.check_size(header.number + 1, 1)
    return {tidy(row.cells[0]): row_lineage(row, columns) for row in rows_under(source, header)}


def _rank_of_title(title: str) -> str:
    numbered = NUMBERED_RANK.fullmatch(title)
    return LETTERS[int(numbered[1]) - 1] if numbered else RANK_WORDS.get(title, "")

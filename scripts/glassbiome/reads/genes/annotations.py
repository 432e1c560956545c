"""Annotation files: NGLess and MOCAT functional maps, and eggNOG-mapper's output. Plain Python."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from glassbiome.errors import UserError
from glassbiome.spelling import fold
from glassbiome.tables.text import Row, iter_rows

# The column of each profile, under the names that the tools give it.
COLUMNS = {
    "kegg": ("KEGG_KOs", "KEGG_ko", "KO", "KOs", "KEGG"),
    "eggnog": ("OGs", "eggNOG_OGs", "eggNOG_OG", "eggNOG", "COG"),
}
# eggNOG-mapper 2 writes no header under --no_file_comments. Its columns are then known by position.
EMAPPER_2_WIDTH, EMAPPER_2_COLUMNS = 21, {"kegg": 11, "eggnog": 4}
NOTHING = {"", "-", "NA"}
# eggNOG-mapper 3 ends a group's name with its clade, as in "P53@7742|HX-17", which tells it from others. Version 2 ends
# it with the name of its level, as in "COG0012@2|Bacteria", which does not and which may hold a comma and a space.
CLADE = r"[A-Za-z]+-\d+\*?\s*(?:,|$)"
LEVEL_NAME = re.compile(rf"(?<=@)(\d+)\|(?!{CLADE})[^,@]*(?:, [^,@]*)*(?=,|$)")
FEATURE = re.compile(rf"[^,|]*@\d+\|(?={CLADE})[^,]*|[^,|]+")


def read_annotations(path: Path) -> tuple[dict[str, int], Iterator[Row]]:
    """The column of each profile that the file has, and the rows of its genes."""
    rows = iter_rows(path)
    for row in rows:
        names = [fold(cell) for cell in row.cells]
        columns = {
            profile: names.index(found)
            for profile, spellings in COLUMNS.items()
            if (found := next((name for name in map(fold, spellings) if name in names[1:]), None))
        }
        if columns:
            return columns, _genes(rows)
        if row.cells[0].startswith("#") or len(row.cells) == 1:
            continue
        if len(row.cells) == EMAPPER_2_WIDTH and "@" in row.cells[EMAPPER_2_COLUMNS["eggnog"]]:
            return EMAPPER_2_COLUMNS, _genes(chain([row], rows))
        break
    raise UserError(
        f"{path} has no header with a KEGG_KOs or OGs column. "
        "Give a table of genes with those columns, or eggNOG-mapper's .annotations file."
    )


def features_in(cell: str) -> list[str]:
    """The distinct features of one cell, in which they are separated by commas or bars."""
    names = (name.strip().removeprefix("ko:") for name in FEATURE.findall(LEVEL_NAME.sub(r"\1", cell)))
    return [name for name in dict.fromkeys(names) if name not in NOTHING]


def _genes(rows: Iterator[Row]) -> Iterator[Row]:
    return (row for row in rows if not row.cells[0].startswith("#"))

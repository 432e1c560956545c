"""Where a plain table keeps its header, its names and its numbers."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from glassbiome.errors import UserError
from glassbiome.spelling import fold
from glassbiome.tables.formats.cells import is_words, parse_value
from glassbiome.tables.lineages import RANKS
from glassbiome.tables.profiles import profile_kind
from glassbiome.tables.text import Row

SAMPLE_TITLES = {"sample", "samples", "sampleid", "samplename", "run", "runaccession"}
TAXON_TITLES = {"otu", "otuid", "asv", "asvid", "taxon", "taxa", "species", "genus", "cladename", "consensustaxonomy"}
FEATURE_TITLES = TAXON_TITLES | {"feature", "features", "featureid", "gene", "geneid", "genefamily", "pathway", "ko"}
TITLES = SAMPLE_TITLES | FEATURE_TITLES | {"id", "name"}
TAXONOMY_TITLES = {"taxonomy", "lineage", "consensuslineage"}
TAXID_TITLES = {"ncbitaxid", "cladetaxid", "taxid", "taxonomyid"}
METAPHLAN_TITLES = {"additionalspecies", "coverage", "estimatednumberofreadsfromtheclade"}
ANNOTATIONS = TAXONOMY_TITLES | TAXID_TITLES | METAPHLAN_TITLES


@dataclass(frozen=True)
class Layout:
    """Columns are counted from 0. `start` is the row number at which the values can begin."""

    header: list[str]
    start: int
    label: int
    numbers: list[int]
    taxonomy: int | None

    @property
    def left_out(self) -> list[str]:
        used = {self.label, self.taxonomy, *self.numbers}
        return [name for column, name in enumerate(self.header) if name and column not in used]


def find_layout(path: Path, head: list[Row], known: Collection[str]) -> Layout:
    """The layout of a table from its first rows. `known` are sample or feature names that it should hold."""
    widths = Counter(len(row.cells) for row in head if _has_values(row))
    if not widths:
        raise UserError(f"{path} has no row of numbers. Separate its columns by tabs, commas or semicolons.")
    width = max(widths, key=lambda width: (widths[width], width))
    header, start = _find_header(path, head, width, known)
    body = [row for row in head if row.number >= start and _has_values(row)]
    if not body:
        raise UserError(f"{path} has a header but no row of numbers under it.")
    if len(header) == width - 1 and header[0] and not _is_title(header[0]):
        header = ["", *header]  # R's write.table gives the names' column no title

    filled = [column for column, name in enumerate(header) if name or any(row.cell(column) for row in body)]
    words = [column for column in filled if header[column] not in known and _holds_words(body, column)]
    titled = [column for column in filled if _is_title(header[column]) and header[column] not in known]
    label = _label_column(header, body, sorted({filled[0], *words, *titled}), known)
    if header[label] in known:
        raise UserError(f"{path} has no column of names before '{header[label]}'. Add one.")
    others = {label, *words, *titled, *(column for column in filled[:1] if _counts_rows(header, body, column))}
    numbers = [
        column
        for column in filled
        if header[column] in known or not (column in others or fold(header[column]) in ANNOTATIONS)
    ]
    if not numbers:
        raise UserError(f"{path} has no column of abundances, only {', '.join(header)}.")
    taxonomy = next((column for column in words if column != label and fold(header[column]) in TAXONOMY_TITLES), None)
    return Layout(header, start, label, numbers, taxonomy)


def _has_values(row: Row) -> bool:
    cells = row.cells
    return len(cells) > 1 and not cells[0].startswith("#") and any(parse_value(cell) is not None for cell in cells)


def _is_title(cell: str) -> bool:
    return fold(cell) in TITLES


def _is_titled(row: Row) -> bool:
    last = row.cells[-1]
    return _is_title(row.cells[0]) or (_is_title(last) and last not in RANKS)  # a column of ranks is no title


def _counts_rows(header: list[str], body: list[Row], column: int) -> bool:
    """Whether the column is the row numbers that pandas and R write."""
    return fold(header[column]) in ("", "unnamed0", "index") and all(row.cell(column).isdigit() for row in body)


def _count(cells: list[str], known: Collection[str]) -> int:
    return sum(cell in known for cell in set(cells))


def _holds_words(body: list[Row], column: int) -> bool:
    cells = [row.cell(column) for row in body]
    return all(parse_value(cell) is None for cell in cells) and any(map(is_words, cells))


def _find_header(path: Path, head: list[Row], width: int, known: Collection[str]) -> tuple[list[str], int]:
    """The header, which may be a comment, stand under a title, or be made of numeric sample IDs."""
    wide = [row for row in head if len(row.cells) >= max(width - 1, 2) or row.cells[0] in known]
    first = next(row for row in wide if _has_values(row))
    if header := next((row for row in wide[:5] if _is_titled(row) and len(row.cells) >= width), None):
        first = next((row for row in wide if _has_values(row) and row.number >= header.number), first)
    above = [row for row in wide if row.number < first.number]
    above = [row for row in above if len(row.cells) >= width or not row.cells[0].startswith("#")]
    name = next(cell for cell in first.cells if cell)
    titled = _is_title(name) or _is_titled(first) or (not first.cells[0] and not above)
    if above and not titled:
        best = max(above, key=lambda row: (_count(row.cells, known), len(set(row.cells)), _is_titled(row), row.number))
        return best.cells, best.number + 1
    if titled or all(cell in known for cell in first.cells[1:]):
        return first.cells, first.number + 1
    if len(first.cells) == 2:
        return ["", path.name], first.number
    if profile_kind([name]) != "other" or name in known:
        raise UserError(f"{path}, row {first.number}: the table starts with numbers. Add a header row of names.")
    return first.cells, first.number + 1


def _label_column(header: list[str], body: list[Row], candidates: list[int], known: Collection[str]) -> int:
    """The first column, unless a later one holds the known names or is titled as names are."""

    def merit(column: int) -> tuple[int, ...]:
        cells = [row.cell(column) for row in body]
        usable = (len(set(cells)) == len(cells) or column == candidates[0]) and not _counts_rows(header, body, column)
        titled = _is_title(header[column]) or (column == candidates[0] and not header[column])
        names = titled or any(map(is_words, cells))  # a column of counts may hold numeric IDs by chance
        return _count(cells, known) if names else 0, usable, titled, names, -column

    return max(candidates, key=merit)

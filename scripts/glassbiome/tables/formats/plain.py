"""Tables of names against names, either way round: plain ones, and those of MetaPhlAn, mOTUs, HUMAnN and NGLess."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from glassbiome.errors import UserError
from glassbiome.spelling import fold, listing
from glassbiome.tables.formats.cells import CellReader, is_words, parse_value
from glassbiome.tables.formats.layout import FEATURE_TITLES, SAMPLE_TITLES, Layout, find_layout
from glassbiome.tables.formats.table import Table, check_size, refuse
from glassbiome.tables.lineages import otu_lineage, split_lineage
from glassbiome.tables.profiles import profile_kind
from glassbiome.tables.sample_names import count_alike
from glassbiome.tables.text import Row

log = logging.getLogger(__name__)

UNNAMED_SAMPLE = re.compile(r"(relative)?abundance|counts?|reads|value|metaphlan2?analysis|unnamedsample")


def read_plain(
    path: Path, head: list[Row], rest: Iterable[Row], samples: Collection[str], features: Collection[str]
) -> Table:
    """Read a table from its first rows and the rest. The expected `samples` or `features` tell the way round."""
    layout = find_layout(path, head, {*samples, *features})
    if layout.left_out:
        log.info("%s: left out the columns that hold no abundances: %s", path, listing(layout.left_out))
    columns = [layout.header[column] for column in layout.numbers]
    refuse(_name_problems(path, "column", [column + 1 for column in layout.numbers], columns))

    reader = CellReader(path, layout.header, layout.numbers, layout.label)
    labels: list[Row] = []

    def values_by_row() -> Iterator[np.ndarray]:
        for row in _value_rows(path, chain(head, rest), layout, reader):
            taxonomy = [] if layout.taxonomy is None else [row.cell(layout.taxonomy)]
            labels.append(Row(row.number, [row.cell(layout.label), *taxonomy]))
            check_size(path, len(labels), len(columns))
            yield reader.read(row)

    values = np.fromiter(values_by_row(), np.dtype((float, (len(columns),))))
    reader.finish()
    names = [row.cells[0] for row in labels]
    refuse(_name_problems(path, "row", [row.number for row in labels], names))

    if len(columns) == 1 and UNNAMED_SAMPLE.fullmatch(fold(columns[0])):
        columns = [_metaphlan_sample(head) or path.name]
    table = Table(path, names, columns, values)
    if layout.taxonomy is not None:
        return table.regroup([otu_lineage(*row.cells) for row in labels])
    if _samples_in_rows(table, layout.header[layout.label], samples, features):
        log.info("%s: each row is a sample", path)
        return _without_metadata(Table(path, columns, names, values.T))
    return _without_metadata(table)


def _without_metadata(table: Table) -> Table:
    """Among lineages, other names are what is known of the samples, and may well give their labels away."""
    others = [name for name in table.features if not split_lineage(name)]
    if not 0 < 2 * len(others) < len(table.features):
        return table
    log.warning("%s: left out the values whose names are not lineages: %s", table.path, listing(others))
    return table.regroup([name if split_lineage(name) else None for name in table.features])


def _value_rows(path: Path, rows: Iterable[Row], layout: Layout, reader: CellReader) -> Iterator[Row]:
    """The rows under the header, without comments, notes and rows of metadata."""
    for row in rows:
        if row.number < layout.start or row.cells == layout.header:
            continue
        if parse_value(row.cell(layout.numbers[0])) is None and _is_note(row, layout):
            log.info("%s: left out row %d, which holds no abundances: %s", path, row.number, listing(row.cells[:3]))
        elif len(row.cells) > len(layout.header):
            reader.report(
                f"{path}, row {row.number}: {len(row.cells)} cells stand under {len(layout.header)} titles. "
                "Give every column a title, and put quotation marks around names that hold the separator."
            )
        else:
            yield row


def _is_note(row: Row, layout: Layout) -> bool:
    if row.cells[0].startswith("#") or (len(row.cells) == 1 and " " in row.cells[0] and len(layout.numbers) > 1):
        return True
    cells = [row.cell(column) for column in layout.numbers]
    if any(parse_value(cell) is not None for cell in cells):
        return False
    return not row.cell(layout.label) or (len(cells) > 1 and any(map(is_words, cells)))


def _name_problems(path: Path, axis: str, numbers: Sequence[int], names: Sequence[str]) -> Iterator[str]:
    first: dict[str, int] = {}
    for number, name in zip(numbers, names, strict=True):
        if not name:
            yield f"{path}, {axis} {number} has numbers but no name. Name it or remove it."
        elif first.setdefault(name, number) != number:
            yield f"{path}, {axis}s {first[name]} and {number} are both named '{name}'. Rename, add up or remove one."


def _metaphlan_sample(head: list[Row]) -> str | None:
    """The name given to MetaPhlAn's --sample_id."""
    named = (row.cell(1) for row in head if row.cells[0] == "#SampleID")
    return next((name for name in named if not UNNAMED_SAMPLE.fullmatch(fold(name))), None)


def _samples_in_rows(table: Table, title: str, samples: Collection[str], features: Collection[str]) -> bool:
    """Whether `table` is the wrong way round, by the best evidence that there is."""
    rows, columns = table.features, table.samples
    as_samples = [count_alike(names, samples) for names in (rows, columns)]
    as_features = [len(set(features).intersection(names)) for names in (rows, columns)]
    turned, upright = as_samples[0] + as_features[1], as_samples[1] + as_features[0]
    if bool(turned) != bool(upright):
        return bool(turned)
    kinds = [profile_kind(names[:100]) != "other" for names in (rows, columns)]
    if kinds[0] != kinds[1]:
        return kinds[1]
    if fold(title) in SAMPLE_TITLES | FEATURE_TITLES:
        return fold(title) in SAMPLE_TITLES
    if turned:
        if max(turned, upright) > 2 * min(turned, upright):
            return turned > upright
        raise UserError(
            f"{table.path}: the expected names occur both in the header and in the first column. "
            "Title the first column 'sample' if each row is a sample, or 'feature' if each row is a feature."
        )
    row_totals = table.values.sum(axis=1)
    return len(rows) > 1 and any(np.allclose(row_totals, whole, rtol=1e-3) for whole in (1, 100))

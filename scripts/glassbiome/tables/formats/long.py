"""Tables with one row for each feature in each sample, as phyloseq's psmelt and `sylph profile` write."""

from array import array
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from glassbiome.errors import UserError
from glassbiome.spelling import tidy
from glassbiome.tables.formats.cells import CellReader, columns_by_title, rows_under
from glassbiome.tables.formats.table import Source, Table, check_size
from glassbiome.tables.formats.taxonomy import row_lineage, taxonomy_columns
from glassbiome.tables.lineages import Lineage
from glassbiome.tables.text import Row, with_row_names

MAX_ROWS = 20_000_000
# The titles of the feature, the sample and the value.
LAYOUTS = (
    ("genomefile", "samplefile", "taxonomicabundance"),
    *(
        (feature, sample, value)
        for feature in ("otu", "feature", "taxon")
        for sample in ("sample", "sampleid")
        for value in ("abundance", "count")
    ),
)


def long_header(source: Source) -> Row | None:
    return next(filter(None, (source.header(*titles) for titles in LAYOUTS)), None)


def read_long(source: Source, header: Row) -> Table:
    """The other columns are left alone, but for a taxonomy: psmelt repeats the sheet in them."""
    header = with_row_names(header, [row for row in source.head if row.number > header.number], False)
    at = columns_by_title(header)
    feature, sample, value = next([at[title] for title in titles] for titles in LAYOUTS if at.keys() >= set(titles))
    ranks = taxonomy_columns(header, set(range(len(header.cells))) - {feature})
    taxonomy: dict[str, Lineage] = {}

    def name(row: Row) -> str:
        text = tidy(row.cell(feature))
        if ranks and text not in taxonomy:
            taxonomy[text] = row_lineage(row, ranks)
        return text

    return replace(pivot(source, header, name, sample, value), taxonomy=taxonomy)


def pivot(source: Source, header: Row, name: Callable[[Row], str], sample: int, value: int) -> Table:
    """Features x samples, in which a pair that has no row is 0."""
    source.check_size(header.number + 1, 1, MAX_ROWS)
    reader = CellReader(source.path, header, [value])
    features: dict[str, int] = {}
    samples: dict[str, int] = {}
    rows, columns, amounts = array("q"), array("q"), array("d")
    for row in rows_under(source, header):
        feature = name(row)
        rows.append(features.setdefault(feature, len(features)))
        columns.append(samples.setdefault(tidy(row.cell(sample)), len(samples)))
        amounts.append(reader.read(row, feature)[0])
        check_size(source.path, len(features), len(samples))
    reader.finish()
    cells, repeats = np.unique(np.array(rows) * len(samples) + np.array(columns), return_counts=True)
    if repeats.max(initial=0) > 1:
        feature_at, sample_at = divmod(cells[repeats.argmax()], len(samples))
        raise UserError(
            f"{source.path} has several rows for '{list(features)[feature_at]}' in the sample "
            f"'{list(samples)[sample_at]}'. Add them up, or remove the repeats."
        )
    values = np.zeros((len(features), len(samples)))
    values[rows, columns] = amounts
    return Table(source.path, list(features), list(samples), values, reader.faults)

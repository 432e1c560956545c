"""The CSV of a QIIME 2 taxa bar plot: `index`, then the taxa of one level, then every column of the metadata."""

from glassbiome.tables.formats.cells import read_columns
from glassbiome.tables.formats.plain import turned
from glassbiome.tables.formats.table import METADATA, Source, Table
from glassbiome.tables.lineages import is_lineage
from glassbiome.tables.names import feature_kind
from glassbiome.tables.text import Row


def qiime_header(source: Source) -> Row | None:
    header = source.header("index")
    return header if header and header.cells[0] == "index" and is_lineage(header.cell(1)) else None


def read_qiime(source: Source, header: Row) -> Table:
    end = 1 + max(at for at, title in enumerate(header.cells) if feature_kind(title) or source.options.keeps(title))
    table = turned(read_columns(source, header, range(1, end), lambda row: row.cells[0]))
    table.record(METADATA, header.cells[end:])
    return table

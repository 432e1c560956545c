"""mothur's `shared` and `tax.summary` files."""

from glassbiome.errors import UserError
from glassbiome.spelling import listing
from glassbiome.tables.formats.cells import columns_by_title, read_columns
from glassbiome.tables.formats.plain import turned
from glassbiome.tables.formats.table import Source, Table
from glassbiome.tables.text import Row

OTU_COUNTS = ("numotus", "numasvs", "numphylos")


def mothur_header(source: Source) -> Row | None:
    shared = (source.header("label", "group", count) for count in OTU_COUNTS)
    return next(filter(None, shared), None) or source.header("rankid", "taxon", "total")


def read_mothur(source: Source, header: Row) -> Table:
    at = columns_by_title(header)
    return _read_summary(source, header, at) if "rankid" in at else _read_shared(source, header, at)


def _read_shared(source: Source, header: Row, at: dict[str, int]) -> Table:
    """Each row is a sample. Its `label` is the distance at which the OTUs were clustered."""
    distances: dict[str, None] = {}

    def name(row: Row) -> str:
        distances[row.cell(at["label"])] = None
        if len(distances) > 1:
            raise UserError(f"{source.path} holds OTUs at several distances: {listing(distances)}. Keep one's rows.")
        return row.cell(at["group"])

    start = 1 + next(at[title] for title in OTU_COUNTS if title in at)
    return turned(read_columns(source, header, range(start, len(header.cells)), name))


def _read_summary(source: Source, header: Row, at: dict[str, int]) -> Table:
    """Each row is a clade, whose `rankID` is its parent's with a number added: 0.1.2 is in 0.1."""
    lineages: dict[str, str] = {}

    def name(row: Row) -> str:
        number, taxon = row.cell(at["rankid"]), row.cell(at["taxon"])
        parent = lineages.get(number.rpartition(".")[0])
        lineages[number] = taxon if parent in (None, "Root") else f"{parent};{taxon}"
        return lineages[number]

    return read_columns(source, header, range(at["total"] + 1, len(header.cells)) or [at["total"]], name)

"""Bracken's table, for one sample or as combine_bracken_outputs.py merges them."""

from dataclasses import replace

from glassbiome.errors import UserError
from glassbiome.tables.formats.cells import columns_by_title, read_columns
from glassbiome.tables.formats.table import Source, Table
from glassbiome.tables.lineages import clade
from glassbiome.tables.text import Row

LEVELS = {"D": "k", "S1": "t"}


def bracken_header(source: Source) -> Row | None:
    return source.header("name", "taxonomylvl")


def read_bracken(source: Source, header: Row) -> Table:
    """The estimated reads."""
    at = columns_by_title(header)
    if "newestreads" in at:
        samples = {at["newestreads"]: source.path.name}
    else:
        samples = {column: title[:-4] for column, title in enumerate(header.cells) if title.endswith("_num")}
    if not samples:
        raise UserError(f"{source.path} has no new_est_reads or *_num column. Give it as Bracken wrote it.")

    def name(row: Row) -> str:
        level, taxon = row.cell(at["taxonomylvl"]), row.cell(at["name"])
        return clade(LEVELS.get(level, level[0].lower()), taxon) if level else taxon

    return replace(read_columns(source, header, list(samples), name), samples=list(samples.values()))

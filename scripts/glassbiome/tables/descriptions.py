"""The optional table that tells readers what each feature is."""

from pathlib import Path

import pandas as pd

from glassbiome.errors import UserError
from glassbiome.spelling import fold
from glassbiome.tables.formats.layout import TITLES
from glassbiome.tables.text import find_header, read_rows
from glassbiome.tables.tsv import write_tsv

DESCRIPTION_TITLES = ("description", "definition")


def write_descriptions(paths: list[str], output: str | Path) -> None:
    """Join tables of descriptions; where two describe one feature, the later wins."""
    described: dict[str, str] = {}
    for path in paths:
        described |= read_descriptions(path)
    write_tsv(pd.DataFrame(described.items(), columns=["feature", "description"]), output)


def read_descriptions(path: str | Path) -> dict[str, str]:
    """Features and their descriptions, from the columns so titled, or else from the first two."""
    rows = [row for row in read_rows(path) if len(row.cells) > 1]
    if not rows:
        raise UserError(f"{path} has no descriptions. Give it two columns: feature and description.")
    feature, description = 0, 1
    if (header := find_header(rows, DESCRIPTION_TITLES)) is not None:
        titles = list(map(fold, rows[header].cells))
        description = next(column for column, title in enumerate(titles) if title in DESCRIPTION_TITLES)
        others = [column for column in range(len(titles)) if column != description]
        feature = max(others, key=lambda column: (titles[column] == "feature", titles[column] in TITLES))
        rows = rows[header + 1 :]
    described: dict[str, str] = {}
    for row in rows:
        name, text = row.cell(feature), " ".join(row.cell(description).split())
        if text and described.setdefault(name, text) != text:
            raise UserError(f"{path}, row {row.number}: '{name}' already has another description. Remove one.")
    # KEGG's lists may write ko:K00001 where profiles write K00001.
    return {name.removeprefix("ko:"): text for name, text in described.items()} | described

"""Users' files of new samples, read as a saved model needs them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from glassbiome.errors import UserError
from glassbiome.models.saved import SavedModel
from glassbiome.notes import note
from glassbiome.spelling import listing
from glassbiome.study.clinical_sheet import read_sheet_columns
from glassbiome.tables.importing import read_table


def read_new_samples(saved: SavedModel, tables: Sequence[Path], sheet: Path | None) -> dict[str, Any]:
    """Samples x features for each of the model's profiles, and a Series for each of its clinical columns."""
    layout, about = saved.layout, saved.about
    blocks: dict[str, Any] = {}
    for name, paths in by_profile(tables, list(layout.features)).items():
        kind, ignored = about.get("kinds", {}).get(name, about.get("kind")), about.get("ignore", {}).get(name, ())
        blocks[name] = read_table(paths, features=layout.features[name], kind=kind, ignore=ignored).T
    if layout.columns:
        if sheet is None:
            raise UserError(f"The model also needs the columns {listing(layout.columns)}. Give a sheet with --samples.")
        sample_column = about.get("columns", {}).get("sample", "sample")
        columns = read_sheet_columns(sheet, list(layout.columns), sample_column, saved.levels)
        blocks |= {name: pd.Series(values, dtype=object) for name, values in columns.items()}
    profiles = [blocks[name].index for name in layout.features]
    samples = pd.Index(pd.unique(pd.concat(map(pd.Series, profiles or [next(iter(blocks.values())).index]))))
    for name, block in blocks.items():
        known = block.index if name in layout.features else block.index[block != ""]
        if len(lacking := samples.difference(known, sort=False)) and len(blocks) > 1:
            note(f"{len(lacking)} samples lack {name!r}, which is then taken as average: {listing(lacking)}.")
    for name in list(layout.features)[:1]:
        blocks[name] = blocks[name].reindex(samples, fill_value=0)
    return blocks


def by_profile(tables: Sequence[Path], profiles: list[str]) -> dict[str, list[Path]]:
    """A model of several profiles takes each table as NAME=FILE."""
    found = defaultdict(list)
    for table in tables:
        name, _, path = str(table).partition("=")
        if name in profiles and path:
            found[name].append(Path(path))
        elif len(profiles) == 1:
            found[profiles[0]].append(table)
    if found.keys() != set(profiles) or sum(map(len, found.values())) != len(tables):
        example = " ".join(f"{name}={name}.tsv" for name in profiles)
        raise UserError(
            f"The model takes the profiles {listing(profiles)}. Give the table of each, as in `{example}`."
            if profiles
            else "The model reads clinical columns only. Give --samples, and no table."
        )
    return {name: found[name] for name in profiles}

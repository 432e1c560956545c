"""Ready-made profile tables, in any supported format, as one table of features x samples."""

import logging
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from glassbiome.errors import UserError
from glassbiome.notes import note
from glassbiome.spelling import closest, listing
from glassbiome.tables.features import select_features
from glassbiome.tables.formats.biom_table import is_biom, read_biom
from glassbiome.tables.formats.plain import read_plain
from glassbiome.tables.formats.reports import (
    find_titles,
    is_kraken_report,
    read_bracken,
    read_centrifuge,
    read_kraken_report,
)
from glassbiome.tables.formats.table import Table, check_size, refuse
from glassbiome.tables.lineages import usual_rank
from glassbiome.tables.profiles import as_profile, profile_kind, write_profile
from glassbiome.tables.sample_names import name_samples, near_misses
from glassbiome.tables.text import iter_rows
from glassbiome.tables.units import check_not_logarithms, describe_units

log = logging.getLogger(__name__)

HEAD_ROWS = 200
HEAD_CELLS = 2_000_000


def import_table(
    paths: Sequence[str | Path], samples: Collection[str], output: str | Path, rank: str, kind: str | None
) -> None:
    """Write the sheet's samples in these tables as a profile."""
    write_profile(read_table(paths, samples, rank=rank, kind=kind), output)


def read_table(
    paths: str | Path | Sequence[str | Path],
    samples: Iterable[str] | None = None,
    features: Iterable[str] | None = None,
    rank: str | None = None,
    kind: str | None = None,
) -> pd.DataFrame:
    """Read one table, or join several on their features, as features x samples.

    `samples` are a sheet's IDs: other samples, and empty ones, are left out. `features` are a model's: they set the
    default `rank` (otherwise species) and `kind`, but select nothing. Either tells which way round a table is.
    """
    files = [Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths))
    sheet, expected = (dict.fromkeys(() if names is None else names) for names in (samples, features))
    rank, kind = rank or usual_rank(expected), kind or profile_kind(expected)
    source = str(files[0]) + (f" and {len(files) - 1:,} more files" if len(files) > 1 else "")

    tables = (_read_file(path, sheet, expected, rank, kind) for path in files)
    columns: list[tuple[Path, str, bool]] = []
    names, values = _join(tables, columns) if len(files) > 1 else _alone(next(tables), columns)
    ids = name_samples(columns, sheet)
    _check_unique(ids, columns)
    if not names:
        raise UserError(f"{source} is empty, or has no feature at {rank} rank. Check it, or set another `rank`.")
    if samples is not None:
        usable = _usable_columns(source, ids, values.max(axis=0) > 0, sheet)
        values, ids = _keep_columns(values, usable), [ids[column] for column in usable]
    log.info("%s: %d features x %d samples, in %s", source, *values.shape, describe_units(values))
    return as_profile(values, names, ids)


def _read_file(path: Path, samples: Collection[str], features: Collection[str], rank: str, kind: str) -> Table:
    table = read_biom(path) if is_biom(path) else _read_text(path, samples, features, rank)
    check_not_logarithms(table)
    return select_features(table, rank, kind, features)


def _read_text(path: Path, samples: Collection[str], features: Collection[str], rank: str) -> Table:
    rows = iter_rows(path)
    head, cells = [], 0
    for row in islice(rows, HEAD_ROWS):
        head.append(row)
        if (cells := cells + len(row.cells)) > HEAD_CELLS:
            break
    if not head:
        log.warning("%s is empty", path)
        return Table.of_one_sample(path, {})
    if is_kraken_report(head):
        return read_kraken_report(path, rank)
    if header := find_titles(head, ["name", "taxonomylvl"]):
        return read_bracken(path, header, chain(head, rows))
    if header := find_titles(head, ["name", "taxrank", "numuniquereads"]):
        return read_centrifuge(path, header, chain(head, rows), rank)
    return read_plain(path, head, rows, samples, features)


def _alone(table: Table, columns: list[tuple[Path, str, bool]]) -> tuple[list[str], np.ndarray]:
    columns += [(table.path, title, len(table.samples) == 1) for title in table.samples]
    return table.features, table.values


def _join(tables: Iterable[Table], columns: list[tuple[Path, str, bool]]) -> tuple[list[str], np.ndarray]:
    """The union of the tables' features, sorted; what a table lacks is 0."""
    numbers: dict[str, int] = {}
    found = []
    for table in tables:
        names, values = _alone(table, columns)
        rows = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int32)
        check_size(table.path, len(numbers), len(columns))
        present = values.any(axis=1)
        found.append((rows[present], values[present]))
    names = sorted(numbers)
    places = np.argsort([numbers[name] for name in names])
    joined = np.zeros((len(columns), len(names)))  # by sample, so that its memory is taken as the tables' is freed
    end = len(columns)
    while found:
        rows, values = found.pop()
        joined[end - values.shape[1] : end, places[rows]] = values.T
        end -= values.shape[1]
    return names, joined.T


def _check_unique(ids: list[str], columns: list[tuple[Path, str, bool]]) -> None:
    first: dict[str, int] = {}
    places = [f"'{title}' in {path}" for path, title, _ in columns]
    refuse(
        f"The sample '{name}' is given twice: as {places[first[name]]} and as {places[at]}. Rename or remove one."
        for at, name in enumerate(ids)
        if first.setdefault(name, at) != at
    )


def _usable_columns(source: str, ids: list[str], filled: np.ndarray, sheet: Collection[str]) -> list[int]:
    listed = set(ids)
    missing, extra = [name for name in sheet if name not in listed], [name for name in ids if name not in sheet]
    refuse(
        f"{source} has the sample '{theirs}' where the sheet has '{ours}'. Spell it the same in both; "
        "if they are different samples, remove either."
        for ours, theirs in near_misses(missing, extra)
    )
    if len(extra) == len(ids):
        raise UserError(
            f"{source} has none of the sheet's samples: it has {listing(ids)}, and the sheet has {listing(sheet)}. "
            "Use the same IDs in both; a file that holds one sample may be named after it."
        )
    for name in missing:
        spare = closest(name, extra) if len(missing) * len(extra) < 10_000 else None
        hint = f" (its closest spare name is '{spare}')" if spare else ""
        note(f"Left out {name!r}: it is not in {source}{hint}.")
    if extra:
        log.warning("Left out %d samples that are not in the sheet: %s", len(extra), ", ".join(map(repr, extra)))
    usable = []
    for column, name in enumerate(ids):
        if name in sheet and filled[column]:
            usable.append(column)
        elif name in sheet:
            log.warning("Left out '%s': all of its abundances are 0", name)
    if not usable:
        raise UserError(f"{source}: every abundance of the sheet's samples is 0. Check the table.")
    return usable


def _keep_columns(values: np.ndarray, columns: list[int]) -> np.ndarray:
    """`values[:, columns]`, in the same memory."""
    if len(columns) < values.shape[1]:
        for block in np.array_split(values, 1 + values.size // 10**6):
            block[:, : len(columns)] = block[:, columns]
    return values[:, : len(columns)]

"""A sheet's columns of covariates and read depths, as numbers with decimal points or as categories."""

import re
from collections.abc import Iterable, Mapping

from glassbiome.errors import UserError
from glassbiome.spelling import is_missing, listing
from glassbiome.study.labels import one_spelling
from glassbiome.tables.text import parse_number

GROUPED = re.compile(r"[1-9]\d{0,2}([,.' \u00a0\u202f])\d{3}(\1\d{3})*")
MAYBE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
MOST_CATEGORIES = 10


def covariate_values(sheet: str, name: str, cells: Mapping[int, str]) -> dict[int, str]:
    """The value on each row that has one. A column of mostly numbers, and many of them, must be all numbers."""
    cells = {row: cell for row, cell in cells.items() if not is_missing(cell)}
    words = {row: cell for row, cell in cells.items() if parse_number(cell) is None}
    if words:
        numbers = {cell for row, cell in cells.items() if row not in words}
        if len(numbers) > max(MOST_CATEGORIES, len(set(words.values()))):
            raise _not_numbers(sheet, name, words)
        spelling = one_spelling(cells.values())
        return {row: spelling[cell] for row, cell in cells.items()}
    commas = {row: cell for row, cell in cells.items() if "," in cell}
    if commas and all(map(MAYBE_THOUSANDS.fullmatch, commas.values())):
        row, cell = next(iter(commas.items()))
        raise UserError(
            f"{sheet}, row {row}: the comma of {cell!r} in {name!r} could mark decimals or thousands. "
            "Write the column with decimal points and no thousands marks."
        )
    return {row: f"{parse_number(cell):.15g}" for row, cell in cells.items()}


def number_values(sheet: str, name: str, cells: Mapping[int, str]) -> dict[int, str]:
    """The values of a column that must hold numbers."""
    if words := {row: cell for row, cell in cells.items() if not is_missing(cell) and parse_number(cell) is None}:
        raise _not_numbers(sheet, name, words)
    return covariate_values(sheet, name, cells)


def lenient_values(cells: Mapping[int, str]) -> dict[int, str]:
    """The values of a column that the config does not name, and that must not stop a run.

    Among many numbers, a stray word counts as missing.
    """
    try:
        return covariate_values("", "", cells)
    except UserError:
        return {row: f"{number:.15g}" for row, cell in cells.items() if (number := parse_number(cell)) is not None}


def one_value(values: Iterable[str | None]) -> str:
    """One value for a sample with several rows: that of the first row which has one."""
    return next(filter(None, values), "")


def depth_values(sheet: str, name: str, cells: Mapping[int, str]) -> dict[int, str]:
    """Read counts. They are whole, so marks between groups of three digits are thousands, if all are written so."""
    cells = {row: cell for row, cell in cells.items() if not is_missing(cell)}
    if all(cell.isdigit() or GROUPED.fullmatch(cell) for cell in cells.values()):
        return {row: re.sub(r"\D", "", cell) for row, cell in cells.items()}
    if words := {row: cell for row, cell in cells.items() if parse_number(cell) is None or cell.startswith("-")}:
        raise _not_numbers(sheet, name, words)
    return covariate_values(sheet, name, cells)


def _not_numbers(sheet: str, name: str, words: Mapping[int, str]) -> UserError:
    return UserError(
        f"{sheet}, row {listing(words)}: {name!r} is a column of numbers, but holds "
        f"{listing(dict.fromkeys(words.values()))}. Write a plain number or leave the cell empty."
    )

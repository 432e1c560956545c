"""Cells of text to abundances, with a message for each cell that is not one."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from glassbiome.spelling import fold
from glassbiome.tables.formats.table import MAX_PROBLEMS, refuse
from glassbiome.tables.text import Row, parse_number

MISSING = frozenset(["", "na", "nan", "nd", "null", "none", "missing"])
THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
GROUPED = re.compile(r"\d{1,3}([.,'\u2019\s]\d{3})+([.,]\d+)?")


def parse_value(cell: str) -> float | None:
    """The number in a cell, which may be shown as a percentage."""
    return parse_number(cell.removesuffix("%").replace("\u2212", "-"))


def is_words(cell: str) -> bool:
    """Whether a cell is text, rather than a number, a garbled number or a gap."""
    return parse_value(cell) is None and fold(cell) not in MISSING | {"inf"} and any(map(str.isalpha, cell))


class CellReader:
    """Reads the same columns of each row. `finish` raises what was wrong with them."""

    def __init__(self, path: Path, header: Sequence[str], columns: Sequence[int], label: int = 0) -> None:
        self.path, self.header, self.columns, self.label = path, header, columns, label
        self.span = slice(columns[0], columns[-1] + 1) if columns[-1] - columns[0] + 1 == len(columns) else None
        self.problems: list[str] = []
        self.first_mark: dict[str, str] = {}
        self.decimal_marks: set[str] = set()
        self.whole_numbers = False

    def read(self, row: Row) -> np.ndarray:
        cells = row.cells[self.span] if self.span else [row.cell(column) for column in self.columns]
        cells += [""] * (len(self.columns) - len(cells))
        try:
            values = np.fromiter(map(float, cells), float, len(cells))
            marks = "."
        except ValueError:
            values = np.array([parse_value(cell) for cell in cells], float)
            marks = ".,"
        for mark in marks:
            if mark not in self.decimal_marks and mark in "".join(cells):
                self._note_mark(mark, row, cells)
        if not self.whole_numbers:
            self.whole_numbers = any(cell.isdigit() and cell.strip("0") for cell in cells)
        if not (values.min() >= 0 and values.max() < np.inf):
            for index in np.flatnonzero(~np.isfinite(values) | (values < 0))[: MAX_PROBLEMS + 1]:
                self.report(f"{self._place(row, index)} {_fault(cells[index], values[index])}")
        return values

    def report(self, problem: str) -> None:
        self.problems.append(problem)
        if len(self.problems) > MAX_PROBLEMS:
            refuse(self.problems)

    def finish(self) -> None:
        refuse(self.problems)
        fix = "Save the numbers with a decimal point and no thousands separator."
        if len(self.first_mark) == 2:
            refuse([f"{self.first_mark[',']} has a comma, while other numbers have a point. {fix}"])
        for mark, place in self.first_mark.items():
            # Among 12, 987 and 1.234 the point may well group thousands; among 12.500 and 1.234 it hardly does.
            if mark not in self.decimal_marks and (mark == "," or self.whole_numbers):
                refuse([f"{place} could hold decimals or thousands. {fix} Write decimals such as 1.234 as 1.2340."])

    def _note_mark(self, mark: str, row: Row, cells: list[str]) -> None:
        for index, cell in enumerate(cells):
            if mark in cell:
                self.first_mark.setdefault(mark, f"{self._place(row, index)} '{cell}'")
                if not THOUSANDS.fullmatch(cell):
                    self.decimal_marks.add(mark)
                    return

    def _place(self, row: Row, index: int) -> str:
        column = self.columns[index]
        return f"{self.path}, row {row.number} ({row.cell(self.label)}), column {column + 1} ({self.header[column]}):"


def _fault(cell: str, value: float) -> str:
    if value < 0:
        return f"{cell} is negative. Give the abundances as they were before any log, CLR or z-score transform."
    if fold(cell) in MISSING:
        shown = f" ('{cell}')" if cell else ""
        return f"the value is missing{shown}. Write 0 if the feature was not found, or remove the sample."
    if GROUPED.fullmatch(cell):
        return f"'{cell}' has a thousands separator. Save the numbers without one."
    return f"'{cell}' is not a number. Write the abundance, or 0 if the feature was not found."

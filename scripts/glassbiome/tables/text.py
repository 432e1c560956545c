"""Rows of text from tables as people and spreadsheets save them: TSV, CSV or xlsx, plain or compressed."""

import bz2
import csv
import gzip
import io
import lzma
import math
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from charset_normalizer import from_bytes

from glassbiome.errors import UserError
from glassbiome.spelling import fold
from glassbiome.tables.writing import unprotected

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
WORKBOOKS = (".xlsx", ".xlsm")
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
ENCODING_BYTES = 4 << 20
SEPARATOR_LINES = 50


class Row(NamedTuple):
    """A row's number, as an editor or spreadsheet shows it, and its cells."""

    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_rows(path: str | Path) -> list[Row]:
    """Every row that is not empty, with its cells stripped and without the empty cells at its end."""
    return list(iter_rows(path))


def iter_rows(path: str | Path, keep_indent: bool = False) -> Iterator[Row]:
    """`read_rows`, one row at a time. `keep_indent` keeps the spaces that start a cell."""
    path = Path(path)
    strip = str.rstrip if keep_indent else str.strip
    for number, raw in _workbook_rows(path) if path.suffix.lower() in WORKBOOKS else _text_rows(path):
        cells = [unprotected(strip(cell)) for cell in raw] if "'" in "".join(raw) else list(map(strip, raw))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, cells)


def find_header(rows: Sequence[Row], names: Iterable[str]) -> int | None:
    """The index of the row that holds most of the column `names`, in any spelling; titles may stand above it."""
    wanted = {fold(name) for name in names}
    hits = [len(wanted.intersection(map(fold, row.cells))) for row in rows[:SEPARATOR_LINES]]
    return hits.index(max(hits)) if any(hits) else None


def parse_number(text: str) -> float | None:
    """The finite number in a cell, with a decimal point or a decimal comma, or None."""
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


@contextmanager
def open_bytes(path: str | Path) -> Iterator[IO[bytes]]:
    """A user's file, decompressed if its name says so."""
    try:
        with OPENERS.get(Path(path).suffix.lower(), open)(path, "rb") as stream:
            yield stream
    except FileNotFoundError:
        raise UserError(f"{path} does not exist. Check the path.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise UserError(f"{path} cannot be read ({error}). Check that it is whole and is what its name says.") from None


@contextmanager
def open_text(path: str | Path) -> Iterator[Iterator[str]]:
    """The lines of a user's text file, with their line ends."""
    not_text = UserError(f"{path} is not text in one encoding. Save it as UTF-8 text, or as .xlsx.")
    with open_bytes(path) as stream:
        head = stream.read(ENCODING_BYTES)
        matches = from_bytes(head, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
        match = min(matches, key=lambda each: ENCODINGS.index(each.encoding), default=None)  # valid UTF-8 is UTF-8
        if match is None or "\0" in str(match):
            raise not_text
        stream.seek(0)
        with io.TextIOWrapper(stream, match.encoding, newline="") as text:
            try:
                yield chain([text.readline().removeprefix("\ufeff")], text)
            except UnicodeError:
                raise not_text from None


def _text_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    with open_text(path) as lines:
        head = list(islice(lines, SEPARATOR_LINES))
        if declared := re.fullmatch(r'"?sep=(.)"?[\r\n]*', head[0]):
            separator, head[0] = declared[1], "\n"
        else:
            separator = _separator(head)
        lines = chain(head, lines)
        extra_lines = 0
        for count, line in enumerate(lines, 1):
            number = count + extra_lines
            if '"' not in line:
                yield number, line.split(separator)
                continue
            reader = csv.reader(chain([line], lines), delimiter=separator, skipinitialspace=True)
            try:
                cells = next(reader)
            except csv.Error:
                cells = []
            if not cells or (reader.line_num > 1 and _swallows_rows(cells, separator)):
                raise UserError(f"{path}, row {number}: a quotation mark is never closed. Close or remove it.")
            extra_lines += reader.line_num - 1
            yield number, cells


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell of several lines holds a line as wide as a row, as it does after a stray quotation mark."""
    width = max(len(cells) - 1, 1)
    return any(line.count(separator) >= width for cell in cells for line in cell.splitlines()[1:])


def _separator(lines: list[str]) -> str:
    """A tab if most lines have one; else the mark that splits the most lines, and splits them most evenly."""
    lines = [line for line in lines if line.strip()]
    lines = [re.sub(r'"[^"]*"', "", line[:100_000]) for line in lines if not line.startswith("#")] or lines
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"

    def evenness(mark: str) -> tuple[int, int]:
        widths = Counter(line.count(mark) for line in lines if mark in line)
        return widths.total(), max(widths.values(), default=0)

    return max("\t;,|", key=evenness)


def _workbook_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows of the visible sheet that holds the most cells, since others tend to be covers and notes."""
    import openpyxl

    with open_bytes(path) as stream:
        try:
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        except (KeyError, ValueError, SyntaxError) as error:
            raise UserError(f"{path} is not an Excel workbook ({error}). Save it again as .xlsx or TSV.") from None
        sheets = []
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some programs write a wrong size
                sheets.append([[_cell_text(cell) for cell in row] for row in sheet.iter_rows()])
    yield from enumerate(max(sheets, key=lambda rows: sum(map(bool, chain(*rows))), default=[]), 1)


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if type(value) in (int, float) and value == int(value):
        # The number 7 in the format 000 is the ID 007 to whoever looks at the sheet.
        digits = 0 if cell.number_format.strip("0") else len(cell.number_format)
        return str(int(value)).zfill(digits)
    return str(value)

"""Notes: whatever a step drops, changes or doubts. They reach the terminal, run.json and the report."""

import csv
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

COLUMNS = ("profile", "model", "analysis", "note")
_channel = logging.getLogger(__name__)


def note(message: str, **about: str) -> None:
    """Tell the user something, in a whole sentence. `about` may name its `profile`, `model` and `analysis`.

    On the command line and in Python it is printed at once. In a workflow step, `noted` keeps it.
    """
    _channel.warning("%s", message, extra={"about": about | {"note": message}})


@contextmanager
def noted(path: str | Path, **about: str) -> Iterator[None]:
    """Write the notes that are made inside this block to `path`, once each. `about` holds for all of them."""
    rows: dict[tuple[str, ...], None] = {COLUMNS: None}

    def keep(record: logging.LogRecord) -> bool:
        fields = about | vars(record)["about"]
        rows[tuple(fields.get(column, "") for column in COLUMNS)] = None
        return True

    _channel.addFilter(keep)
    try:
        yield
    finally:
        _channel.removeFilter(keep)
    with Path(path).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter="\t", lineterminator="\n").writerows(rows)

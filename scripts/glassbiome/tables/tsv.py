"""The one reader and writer of result tables."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from isal import igzip

TEXT_COLUMNS = ("sample", "cohort", "subject", "condition", "feature", "term", "train", "test", "profile")


def read_tsv(path: str | Path, text: Iterable[str] = ()) -> pd.DataFrame:
    """Read a result table. IDs, labels and the `text` columns stay strings; elsewhere an empty cell is NaN."""
    names = pd.read_csv(path, sep="\t", nrows=0).columns
    strings = {*TEXT_COLUMNS, *text}
    return pd.read_csv(
        path,
        sep="\t",
        dtype={name: str for name in names if name in strings},
        keep_default_na=False,
        na_values={name: [""] for name in names if name not in strings},
        low_memory=False,
    )


def write_tsv(frame: pd.DataFrame, path: str | Path, float_format: str | None = None) -> None:
    """Write a result table without its index, gzipped if the name says so. NaN is an empty cell."""
    with Path(path).open("wb") as raw:
        stream = igzip.IGzipFile("", "wb", 1, raw, mtime=0) if str(path).endswith(".gz") else raw
        with stream:
            frame.to_csv(stream, sep="\t", index=False, lineterminator="\n", float_format=float_format, mode="wb")

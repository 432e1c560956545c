"""Removal of the unfiltered reads that a failed or killed run left behind. Plain Python, for the Snakefile."""

import shutil
from collections.abc import Collection
from pathlib import Path

TRIMMED, DOWNLOADS, CLEAN = Path("results/work/trimmed"), Path("results/work/ena"), Path("results/reads")


def remove_unfiltered_reads(still_needed: Collection[str]) -> list[Path]:
    """Remove the drafts, trimmed reads and downloads that are not `still_needed`, and return them.

    An unfinished download is needed if the finished one is.
    """
    found = [*TRIMMED.glob("*"), *DOWNLOADS.glob("*"), *CLEAN.glob(".*.partial-*")]
    leftovers = [path for path in found if str(path).removesuffix(".partial") not in still_needed]
    for path in leftovers:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    return leftovers

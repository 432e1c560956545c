"""The sequencing runs that a sheet's rows name."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from glassbiome.spelling import is_missing

ACCESSION = re.compile(r"[EDS]RR\d{6,}")


@dataclass(frozen=True)
class Run:
    """One FASTQ file, a pair of them, or the accession of a run to download."""

    fq1: str | None = None
    fq2: str | None = None
    accession: str | None = None


def row_runs(folder: Path, fq1: str, fq2: str, accessions: str) -> list[Run]:
    """A row's files or, if it has none, its accessions. Paths stay relative, so that a study can be moved."""
    first, second = (None if is_missing(name) else _beside(folder, name) for name in (fq1, fq2))
    if first or second:
        return [Run(first, second)]
    return [Run(accession=name.upper()) for name in re.split(r"[;,\s]+", accessions) if not is_missing(name)]


def run_problems(
    run: Run, row: int, first_use: dict[str, int], check_files: bool, was_read: Callable[[str], bool]
) -> Iterator[str]:
    """What is wrong with a run. `first_use` keeps the row on which each file or accession was first seen."""
    if run.fq2 and not run.fq1:
        yield "fq2 is filled in but fq1 is not. Put single-end reads in fq1."
    if run.accession and not ACCESSION.fullmatch(run.accession):
        yield f"{run.accession!r} is not a run accession. Give one that starts with ERR, SRR or DRR."
    for name in filter(None, (run.fq1, run.fq2, run.accession)):
        is_file = check_files and not run.accession
        if is_file and not Path(name).is_file() and not was_read(name):
            yield f"there is no file {name}. Correct the path; a relative one starts from the sheet's folder."
        identity = os.path.realpath(name) if is_file else name
        if identity in first_use:
            yield f"{name} is already used on row {first_use[identity]}. Name each file or run once."
        first_use.setdefault(identity, row)


def _beside(folder: Path, name: str) -> str:
    path = Path(name.replace("\\", "/"))
    return str(path.expanduser() if name.startswith("~/") else folder / path)

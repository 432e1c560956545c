"""A draft sample sheet from the names of a folder's FASTQ files."""

import logging
import os
import re
from collections import defaultdict
from pathlib import Path

from glassbiome.errors import UserError
from glassbiome.spelling import listing

log = logging.getLogger(__name__)

FASTQ = re.compile(r"(?P<stem>[^.].*?)\.(fastq|fq)(\.(gz|bz2))?", re.IGNORECASE)
MATE = re.compile(r"(?P<run>.+?)[._-](?P<mark>R|read|pair\.)?(?P<mate>[12])(?P<chunk>_\d{3})?", re.IGNORECASE)
NO_SAMPLE = re.compile(r"^Undetermined_|_I[12](_\d{3})?$")
RUN_ENDING = re.compile(r"(_S\d+)?_L\d{3}$|_L[1-8]$|[._](singles?|unpaired)$")
SAMPLE_NUMBER = re.compile(r"_S\d+$")
OWN_FOLDERS = ("results", "resources")


def find_fastq(folder: Path) -> list[Path]:
    """The FASTQ files at any depth, but for hidden ones and the workflow's own."""
    files, own = [], [folder / name for name in OWN_FOLDERS]
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and Path(parent, name) not in own]
        files += [Path(parent, name) for name in names if FASTQ.fullmatch(name)]
    return sorted(files)


def draft_from_fastq(folder: Path, sheet_folder: Path) -> list[list[str]]:
    """A header and one row per run. Mates are paired, and the lanes of a sample share its ID."""
    stems = {path: FASTQ.sub(r"\g<stem>", path.name) for path in find_fastq(folder)}
    if skipped := [path for path, stem in stems.items() if NO_SAMPLE.search(stem)]:
        log.info("Left out as index or undetermined reads: %s.", listing(path.name for path in skipped))
    runs = _pair({path: stem for path, stem in stems.items() if path not in skipped})
    if not runs:
        raise UserError(f"{folder} holds no FASTQ files (.fastq or .fq, plain, .gz or .bz2). Check the path.")
    folders = defaultdict(set)
    for sample, files in runs:
        folders[sample].add(files[0].parent)
    if spread := [sample for sample in folders if len(folders[sample]) > 1]:
        log.info("Found in several folders, and kept apart: %s. Give runs of one sample one ID.", listing(spread))
    rows = []
    for sample, files in runs:
        name = "_".join([*files[0].parent.relative_to(folder).parts, sample]) if sample in spread else sample
        paths = [_from_sheet(path, sheet_folder) for path in files]
        rows.append([name, "", "", "", paths[0], "".join(paths[1:])])
    return [["sample", "condition", "cohort", "subject", "fq1", "fq2"], *sorted(rows)]


def _pair(stems: dict[Path, str]) -> list[tuple[str, list[Path]]]:
    """Each run's sample and its one or two files."""
    present = defaultdict(list)
    for path, stem in stems.items():
        present[path.parent, stem].append(path)
    if twins := next((paths for paths in present.values() if len(paths) > 1), None):
        raise UserError(f"{twins[0]} and {twins[1]} look like copies of one file. Move one of them away.")
    runs = []
    for path, stem in stems.items():
        sample, files = stem, [path]
        if match := MATE.fullmatch(stem):
            before, after = stem[: match.start("mate")], stem[match.end("mate") :]
            first, second, third = (present.get((path.parent, f"{before}{mate}{after}"), []) for mate in "123")
            # Beside patient_3, patient_1 and patient_2 are people, not mates.
            if match["mark"] or (first and second and not third):
                if not first:
                    raise UserError(f"{path} holds second mates, but the file of their first mates is missing.")
                if match["mate"] == "2":
                    continue
                sample = SAMPLE_NUMBER.sub("", match["run"]) if match["chunk"] else match["run"]
                files = first + second
        runs.append((RUN_ENDING.sub("", sample), files))
    return runs


def _from_sheet(path: Path, sheet_folder: Path) -> str:
    """Relative for a file inside the study, which moves with it, and absolute otherwise."""
    path, sheet_folder = path.parent.resolve() / path.name, sheet_folder.resolve()
    return str(path.relative_to(sheet_folder) if path.is_relative_to(sheet_folder) else path)

"""A draft sample sheet from a folder's FASTQ files."""

import os
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from glassbiome.errors import UserError
from glassbiome.notes import note
from glassbiome.spelling import listing
from glassbiome.study.mates import FASTQ, SAYS_MATE, Fastq, Pair, find_pairs

NO_SAMPLE = re.compile(r"^Undetermined_|_I[12](_\d{3})?\.f")
FIRST_MATE = re.compile(r"[._-]R1(?![^._-])")
SECOND_MATE = re.compile(r"[._-](R|read|pair\.)2(?![^._-])", re.IGNORECASE)
LANE = re.compile(r"(?P<number>_S\d+)?(_L00\d|_L(?P<lane>[1-8]))?$")
# What trimmers call the reads that kept their mates, and those that lost them.
PAIRED = re.compile(r"[._-]paired(?![^._-])|^P$")
UNPAIRED = re.compile(r"([._-]R?[12])?[._-](unpaired|unmatched|singles?|singletons?|orphans?)([._-]R?[12])?|_[12]U$")
CHUNK = re.compile(r"^_\d{3}(?!\d)")
OWN_FOLDERS = ("results", "resources")


class Run(NamedTuple):
    """One or two files. `rest` is what their names have besides the sample, the lane and the mate."""

    sample: str
    rest: str
    files: list[Path]


def find_fastq(folder: Path) -> list[Path]:
    """The FASTQ files at any depth, but for hidden ones and the workflow's own."""
    files, own = [], [folder / name for name in OWN_FOLDERS]
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and Path(parent, name) not in own]
        files += [Path(parent, name) for name in names if FASTQ.fullmatch(name)]
    return sorted(files)


def draft_from_fastq(folder: Path, sheet_folder: Path) -> list[list[str]]:
    """A header and one row per run. Mates are paired, and the lanes of a sample share its ID."""
    paths = find_fastq(folder)
    if skipped := [path.name for path in paths if NO_SAMPLE.search(path.name)]:
        note(f"Left out as index or undetermined reads: {listing(skipped)}.")
    files = [Fastq.read(path, folder) for path in paths if not NO_SAMPLE.search(path.name)]
    if not files:
        raise UserError(f"{folder} holds no FASTQ files (.fastq or .fq, plain, .gz or .bz2). Check the path.")
    pairs = find_pairs([file for file in files if not UNPAIRED.search(_stem(file))])
    paired = {file.path for pair in pairs for file in (pair.first, pair.second)}
    runs = [run for pair in pairs for run in _runs_of(pair)]
    runs += [_single_run(file) for file in files if file.path not in paired]

    rows = []
    for name, run in zip(_sample_ids(runs, folder), runs, strict=True):
        first, *second = (_from_sheet(path, sheet_folder) for path in run.files)
        rows.append([name, "", "", "", first, "".join(second)])
    if pooled := [name for name, count in Counter(row[0] for row in rows).items() if count > 1]:
        note(f"Several runs share one ID, and will be pooled, in {listing(pooled)}. Rename any that is another sample.")
    return [["sample", "condition", "cohort", "subject", "fq1", "fq2"], *sorted(rows)]


def _stem(file: Fastq) -> str:
    return "".join(file.words).rpartition("/")[2]


def _runs_of(pair: Pair) -> list[Run]:
    """The sample is what stands before the mark of the mate, or after it if nothing does."""
    words, mark = pair.first.words, pair.marks[0]
    before = SAYS_MATE.sub("", "".join(words[:mark])).rpartition("/")[2].rstrip("._- ")
    after = "".join(word for at, word in enumerate(words) if at > mark and at not in pair.marks)
    if "/" in after or not before:
        before, after = after.rpartition("/")[2].strip("._- ") or pair.first.path.absolute().parent.name, ""
    sample, rest = _sample_and_rest(PAIRED.sub("", before), PAIRED.sub("", after).rstrip("._-"), pair.first)
    files = [pair.first.path, pair.second.path]
    if pair.in_step:
        return [Run(sample, rest, files)]
    note(f"{files[0].name} and {files[1].name} do not name the same reads, so each is a single-end run of '{sample}'.")
    return [Run(sample, rest, [path]) for path in files]


def _single_run(file: Fastq) -> Run:
    stem = _stem(file)
    if SECOND_MATE.search(stem) and not UNPAIRED.search(stem):
        raise UserError(f"{file.path} holds second mates, but the file of their first mates is missing.")
    return Run(*_sample_and_rest(UNPAIRED.sub("", stem) or stem, "", file), [file.path])


def _sample_and_rest(name: str, rest: str, file: Fastq) -> tuple[str, str]:
    """Take Illumina's `_S7_L001_R1_001` off a name. `_L1` is a lane only if the reads say so."""
    name, *more = FIRST_MATE.split(name, maxsplit=1)
    rest, chunks = CHUNK.subn("", "".join(more) + rest)
    ending = LANE.search(name)
    if not ending or (ending[0] == ending["number"] and not chunks):
        return name, rest
    if ending["lane"] and file.identity.split(b":")[3:4] != [ending["lane"].encode()]:
        return name, rest
    return name[: ending.start()], (ending["number"] or "") + rest


def _sample_ids(runs: list[Run], folder: Path) -> list[str]:
    """Runs share an ID only if they lie in one folder and their names differ in nothing but the lane."""
    folders, rests = defaultdict(set), defaultdict(set)
    for run in runs:
        folders[run.sample].add(run.files[0].parent)
        rests[run.sample, run.files[0].parent].add(run.rest)
    ids = []
    for sample, rest, (path, *_) in runs:
        parts = path.parent.relative_to(folder).parts if len(folders[sample]) > 1 else ()
        ids.append("_".join([*parts, sample]) + (rest if len(rests[sample, path.parent]) > 1 else ""))
    if apart := dict.fromkeys(name for name, run in zip(ids, runs, strict=True) if name != run.sample):
        note(f"Kept apart, although their names start alike: {listing(apart)}. Give the runs of one sample one ID.")
    return ids


def _from_sheet(path: Path, sheet_folder: Path) -> str:
    """Relative for a file inside the study, which moves with it, and absolute otherwise."""
    path, sheet_folder = path.parent.resolve() / path.name, sheet_folder.resolve()
    return str(path.relative_to(sheet_folder) if path.is_relative_to(sheet_folder) else path)

"""The care of stored work: clean reads and counts, which outlive a sample's raw reads and its row in the sheet."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache
from pathlib import Path

from glassbiome.errors import UserError
from glassbiome.fingerprints import digest, fingerprint
from glassbiome.launcher.reruns.plan import Plan
from glassbiome.launcher.reruns.records import WORK, Job, Record, record_path, recorded_names
from glassbiome.launcher.reruns.release_0_1 import old_run
from glassbiome.spelling import listing

FOLDERS = (Path("results/reads"), Path("results/counts"))
SUPERSEDED = Path("superseded")


def was_read(path: str) -> bool:
    """Whether this study has read a FASTQ file of this name, and so may be able to do without it."""
    return Path(path).name in _names_read()


def dropped_sample_notes(stems: Collection[str]) -> list[str]:
    """`stems` name the files of the sheet's samples. A stored file is called {stem}.{content}.{format}."""
    stored = {path.name.rsplit(".", 2)[0] for folder in FOLDERS for path in folder.glob("[!.]*")}
    if dropped := sorted(stored.difference(stems)):
        return [
            f"The stored reads and counts of {listing(dropped)} are kept in results/reads and results/counts, but the "
            "study no longer uses them. Delete them if you do not need them."
        ]
    return []


def refuse_if_reads_are_needed(plan: Plan, is_made: Callable[[str], bool] = lambda path: False) -> None:
    """Stop a run that would have to read raw reads that are gone, and of which none `is_made` by another workflow."""
    blocked = {job: files for job in plan.due if (files := plan.deleted_reads(job)) and not all(map(is_made, files))}
    if not blocked:
        return
    first = next(iter(blocked))
    # Jobs become due from the cause outwards, so the sample's first one has the cause.
    cause = next(job for job in plan.due if job.sample == first.sample)
    raise UserError(
        f"The raw reads of {listing(job.sample for job in blocked)} are needed, but they are gone or empty, such as "
        f"{blocked[first][0]}. {cause.step} must run again, since {plan.due[cause]}. Nothing has been changed. "
        "Undo that change, put the files back, or list these samples under `exclude: {sample: [...]}`."
    )


def superseded_files(plan: Plan, study: Iterable[Job]) -> dict[Path, Path]:
    """The stored files that are about to be replaced and could not be made again, each with the place to keep it."""
    files: dict[str | None, list[Path]] = defaultdict(list)
    for job in study:
        if job.sample:
            files[job.sample] += [
                *(Path(path) for path in job.outputs if not path.startswith(WORK)),
                record_path(job.name),
            ]
    places: dict[Path, Path] = {}
    for job in plan.due:
        if job.raw and not _can_be_made_again(job, plan):
            stored = [path for path in files[job.sample] if path.exists()]
            folder = SUPERSEDED / f"{job.sample}-{digest([fingerprint(path) for path in job.outputs])[:8]}"
            places |= {path: folder / path.relative_to("results") for path in stored}
    return places


def keep(path: Path, place: Path) -> None:
    """Give a file a second name, or a copy where the file system has no hard links."""
    if not place.exists():
        place.parent.mkdir(parents=True, exist_ok=True)
        try:
            place.hardlink_to(path)
        except OSError:
            Path(shutil.copy2(path, place.with_suffix(".partial"))).replace(place)


def _can_be_made_again(job: Job, plan: Plan) -> bool:
    """Whether every raw file that the job read before is still at hand, under its old name or a new one."""
    if any(map(plan.producer, job.raw)):
        return True
    record = plan.record(job)
    if record is None:
        return False
    return set(record.raw_fingerprints.values()) <= set(map(fingerprint, [*job.raw, *record.raw]))


@cache
def _names_read() -> set[str]:
    records = filter(None, map(Record.read, recorded_names("trim_reads/*")))
    paths = [path for record in records for path in record.raw]
    return {Path(path).name for path in [*paths, *(old_run() or {}).get("inputs", ())]}

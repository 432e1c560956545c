"""Records for a study that release 0.1.0 finished. It kept none, but run.json says what its reads were made from."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from glassbiome.fingerprints import MIB, fingerprint
from glassbiome.launcher.reruns.plan import Plan
from glassbiome.launcher.reruns.records import Job, Record, record_path
from glassbiome.reads.files import sha256
from glassbiome.reads.references.locations import References, is_url
from glassbiome.reads.references.record import checksum

RUN, KEPT_RUN = Path("results/run.json"), Path("results/run-0.1.0.json")
DOWNLOADS = "results/work/ena/"
# For each step, the reference and the keys under `reads` that decided its output. They count as version 1.
MADE_WITH = {
    "download_run": (None, []),
    "trim_reads": (None, ["trimming", "min_quality", "min_length", "phred", "remove_host"]),
    "remove_host": ("host", ["min_match", "host_identity", "host_screen"]),
    "map_catalog": ("catalog", ["aligner", "min_match", "gene_identity"]),
    "profile_taxa": ("centrifuge", ["min_match"]),
}
MODEL_FILES = "model.json signature.tsv scores.tsv explanations.tsv.gz shapes.tsv contrasts.tsv weights.tsv.gz"
VALIDATION_FILES = (
    "auroc.tsv summary.tsv roc.tsv calibration.tsv predictions.tsv.gz permutation.tsv permutation_nulls.tsv "
    "stability.tsv stability_comparisons.tsv stages.tsv stages_by_cohort.tsv consensus.tsv shortcuts.tsv "
    "near_duplicates.tsv notes.tsv associations/*.tsv.gz splits/*.tsv splits/*.tsv.gz"
)
DERIVED = [
    *(f"models/*/*/{name}" for name in MODEL_FILES.split()),
    *(f"validation/{name}" for name in VALIDATION_FILES.split()),
    *("zeros/*/*/limits.tsv", "zeros/*/*/table.tsv.gz", "profiles/*.tsv.gz", "krona/*", "figures", "report.html"),
    *("genes.tsv.gz", "study/descriptions.tsv", "qc/samples.tsv", "qc/inputs.tsv", "qc/references.json"),
    *("work/fits/*/*/*.npz", "work/profiles/*/*", "work/splits/*", "work/counts/*.npz"),
]
ALWAYS_VERIFIED = 64 * MIB


def old_run() -> dict[str, Any] | None:
    """The run.json that 0.1.0 wrote in this folder, if there is one."""
    path = KEPT_RUN if KEPT_RUN.exists() else RUN
    if path == KEPT_RUN or not record_path("record_run").exists():
        with suppress(FileNotFoundError, ValueError):
            run = json.loads(path.read_bytes())
            return run if run["glassbiome"] == "0.1.0" else None
    return None


class OldStudy:
    """`run` is the old run.json, and `config` is today's."""

    def __init__(self, run: Mapping[str, Any], config: Mapping[str, Any]) -> None:
        self.run, self.config = run, config
        self.old_reads = {"trimming": "longest_run", **run["config"]["reads"]}
        self.downloads = {str(PurePosixPath(path).parent) for path in run["inputs"] if path.startswith(DOWNLOADS)}
        self.samples = {path: entry for path, entry in run["inputs"].items() if "sample" in entry}
        self._is_same_reference = cache(self._compare_reference)

    def record(self, job: Job, plan: Plan) -> Record | None:
        """The record that the job would have left. If it does not fit today's config, its `settings` say why."""
        if job.step not in MADE_WITH or self.run["demo"] or not self._was_run(job, plan):
            return None
        inputs = (
            self._raw_reads(job) if job.step == "trim_reads" else [(path, plan.expected(path)) for path in job.inputs]
        )
        outputs: dict[str, str | None] = {path: fingerprint(path) or _unknown(path) for path in job.outputs}
        raw = [path for path, _ in inputs if job.step == "trim_reads" and not path.startswith(DOWNLOADS)]
        settings = self._difference(job.step) or job.settings()
        return Record(1, settings, inputs, outputs, job.logs, job.sample, raw, adopted=True)

    def derived_files(self) -> list[str]:
        """What 0.1.0 may have derived, until the first run of this release has removed those that are dropped."""
        return [] if KEPT_RUN.exists() else [str(path) for name in DERIVED for path in Path("results").glob(name)]

    def saved_models(self) -> list[Path]:
        """Until the first run of this release replaces them. It trains otherwise, so they could not be made again."""
        return [] if KEPT_RUN.exists() else sorted(Path("results/models").glob("*/*/model.json"))

    def adopt(self, records: Mapping[Job, Record | None]) -> None:
        """Write the records that fit the config. The old run.json is kept for the others, and for dropped samples."""
        for job, record in records.items():
            if record and not isinstance(record.settings, str) and not record_path(job.name).exists():
                record.write(job.name)
        if not KEPT_RUN.exists():
            Path(shutil.copy(RUN, KEPT_RUN.with_suffix(".partial"))).replace(KEPT_RUN)

    def _was_run(self, job: Job, plan: Plan) -> bool:
        """Whether the old study had this job, and no earlier step of its sample has been run again since."""
        if job.step == "download_run":
            return job.outputs[0] in self.downloads
        if job.step == "trim_reads":
            files = _checksums(job)
            return bool(files) and all(self.samples.get(path, {}).get("sha256") == files[path] for path in files)
        earlier = [plan.record(each) for each in map(plan.producer, job.inputs) if each and each.sample]
        return MADE_WITH[job.step][0] in self.run["references"] and all(each and each.adopted for each in earlier)

    def _difference(self, step: str) -> str | None:
        reference, keys = MADE_WITH[step]
        # Every key that differs is named, so that one edit of the config is enough.
        old = {key: self.old_reads[key] for _, each in MADE_WITH.values() for key in each}
        changed = {key: value for key, value in old.items() if value != self.config["reads"][key]}
        if changed.keys() & keys:
            values = json.dumps(changed).replace('"', "")
            return f"release 0.1.0 ran it with `reads: {values}`, which the config must say to keep its results"
        if reference and not self._is_same_reference(reference):
            return f"release 0.1.0 ran it with another `references.{reference}`"
        return None

    def _compare_reference(self, name: str) -> bool:
        references, old = References(self.config), self.run["references"][name]
        files = [Path(source.prefix) for source in references.recorded(name)]
        if all(path.is_file() for path in files):
            return checksum(files) == old["sha256"]
        return all(map(is_url, references.sources(name))) and ", ".join(references.sources(name)) == old["source"]

    def _raw_reads(self, job: Job) -> list[tuple[str, str | None]]:
        checksums = _checksums(job)
        files = [(path, found) for path, found in checksums.items() if not path.startswith(DOWNLOADS)]
        folders = dict.fromkeys(str(PurePosixPath(path).parent) for path in checksums if path.startswith(DOWNLOADS))
        if len(files) == len(job.raw):
            trimmed_at = _tally(job).stat().st_mtime
            files = list(_verified(files, job.raw, trimmed_at))
        return [*files, *((folder, fingerprint(folder) or _unknown(folder)) for folder in folders)]


def _verified(before: list[tuple[str, str]], now: list[str], trimmed_at: float) -> Iterator[tuple[str, str]]:
    """Today's fingerprint in the place of each checksum that still holds.

    Only checksums of whole files were kept. To read every file could take days, so a large one that has its old name
    and is older than its trimming is trusted, as 0.1.0 trusted it.
    """
    for (old_path, old), path in zip(before, map(Path, now), strict=True):
        found = fingerprint(path)
        if found and found != old:
            status = path.stat()
            trusted = status.st_size > ALWAYS_VERIFIED and status.st_mtime <= trimmed_at and str(path) == old_path
            old = found if trusted or sha256(path) == old else old
        yield old_path, old


def _tally(job: Job) -> Path:
    return Path(f"results/qc/trim_reads/{job.sample}.json")


def _checksums(job: Job) -> dict[str, str]:
    return json.loads(_tally(job).read_bytes())["sha256"] if _tally(job).is_file() else {}


def _unknown(path: str) -> str:
    """In the place of the fingerprint of a file that is gone."""
    return f"0.1.0:{path}"

"""Which jobs are due: those whose record no longer holds, those that follow them, and those whose outputs they lack."""

import gzip
import hashlib
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from glassbiome.fingerprints import fingerprint
from glassbiome.launcher.reruns.records import WORK, Job, Record

FOLLOWS = "an earlier step runs again"
NEW = "there is no record of an earlier run"
LARGEST_EMPTY_GZIP = 300  # bytes, with a file name in its header


class Plan:
    """`producer` gives the job that makes a file, or None for a user's file. `record` gives a job's record."""

    def __init__(self, producer: Callable[[str], Job | None], record: Callable[[Job], Record | None]) -> None:
        self.producer, self.record = cache(producer), cache(record)
        self.expected, self.deleted_reads = cache(self._expected), cache(self._deleted_reads)
        self.jobs: set[Job] = set()
        self.due: dict[Job, str] = {}  # with the reason, in the order in which they were found
        self._changed: set[Job] = set()  # due, and may give other outputs than before
        self._consumers: dict[Job, list[Job]] = defaultdict(list)
        self._queue: deque[Job] = deque()
        self._raw: set[str] = set()

    def request(self, files: Iterable[str]) -> None:
        """Add all that is needed to bring these files up to date."""
        files = list(files)
        new = list(self.upstream(files, self.jobs))
        self._raw.update(path for job in new for path in job.raw)
        for job in new:
            self._add(job)
        for path in files:
            self._need(path)
        while self._queue:
            job = self._queue.popleft()
            for path in job.inputs:
                self._need(path)
            for consumer in self._consumers[job]:
                self._follow(consumer)

    def upstream(self, files: Iterable[str], seen: set[Job]) -> Iterator[Job]:
        """The jobs behind these files that are not yet `seen`, each after those that it depends on."""
        for job in filter(None, map(self.producer, files)):
            if job not in seen:
                seen.add(job)
                yield from self.upstream(job.inputs, seen)
                yield job

    def _deleted_reads(self, job: Job) -> list[str]:
        """A job's raw reads that are gone, or have an empty file in the place of those that it read."""
        suspects = [path for path in job.raw if _is_missing_or_empty(path) and not self.producer(path)]
        if suspects and (record := self.record(job)):
            read = set(filter(None, record.raw_fingerprints.values()))
            return [path for path in suspects if fingerprint(path) not in read]
        return [path for path in suspects if not Path(path).exists()]

    def _expected(self, path: str) -> str | None:
        """The fingerprint that a file has or, if it is the output of a job that is up to date, would have."""
        job = self.producer(path)
        if job is None:
            return fingerprint(path)
        if job.shared:
            identity = job.shared.identity()
            return hashlib.sha256(identity.encode()).hexdigest() if identity else fingerprint(path)
        record = self.record(job)
        return record.outputs.get(path) if record else None

    def _add(self, job: Job) -> None:
        producers = set(filter(None, map(self.producer, job.inputs)))
        for producer in producers:
            self._consumers[producer].append(job)
        if reason := self._outdated(job, bool(producers & self._changed)):
            self._changed.add(job)
            self._run(job, reason)
        elif producers & self.due.keys():
            self._follow(job)
        if not job.has_own_version:
            for path in job.outputs:
                if not path.startswith(WORK):
                    self._need(path)

    def _outdated(self, job: Job, follows_change: bool) -> str | None:
        if job.forced:
            return "it was forced"
        if job.shared:  # named by what it is made from, so it can be missing but not outdated
            return FOLLOWS if follows_change else None
        record = self.record(job)
        if record is None:
            return NEW
        if record.adopted and isinstance(record.settings, str):
            return record.settings
        if record.version != job.version:
            return "the step has a new version"
        if record.settings != (settings := job.settings()):
            return _difference(record.settings, settings)
        if follows_change:
            return FOLLOWS
        if record.outputs.keys() != set(job.outputs) or len(record.inputs) != len(job.inputs):
            return "it has other inputs or outputs than before"
        deleted = self.deleted_reads(job)
        for path, (before, found) in zip(job.inputs, record.inputs, strict=True):
            if not (self._is_same_file(path, before) if path in deleted else self.expected(path) == found):
                return f"the content of {path} has changed"
        return None

    def _is_same_file(self, deleted: str, before: str) -> bool:
        """Only its name can tell. It may have moved, unless the old path is still in use."""
        moved = Path(deleted).name == Path(before).name and before not in self._raw and not Path(before).exists()
        return deleted == before or moved

    def _need(self, path: str) -> None:
        job = self.producer(path)
        if job is None or job in self.due:
            return
        found = fingerprint(path)
        if found is None or (job.shared and not job.shared.exists()):
            self._run(job, f"{job.shared.files[0] if found and job.shared else path} is missing")
        elif found != self.expected(path):
            self._run(job, f"{path} is not what it should be")

    def _follow(self, job: Job) -> None:
        """A file that is only made again, from the same inputs, is no reason to align a sample again."""
        if not job.has_own_version:
            self._run(job, FOLLOWS)

    def _run(self, job: Job, reason: str) -> None:
        if job not in self.due:
            self.due[job] = reason
            self._queue.append(job)


def _difference(before: object, now: object, name: str = "a setting") -> str:
    if isinstance(before, dict) and isinstance(now, dict):
        key = next(key for key in before | now if before.get(key, ...) != now.get(key, ...))
        return _difference(before.get(key), now.get(key), key)
    return "its settings have changed" if name == "a setting" else f"`{name}` has changed from {before} to {now}"


def _is_missing_or_empty(path: str) -> bool:
    file = Path(path)
    if not file.is_file():
        return True
    with suppress(OSError, EOFError):
        return file.stat().st_size <= LARGEST_EMPTY_GZIP and not gzip.decompress(file.read_bytes())
    return False

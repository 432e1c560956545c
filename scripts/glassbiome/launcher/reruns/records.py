"""A job, and the record under results/provenance of what it was last made from."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from glassbiome.fingerprints import fingerprint
from glassbiome.reads.references.sharing import Shared

PROVENANCE = Path("results/provenance")
WORK = "results/work/"


@dataclass(eq=False)
class Job:
    """One rule, with its wildcards filled in."""

    name: str  # such as trim_reads/S1
    version: int | str  # a number that a person raises, or else a hash of the code
    settings: Callable[[], Any]  # called only if there is a record to compare them with
    inputs: list[str]
    outputs: list[str]
    logs: list[str] = field(default_factory=list)
    sample: str | None = None  # set for the per-sample steps, whose outputs are the study's stored work
    raw: list[str] = field(default_factory=list)  # the inputs that are raw reads, which users may delete
    shared: Shared | None = None  # what it makes outside the study; its one output then only names that
    forced: bool = False

    @property
    def step(self) -> str:
        return self.name.partition("/")[0]

    @property
    def has_own_version(self) -> bool:
        return isinstance(self.version, int)


@dataclass
class Record:
    """What a job's outputs were made from. Files come with their fingerprints."""

    version: int | str
    settings: Any
    inputs: list[tuple[str, str | None]]
    outputs: dict[str, str | None]
    logs: list[str]
    sample: str | None
    raw: list[str]
    adopted: bool = False  # from release 0.1.0, which kept no records

    @classmethod
    def read(cls, name: str) -> Self | None:
        """None if the job has no record, or one that a crash or a full disk cut short."""
        with suppress(FileNotFoundError, ValueError):
            return cls(**json.loads(record_path(name).read_bytes()))
        return None

    def write(self, name: str) -> None:
        path = record_path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        # The old record stays until the new one is complete, since stored reads may have no other proof.
        draft = path.with_suffix(".partial")
        draft.write_text(json.dumps(vars(self), indent=1) + "\n", encoding="utf-8")
        draft.replace(path)

    @property
    def raw_fingerprints(self) -> dict[str, str | None]:
        return {path: found for path, found in self.inputs if path in self.raw}


def record_path(name: str) -> Path:
    return Path(f"{PROVENANCE}/{name}.json")


def recorded_names(pattern: str = "**/*") -> list[str]:
    return [str(path.relative_to(PROVENANCE)).removesuffix(".json") for path in PROVENANCE.glob(f"{pattern}.json")]


@contextmanager
def recording(job: Job) -> Iterator[None]:
    """Record a job that ends well. Its inputs are read first, so that an edit made meanwhile shows in the next run."""
    inputs = [(path, fingerprint(path)) for path in job.inputs]
    yield
    outputs = {path: fingerprint(path) for path in job.outputs}
    Record(job.version, job.settings(), inputs, outputs, job.logs, job.sample, job.raw).write(job.name)

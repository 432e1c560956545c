"""Puts our plan in the place of Snakemake's own reasons to run a job. It meets Snakemake at three points:

1. As Snakemake asks a rule for a job's inputs, we answer from the plan. A job that is due is forced. For any other,
   the inputs are flagged so that neither their dates nor the jobs that make them cause a run.
2. Once the folder is locked for a real run, we keep what is about to be superseded, and remove what was dropped.
3. Around each job's script, on whichever node it runs, we write the job's record.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.ioflags import before_update
from snakemake.logging import logger

from glassbiome.fingerprints import fingerprint, save_cache_at_exit
from glassbiome.launcher.reruns.dropped import dropped_files, remove
from glassbiome.launcher.reruns.plan import FOLLOWS, NEW, Plan
from glassbiome.launcher.reruns.records import PROVENANCE, Job, Record, recording
from glassbiome.launcher.reruns.release_0_1 import OldStudy, old_run
from glassbiome.launcher.reruns.rules import Step
from glassbiome.launcher.reruns.stored import SUPERSEDED, keep, refuse_if_reads_are_needed, superseded_files
from glassbiome.launcher.startup import checked
from glassbiome.spelling import listing

UNREMARKABLE = ("results/logs/", "results/benchmarks/", "results/work/", str(PROVENANCE))
_instances: dict[int, "Reruns"] = {}


def reruns_of(workflow: Any, config: Mapping[str, Any], targets: Sequence[str]) -> "Reruns":
    """One for each workflow, since one that overrides a rule of a module reads that module twice."""
    if id(workflow) not in _instances:
        _instances[id(workflow)] = Reruns(workflow, config, targets)
    return _instances[id(workflow)]


class Reruns:
    """`targets` are the files that the whole study makes, whatever this run was asked for."""

    def __init__(self, workflow: Any, config: Mapping[str, Any], targets: Sequence[str]) -> None:
        self.workflow, self.targets = workflow, list(map(str, targets))
        self.before_first_job: Sequence[Callable[[], None]] = ()
        self.steps: dict[str, Step] = {}
        self.plan = Plan(self._producer, self._record)
        self._old = OldStudy(run, config) if workflow.is_main_process and (run := old_run()) else None
        self._expand_input: dict[str, Callable[..., Any]] = {}
        self._expanded: dict[Job, Any] = {}
        self._jobs: dict[tuple[str, frozenset[tuple[str, str]]], Job] = {}
        self._comes_from_others = cache(self._descends_from_others)
        self._requested: set[str] = set()
        self._started = self._prepared = False

    def add(self, rule: Any, version_of: Callable[[Any], int | str]) -> None:
        if rule.script:
            self.steps[rule.name] = step = Step(rule, version_of(rule))
            rule.run_func = partial(_run, step, rule.run_func)
            rule.run_func.__code__ = rule.run_func.args[1].__code__  # for `snakemake --lint`
        if self.workflow.is_main_process:
            self._expand_input[rule.name] = rule.expand_input
            rule.expand_input = partial(self._plan_and_expand, rule)

    def process(self) -> None:
        """Snakemake calls this when it has built the graph of jobs and locked the folder."""
        if self._prepared or not self._is_run:
            return
        self._prepared = True
        for prepare in self.before_first_job:
            prepare()
        has_jobs = any(self.workflow.dag.needrun_jobs())
        jobs = [*self.plan.jobs, *self.plan.upstream(self.targets, set(self.plan.jobs))]
        study = {job: self.plan.record(job) for job in jobs}
        superseded = superseded_files(self.plan, study)
        if self._old and has_jobs:
            superseded |= {
                path: SUPERSEDED / "0.1.0" / path.relative_to("results") for path in self._old.saved_models()
            }
        unrecorded = self._old.derived_files() if self._old else []
        dropped = dropped_files(study, map(str, self.workflow.configfiles), unrecorded) if has_jobs else []
        self._tell(superseded, dropped)
        if self.workflow.dryrun or self.workflow.touch:
            return
        for path, place in superseded.items():
            keep(path, place)
        if self._old and has_jobs:
            self._old.adopt(study)
        for name in dropped:
            remove(Path(name))
        for job in self.plan.jobs - self.plan.due.keys():
            _follow_renamed_reads(job, study[job])
        save_cache_at_exit()

    @property
    def _is_run(self) -> bool:
        """A real or dry run, and not one of Snakemake's listings, graphs or reports."""
        return self.workflow.executor_plugin is not None

    def _plan_and_expand(self, rule: Any, wildcards: Mapping[str, str], groupid: str | None = None) -> Any:
        if not self._started:
            self._start()
        if rule.name not in self.steps:
            return self._expand_input[rule.name](wildcards, groupid)
        job = self._job(self.steps[rule.name], wildcards)
        if job not in self.plan.jobs:
            self._request(job.outputs)
        if job not in self.plan.due:
            self._hold_back(job)
        return self._expanded[job]

    def _start(self) -> None:
        self._started, dag = True, self.workflow.dag
        dag.dag_processors.append(self)
        self._requested = set(map(str, dag.targetfiles))
        for rule in dag.targetrules:
            if rule.name in self._expand_input and not rule.has_wildcards():
                self._requested.update(map(str, rule.output or self._expand_input[rule.name]({})[0]))
        # Which of our files another workflow's rules will ask for is not known yet.
        self._request([*sorted(self._requested), *(self.targets if self._other_rules else [])])

    def _hold_back(self, job: Job) -> None:
        """Keep Snakemake from running a job that is up to date.

        `ancient` is not enough. Snakemake does not look at any job below one that runs, not even a forced one, and
        finds them only through inputs that are not ancient. So `before_update` also cuts the job off from those above.
        """
        for path in self._expanded[job][0]:
            if not self._comes_from_others(str(path)):
                ancient(path)
                is_remade = self.plan.producer(str(path)) in self.plan.due and self._requested.isdisjoint(job.outputs)
                if self._is_run and (is_remade or Path(path).exists()):
                    before_update(path)

    def _descends_from_others(self, path: str) -> bool:
        """Whether another workflow's rule makes this file or one behind it. Snakemake alone knows if that will run."""
        if job := self.plan.producer(path):
            return bool(self._other_rules) and any(map(self._comes_from_others, job.inputs))
        return any(rule.is_producer(path) for rule in self._other_rules)

    def _request(self, files: Iterable[str]) -> None:
        known = len(self.plan.due)
        self.plan.request(map(str, files))
        if len(self.plan.due) > known and self._is_run:
            with checked():
                refuse_if_reads_are_needed(self.plan, self._comes_from_others)
        for job in islice(self.plan.due, known, None):
            # Snakemake sees for itself that a job with no outputs yet must run, and says so.
            if any(Path(path).exists() for path in job.outputs):
                self.workflow.dag.forcefiles.update(job.outputs)

    def _record(self, job: Job) -> Record | None:
        return Record.read(job.name) or (self._old.record(job, self.plan) if self._old else None)

    def _producer(self, path: str) -> Job | None:
        for step in self.steps.values():
            if (wildcards := step.match(path)) is not None:
                return self._job(step, wildcards)
        return None

    def _job(self, step: Step, wildcards: Mapping[str, str]) -> Job:
        key, dag = (step.rule.name, frozenset(wildcards.items())), self.workflow.dag
        if key not in self._jobs:
            expanded = self._expand_input[step.rule.name](wildcards)
            self._jobs[key] = job = step.job(wildcards, expanded[0])
            self._expanded[job] = expanded
            job.forced = step.rule in dag.forcerules or not dag.forcefiles.isdisjoint(job.outputs)
        return self._jobs[key]

    @cached_property
    def _other_rules(self) -> list[Any]:
        return [rule for rule in self.workflow.rules if rule.name not in self._expand_input]

    def _tell(self, superseded: Mapping[Path, Path], dropped: Iterable[str]) -> None:
        """Snakemake says only that a job was forced, so the reasons come from us."""
        causes = {
            job: reason for job, reason in self.plan.due.items() if reason not in (FOLLOWS, NEW) and not job.shared
        }
        counts = Counter(job.step for job in causes)
        for job, reason in causes.items():
            if count := counts.pop(job.step, 0):
                others = f", and so do {count - 1} more jobs of this step" if count > 1 else ""
                logger.info(f"{job.name} runs again, since {reason}{others}.")
        if samples := sorted(str(job.sample) for job in self.plan.jobs if self.plan.deleted_reads(job)):
            logger.warning(f"Note: The raw reads of {listing(samples)} are gone, so their stored work is used.")
        if folders := sorted({place.parts[1] for place in superseded.values()}):
            logger.warning(
                "Note: Files that this run replaces, and that could not be made again, are kept "
                f"under {SUPERSEDED}/, in {listing(folders)}."
            )
        if results := sorted(path for path in dropped if not path.startswith(UNREMARKABLE)):
            verb = "would be" if self.workflow.dryrun else "are"
            logger.warning(f"Note: Results that the study no longer asks for {verb} removed: {listing(results)}.")


def _run(
    step: Step, script: Callable[..., None], inputs: Any, outputs: Any, params: Any, wildcards: Any, *more: Any
) -> None:
    with recording(step.job(dict(wildcards.items()), inputs)):
        script(inputs, outputs, params, wildcards, *more)


def _follow_renamed_reads(job: Job, record: Record | None) -> None:
    """Once raw reads are deleted, their names are all there is to know them by."""
    if record and record.raw != job.raw and all(map(fingerprint, job.raw)):
        inputs = [(path, found) for path, (_, found) in zip(job.inputs, record.inputs, strict=True)]
        replace(record, inputs=inputs, raw=job.raw).write(job.name)

"""The splits of each analysis, and notes on what an awkward study made us change or skip.

Partitions are drawn on the whole sheet and then cut down to the samples that a profile has, so that profiles share
their splits. No split has a subject on both sides.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from glassbiome.data import folds
from glassbiome.data.packed import PackedProfile
from glassbiome.study.roster import Roster
from glassbiome.tables.tsv import write_tsv
from glassbiome.validation.notes import coverage_notes
from glassbiome.validation.splits import CASE, CONTROL, OTHER, Split, named_rng, write_splits

log = logging.getLogger(__name__)
STAGE_TEST_SHARE = 0.3


class Planner:
    """Each public method gives one scheme's splits."""

    def __init__(self, roster: Roster, present: np.ndarray, seed: int = 0) -> None:
        self.roster, self.present, self.seed = roster, present, seed
        self.labels = np.where(roster.cases, CASE, np.where(roster.controls, CONTROL, OTHER))
        self.notes: dict[tuple[str, str], None] = {}  # (analysis, note), in order and once each
        self._internal = ~roster.shares_subject(roster.external)
        self._cohorts = {
            name: inside
            for code, name in enumerate(roster.cohort_names)
            if ((inside := (roster.cohorts == code) & self._internal) & present & roster.trainable).any()
        }

    def plan(self, analyses: Sequence[str], repeats: Mapping[str, int], permutations: int, stages: int) -> list[Split]:
        """Every split of a study. `stages` is how many ordered stages it has."""
        self._note_design()
        splits = list(self.external())
        if "cv" in analyses:
            splits += self.cv(repeats["cv"], repeats["folds"])
        if "cross" in analyses:
            splits += self.cross()
        if "lopo" in analyses:
            splits += self.lopo()
        if "stability" in analyses:
            splits += self.subsamples(repeats["subsamples"])
        if "stages" in analyses and stages:
            splits += self.stages(repeats["stages"])
        if "permutation" in analyses:
            splits += self.permutations(permutations, repeats["folds"])
        return splits

    def cv(self, repeats: int, most: int, labels: np.ndarray | None = None) -> Iterator[Split]:
        """Stratified folds within each cohort."""
        labels = self.labels if labels is None else labels
        for name, inside in self._divisible("cv").items():
            subjects, cases, controls = self.roster.subjects[inside], labels[inside] == CASE, labels[inside] == CONTROL
            count = min(most, folds.most_folds(subjects, cases, controls))
            if count < most and labels is self.labels:
                self._note("cv", f"{name} has {count} folds, not {most}: it has only {count} subjects in one class.")
            for repeat in range(repeats):
                fold_of = np.full(len(inside), -1)
                fold_of[inside] = folds.deal_folds(subjects, cases, controls, count, self._rng("cv", name, repeat))
                for fold in range(count):
                    yield from self._split(
                        "cv", name, repeat, fold, inside & (fold_of != fold), fold_of == fold, labels
                    )

    def cross(self) -> Iterator[Split]:
        """Train on one cohort, and score every other."""
        if len(np.unique(self.roster.cohorts[self.present & (self.labels != OTHER)])) < 2:
            self._note("cross", "There is one cohort, so there is no cohort-to-cohort matrix.")
            return
        for name, inside in self._cohorts.items():
            if not self._has_both(inside):
                self._note("cross", f"No model was trained on {name} alone: it lacks cases or controls.")
                continue
            others = self.roster.cohort_names[self.roster.cohorts] != name
            yield from self._split("cross", name, 0, 0, inside, others & ~self.roster.shares_subject(inside))

    def lopo(self, labels: np.ndarray | None = None) -> Iterator[Split]:
        """Leave one cohort out, with every sample that its subjects have elsewhere."""
        if len(self._cohorts) < 2:
            self._note("lopo", "There is one cohort to train on, so transfer to a left-out cohort is untested.")
            return
        for name, inside in self._cohorts.items():
            train = self._internal & ~self.roster.shares_subject(inside)
            if any(self._has_both(train & other) for other in self._cohorts.values()):
                yield from self._split("lopo", name, 0, 0, train, inside, labels)
            else:
                self._note("lopo", f"{name} was not left out: no other cohort has both cases and controls.")

    def external(self) -> Iterator[Split]:
        """Train on everything but the external cohorts, and score them."""
        yield from self._split("external", "", 0, 0, self._internal, self.roster.external)

    def subsamples(self, repeats: int) -> Iterator[Split]:
        """Train on half of a cohort, and score the other half."""
        for name, inside in self._divisible("stability").items():
            labelled = inside & self.roster.trainable
            for repeat in range(repeats):
                held = self._hold_out(labelled, 0.5, self._rng("subsample", name, repeat))
                yield from self._split("subsample", name, repeat, 0, labelled & ~held, held)

    def stages(self, repeats: int) -> Iterator[Split]:
        """Train on 70% of each cohort's cases and controls, and score everyone else."""
        for repeat in range(repeats):
            held = np.zeros(len(self.roster), bool)
            for name, inside in self._cohorts.items():
                rng = self._rng("stages", name, repeat)
                held |= self._hold_out(inside & self.roster.trainable, STAGE_TEST_SHARE, rng)
            train = self.roster.trainable & ~self.roster.shares_subject(held)
            yield from self._split("stages", "", repeat, 0, train, self._internal & ~self.roster.shares_subject(train))

    def permutations(self, count: int, most_folds: int) -> list[Split]:
        """Repeat 0 has the true labels. The splits are those of lopo, or failing that one repeat of cv."""
        quiet = Planner(self.roster, self.present, self.seed)  # its notes would repeat those of lopo and cv
        across = any(_scorable(split) for split in quiet.lopo())
        splits = []
        for repeat in range(count + 1):
            labels = self.shuffled(self._rng("permutation", "", repeat)) if repeat else self.labels
            for split in filter(_scorable, quiet.lopo(labels) if across else quiet.cv(1, most_folds, labels)):
                known = split.test_labels != OTHER
                test = {"test": split.test[known], "test_labels": split.test_labels[known]}
                splits.append(replace(split, scheme=f"permutation_{split.scheme}", repeat=repeat, **test))
        if not splits:
            self._note("permutation", "No cohort can be validated, so there is no permutation test.")
        return sorted(splits, key=lambda split: split.cohort)  # neighbours then have one shape, and train together

    def shuffled(self, rng: np.random.Generator) -> np.ndarray:
        """Labels moved between the subjects of a cohort, or between the samples of a subject who has both."""
        rows = np.flatnonzero(self.roster.trainable & self.present)
        cases = self.roster.cases[rows]
        codes, kinds = folds.subject_kinds(self.roster.subjects[rows], cases, ~cases)
        cohorts = self.roster.cohorts[rows][np.unique(codes, return_index=True)[1]]
        between = _shuffle_within(kinds, 2 * cohorts + (kinds == folds.BOTH), rng)[codes] == folds.CASE
        labels = self.labels.copy()
        labels[rows] = np.where(kinds[codes] == folds.BOTH, _shuffle_within(cases, codes, rng), between)
        return labels

    def _split(
        self,
        scheme: str,
        cohort: str,
        repeat: int,
        fold: int,
        train: np.ndarray,
        test: np.ndarray,
        labels: np.ndarray | None = None,
    ) -> Iterator[Split]:
        """The split, if the profile has samples enough for it."""
        labels = self.labels if labels is None else labels
        train, test = np.flatnonzero(train & self.present & (labels != OTHER)), np.flatnonzero(test & self.present)
        if len(test) and 0 < labels[train].sum() < len(train):
            yield Split(scheme, cohort, repeat, fold, train, labels[train], test, labels[test])
        elif len(test):
            self._note(scheme, f"Some splits of {cohort or 'the study'} had one class to train on, and were skipped.")

    def _divisible(self, analysis: str) -> dict[str, np.ndarray]:
        """The cohorts with two subjects or more in each class."""
        roster, cohorts = self.roster, {}
        for name, inside in self._cohorts.items():
            if (
                folds.most_folds(roster.subjects, *(inside & self.present & c for c in (roster.cases, roster.controls)))
                > 1
            ):
                cohorts[name] = inside
            else:
                self._note(analysis, f"{name} was skipped: it needs two subjects with each label.")
        return cohorts

    def _hold_out(self, among: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
        roster, held = self.roster, np.zeros(len(among), bool)
        held[among] = folds.hold_out(roster.subjects[among], roster.cases[among], roster.controls[among], share, rng)
        return held

    def _has_both(self, among: np.ndarray) -> bool:
        return bool(
            (among & self.present & self.roster.cases).any() and (among & self.present & self.roster.controls).any()
        )

    def _note_design(self) -> None:
        roster = self.roster
        if missing := roster.samples[~self.present].tolist():
            listed = ", ".join(missing[:5]) + (", ..." if len(missing) > 5 else "")
            self._note(
                "samples", f"{len(missing)} of the sheet's {len(roster)} samples are not in this profile: {listed}"
            )
        for name, inside in self._cohorts.items():
            if not self._has_both(inside):
                self._note(
                    "cohorts",
                    f"{name} lacks cases or controls, so its AUROC is undefined, and models that compare cases with "
                    "controls of their own cohort learn nothing from it.",
                )
        if shared := int((roster.sheet.groupby("subject")["cohort"].nunique() > 1).sum()):
            self._note("cohorts", f"{shared} subjects are in several cohorts. No split has one of them on both sides.")

    def _note(self, analysis: str, note: str) -> None:
        self.notes[analysis, note] = None

    def _rng(self, scheme: str, cohort: str, repeat: int) -> np.random.Generator:
        return named_rng(self.seed, f"{scheme}/{cohort}", repeat)


def make_splits(
    roster: Roster, profile: PackedProfile, settings: Mapping, index: str, members: str, notes: str
) -> None:
    """Plan and save a profile's splits. `settings` holds the seed and the arguments of `Planner.plan`."""
    arguments = dict(settings)
    rows = profile.rows_of(roster.samples)
    planner = Planner(roster, rows >= 0, arguments.pop("seed"))
    splits = planner.plan(**arguments)
    found = [*planner.notes, *coverage_notes(profile.table, rows, roster)]
    write_splits(splits, roster, index, members)
    write_tsv(pd.DataFrame(found, columns=["analysis", "note"]), notes)
    for analysis, note in found:
        log.info("%s: %s", analysis, note)
    log.info("%d splits", len(splits))


def _scorable(split: Split) -> bool:
    return bool((split.test_labels == CASE).any() and (split.test_labels == CONTROL).any())


def _shuffle_within(values: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    shuffled = np.empty_like(values)
    shuffled[np.argsort(groups, kind="stable")] = values[np.lexsort((rng.random(len(values)), groups))]
    return shuffled

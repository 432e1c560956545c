"""The one runner: fit a model on each split's training rows, and score its test rows."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from glassbiome.data.abundances import Abundances
from glassbiome.data.training import Training
from glassbiome.models.estimator import AbundanceClassifier
from glassbiome.study.roster import Roster
from glassbiome.validation.results import Results
from glassbiome.validation.splits import CASE, Split, describe, join_arrays

log = logging.getLogger(__name__)
_EXPLAINED = ("cv", "lopo", "subsample")  # the schemes whose relevances an analysis reads


@dataclass(frozen=True)
class Runner:
    """One model on one profile."""

    profile: str
    model: str
    estimator: AbundanceClassifier
    table: Abundances
    roster: Roster
    rows: np.ndarray  # each of the roster's samples in the table

    def run(self, blocks: Sequence[Mapping[int, Split]], fixed_terms: np.ndarray | None = None) -> Results:
        """Each block holds splits by their number, and goes to the model in one call."""
        splits = {number: split for block in blocks for number, split in block.items()}
        scores, counts, explained = [], [], []
        for block in blocks:
            trainings = [self._training(split, fixed_terms) for split in block.values()]
            for (number, split), fit in zip(block.items(), self.estimator.fit_many(self.table, trainings), strict=True):
                scores.append(fit.model.score(self.table, self.rows[split.test]))
                counts.append((number, len(fit.terms), fit.passed))
                if split.scheme in _EXPLAINED:
                    explained.append((np.full(len(fit.terms), number), fit.terms, fit.relevance, fit.direction))
            log.info("%d of %d fits done", len(scores), len(splits))

        fits = describe(list(splits.values()))
        fits[["split", "selected", "passed"]] = np.array(counts, int).reshape(-1, 3)
        held_out = {
            "split": fits["split"].to_numpy().repeat(fits["n_test"].to_numpy(int)),
            "row": join_arrays((split.test for split in splits.values()), np.int32),
            "label": join_arrays((split.test_labels for split in splits.values()), np.int8),
            "score": join_arrays(scores, np.float64),
        }
        kinds = {"split": np.int64, "term": np.int64, "relevance": np.float64, "direction": np.int8}
        relevances = {name: join_arrays((each[k] for each in explained), kinds[name]) for k, name in enumerate(kinds)}
        names = np.array(self.estimator.terms(self.table).names, object)
        relevances["feature"] = names[relevances["term"]]
        return Results(self.profile, self.model, len(names), fits, pd.DataFrame(held_out), pd.DataFrame(relevances))

    def _training(self, split: Split, fixed_terms: np.ndarray | None) -> Training:
        train, roster = split.train, self.roster
        labels = split.train_labels == CASE
        return Training(self.rows[train], labels, roster.cohorts[train], roster.subjects[train], fixed_terms)

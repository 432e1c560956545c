"""One job's share of a model's fits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from glassbiome.data.packed import PackedProfile
from glassbiome.models.estimator import AbundanceClassifier
from glassbiome.study.roster import Roster
from glassbiome.validation.optimistic import run_optimistic
from glassbiome.validation.results import load_results
from glassbiome.validation.runner import Runner
from glassbiome.validation.splits import Split, read_splits


def run_job(estimator: AbundanceClassifier, job: Mapping[str, Any], files: Mapping[str, Any], output: str) -> None:
    """`job` has the profile, model, part, parts and brief; `files` has the rule's inputs.

    The part "olopo" is the paper's optimistic analyses, which start from the `earlier` parts.
    """
    roster, profile = Roster.read(files["samples"]), PackedProfile(files["proportions"], files["about"])
    splits, blocks = read_splits(files["index"], files["members"], roster)
    runner = Runner(job["profile"], job["model"], estimator, profile.table, roster, profile.rows_of(roster.samples))
    if job["part"] == "olopo":
        results = run_optimistic(runner, splits, load_results(files["earlier"])[0])
    else:
        results = runner.run(share(splits, blocks, int(job["part"]), job["parts"], job["brief"]))
    results.save(output)


def share(splits: Sequence[Split], blocks: np.ndarray, part: int, parts: int, brief: bool) -> list[dict[int, Split]]:
    """The blocks that fall to one of `parts` jobs. `brief` keeps only what a baseline runs by default."""
    chosen: dict[int, dict[int, Split]] = defaultdict(dict)
    for number, (split, block) in enumerate(zip(splits, blocks, strict=True)):
        essential = split.scheme in ("cross", "lopo", "external") or (split.scheme == "cv" and split.repeat == 0)
        if block % parts == part and (essential or not brief):
            chosen[block][number] = split
    return list(chosen.values())

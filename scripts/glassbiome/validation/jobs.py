"""One job's share of a model's fits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from glassbiome.data.packed import read_inputs
from glassbiome.data.roster import Roster
from glassbiome.models.estimator import Learner
from glassbiome.validation.held_out import load_held_out
from glassbiome.validation.optimistic import run_optimistic
from glassbiome.validation.runner import Runner
from glassbiome.validation.splits import Split, read_splits


def run_job(learner: Learner, job: Mapping[str, Any], files: Mapping[str, Any], output: str) -> None:
    """`job` has the profile, model, part, parts and essentials_only; `files` has the rule's inputs.

    The part "olopo" is the paper's optimistic analyses, which start from the `earlier` parts.
    """
    roster, inputs = Roster.read(files["roster"]), read_inputs(files)
    splits, batches = read_splits(files["index"], files["members"], roster)
    data = roster.dataset(inputs)
    runner = Runner(job["profile"], job["model"], data, learner.fit_models, learner.term_names(inputs))
    if job["part"] == "olopo":
        results = run_optimistic(runner, splits, load_held_out(files["earlier"])[0])
    else:
        results = runner.run(share(splits, batches, int(job["part"]), job["parts"], job["essentials_only"]))
    results.save(output)


def share(
    splits: Sequence[Split], batches: np.ndarray, part: int, parts: int, essentials_only: bool
) -> list[dict[int, Split]]:
    """The batches that fall to one of `parts` jobs. The essentials are what a baseline runs by default."""
    chosen: dict[int, dict[int, Split]] = defaultdict(dict)
    for number, (split, batch) in enumerate(zip(splits, batches, strict=True)):
        essential = split.scheme in ("cross", "lopo", "external") or (split.scheme == "cv" and split.repeat == 0)
        if batch % parts == part and (essential or not essentials_only):
            chosen[batch][number] = split
    return list(chosen.values())

"""The paper's oLOPO and its fixed-signature permutation test. Both leak, and run only on request.

Their features were chosen by fits that saw the cohort on which they are then scored.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd

from glassbiome.validation.held_out import HeldOut, mean_metrics
from glassbiome.validation.runner import Runner
from glassbiome.validation.splits import Split

log = logging.getLogger(__name__)


def run_optimistic(runner: Runner, splits: Sequence[Split], honest: HeldOut) -> HeldOut:
    """Rerun lopo on the features that at least v of its fits selected, and keep the v that scores best."""
    lopo = honest.only("lopo")
    votes = lopo.relevances["term"].value_counts()
    numbers = count(len(splits))

    def rerun(scheme: str, renamed: str, least: int) -> HeldOut:
        batch = {next(numbers): replace(split, scheme=renamed) for split in splits if split.scheme == scheme}
        return runner.run([batch], np.sort(votes.index[votes >= least].to_numpy()))

    tries = [rerun("lopo", "olopo", least) for least in range(1, max(len(lopo.fits), 1) + 1)]
    winner = int(np.argmax([mean_metrics(tried, runner.data).sum() for tried in tries]))
    log.info("oLOPO is best on the features that %d or more fits selected", winner + 1)
    best = tries[winner]
    shuffled = rerun("permutation_lopo", "permutation_olopo", 1)
    return replace(best, fits=pd.concat([best.fits, shuffled.fits]), scores=pd.concat([best.scores, shuffled.scores]))

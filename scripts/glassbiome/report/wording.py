"""How numbers, models, schemes and features are written for readers."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from glassbiome.tables.lineages import CLADE, RANKS, split_lineage

UNDEFINED = "undefined"
MINUS = "\N{MINUS SIGN}"
MODELS = {
    "ebm": "EBM",
    "ebm_panel": "EBM panel",
    "ebm_paper": "EBM as published",
    "deepcoda": "DeepCoDA",
    "deepcoda_linear": "linear DeepCoDA",
    "deepcoda_paper": "DeepCoDA as published",
    "forest": "random forest",
    "lasso": "lasso",
}
SCHEMES = {
    "external": "External test",
    "lopo": "Cohort left out",
    "cross": "Cohort to cohort",
    "cv": "Within cohort",
    "olopo": "oLOPO (optimistic)",
}
STABILITY_BANDS = (0.4, 0.7)  # below the first is poor, and above the second good
_FACTORS = {"depth": "read depth", "host_fraction": "host fraction", "all together": "all factors together"}
_RANK_OF = {letter: rank for rank, letter in RANKS.items()} | {"d": "domain"}


class FeatureName(NamedTuple):
    """A taxon's own name and rank, or any other feature's ID; and the user's description of either."""

    name: str
    rank: str
    description: str

    def __str__(self) -> str:
        """One line, in which a species needs no rank."""
        rank = f"({self.rank})" if self.rank not in ("", "species") else ""
        return " ".join(filter(None, [self.name, rank, self.description]))


def feature_name(feature: str, description: str = "") -> FeatureName:
    steps = split_lineage(feature)
    if not steps or not CLADE.match(steps[-1]):
        return FeatureName(feature, "", description)
    rank = _RANK_OF[steps[-1][0]]
    *parents, name = (step[3:].replace("_", " ") for step in steps)
    # A bare epithet such as "coli", or a strain's number, means nothing without its parent.
    bare = name[:1].islower() and " " not in name if rank == "species" else rank == "strain"
    if parents and bare and not name.startswith(parents[-1]):
        name = f"{feature_name('|'.join(steps[:-1])).name} {name}"
    return FeatureName(name, rank, description)


def factor_name(factor: str) -> str:
    return _FACTORS.get(factor, factor)


def defined(value: Any) -> bool:
    return value is not None and not math.isnan(value)


def number(value: Any, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", MINUS) if defined(value) else UNDEFINED


def amount(value: float) -> str:
    """An abundance, to two significant digits."""
    rounded = float(f"{value:.2g}")
    return f"{rounded:g}" if 1e-3 <= rounded < 1e6 else f"{value:.1e}".replace("e-0", "e-").replace("e+0", "e")


def step_range(step: Mapping[str, Any]) -> str:
    """The abundances of one row of shapes.tsv."""
    if step["high_share"] == 0:
        return "absent"
    if step["low_share"] == 0:
        return f"below {amount(step['high'])}" if step["high_share"] < 1 else "present"
    return f"{amount(step['low'])} " + (f"to {amount(step['high'])}" if step["high_share"] < 1 else "or more")


def percent(share: Any, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if defined(share) else UNDEFINED


def p_value(value: Any) -> str:
    """Two significant digits, or three where two would round to the usual limit."""
    if not defined(value):
        return UNDEFINED
    text = f"{value:.2g}"
    return "< 1e-300" if value < 1e-300 else f"{value:.3g}" if text == "0.05" else text


def interval(row: Mapping[str, Any], column: str = "auroc", digits: int = 2) -> str:
    low, high = (row.get(f"{'ci' if column == 'auroc' else column}_{end}") for end in ("low", "high"))
    return f"{number(low, digits)} to {number(high, digits)}" if defined(low) else f"interval {UNDEFINED}"


def estimate(row: Mapping[str, Any], column: str = "auroc", digits: int = 2) -> str:
    """Such as "0.78 (0.75 to 0.82)"."""
    value = row.get(column)
    return f"{number(value, digits)} ({interval(row, column, digits)})" if defined(value) else UNDEFINED


def count(how_many: float, noun: str) -> str:
    return f"{how_many:,.0f} {noun}{'' if how_many == 1 else 's'}"


def listed(items: Iterable[str], most: int = 4) -> str:
    """Such as "a, b, c and 5 more"."""
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def stability_band(value: float) -> str:
    return "poor" if value < STABILITY_BANDS[0] else "good" if value > STABILITY_BANDS[1] else "fair"

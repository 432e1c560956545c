"""Taxa named by lineage (`k__Bacteria|...|s__Escherichia_coli`), and the choice of one rank among them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

LETTERS = "kpcofgst"
RANKS = dict(zip(["kingdom", "phylum", "class", "order", "family", "genus", "species", "strain"], LETTERS, strict=True))
CLADE = re.compile(r"[dkpcofgst]__")
SEPARATOR = re.compile(r"\s*[|;]\s*|\.(?=[kpcofgst]__)")  # R turns the bars in column names into points

Lineage = tuple[str, ...]


def clade(letter: str, name: str) -> str:
    """One step of a lineage, spelled as MetaPhlAn spells it."""
    return f"{letter}__" + re.sub(r"[\s|;]+", "_", name.strip())


@lru_cache(maxsize=1 << 16)
def split_lineage(name: str) -> Lineage:
    """The steps of a lineage, or none if the name is not one. A step without a name is named after its parent."""
    if not CLADE.match(name):
        return ()
    steps: list[str] = []
    for step in SEPARATOR.split(name.rstrip(";")):
        if steps and (step == "__" or CLADE.fullmatch(step)):
            below = LETTERS[min(LETTERS.find(_letter(steps[-1])) + 1, len(LETTERS) - 1)]
            step = _unclassified(below if step == "__" else step[0], steps[-1])
        steps.append(step)
    return tuple(steps)


def otu_lineage(otu: str, taxonomy: str) -> str:
    """An OTU as a strain under its taxonomy, which is filled in down to the species."""
    names = [name for name in SEPARATOR.split(taxonomy.strip()) if name.strip("_") and name != "Root"]
    steps = [name if CLADE.match(name) else clade(letter, name) for letter, name in zip("kpcofgs", names, strict=False)]
    steps = list(split_lineage("|".join(steps or ["k__Unassigned"])))
    for letter in LETTERS[LETTERS.find(_letter(steps[-1])) + 1 : -1]:
        steps.append(_unclassified(letter, steps[-1]))
    return "|".join([*steps, clade("t", otu)])


def usual_rank(names: Iterable[str]) -> str:
    """The rank at which most of these lineages end; "species" if there are none."""
    ends = Counter(_letter(steps[-1]) for steps in map(split_lineage, names) if len(steps) > 1)
    return max(RANKS, key=lambda rank: (ends[RANKS[rank]], rank == "species"))


def has_rank(names: Iterable[str], rank: str) -> bool:
    return any(_letter(step) == RANKS[rank] for name in names for step in split_lineage(name))


def names_at_rank(names: Sequence[str], rank: str) -> list[str | None]:
    """The feature that each row counts towards at this rank; None where it would count a clade twice.

    Rows below the rank are summed, unless their sum has a row of its own. Rows above it are dropped from a table
    that lists clades within clades, and are kept in one that does not.
    """
    lineages = [split_lineage(name) for name in names]
    listed = set(filter(None, lineages))
    nested = any(parent in listed for steps in listed for parent in _parents(steps))

    def feature(name: str, steps: Lineage) -> str | None:
        if not steps:
            return name
        depth = next((at for at, step in enumerate(steps, 1) if _letter(step) == RANKS[rank]), 0)
        if not depth:
            return None if nested else "|".join(steps)
        counted = any(steps[:end] in listed for end in range(depth, len(steps)))
        return None if counted else "|".join(steps[:depth])

    return [feature(name, steps) for name, steps in zip(names, lineages, strict=True)]


def _parents(steps: Lineage) -> list[Lineage]:
    if len(steps) == 1 and steps[0].startswith("s__"):
        return [("g__" + re.split("[_ ]", steps[0][3:])[0],)]  # names cut from their lineages
    return [steps[:end] for end in range(1, len(steps))]


def _letter(step: str) -> str:
    return step[0].replace("d", "k") if step[1:3] == "__" else "?"


def _unclassified(letter: str, parent: str) -> str:
    return f"{letter}__{parent[3:].removesuffix('_unclassified')}_unclassified"

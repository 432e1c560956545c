"""Taxa that a new table names differently from the training table, as after an update of the taxonomy."""

import re
from collections import defaultdict
from collections.abc import Iterable

from glassbiome.tables.lineages import RANKS, split_lineage

# A name such as "coli", "uncultured" or "UCG-005" is reused under many parents.
_STANDS_ALONE = re.compile(r"(?!Incertae|Unknown|Unclassified|Uncultured|Subgroup)\[?[A-Z][a-z]{2}")
_RANK_IN_BRACKETS = re.compile(rf" \(({'|'.join(RANKS)})\)$")


def own_name(feature: str) -> str:
    """A taxon's name without its higher ranks, in one spelling, such as "escherichia coli"."""
    *parents, name = [step[3:] for step in split_lineage(feature)] or [_RANK_IN_BRACKETS.sub("", feature)]
    if parents and not _STANDS_ALONE.match(name) and not name.startswith(parents[-1]):
        name = f"{parents[-1]} {name}"
    words = name.replace("_", " ").casefold().split()
    # Brackets say that a species awaits another genus. Around a genus, they tell it from the true one of that name.
    return " ".join(word.strip("[]") for word in words) if len(words) > 1 else "".join(words)


def match_renamed(unknown: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """For each `unknown` taxon that has the own name of exactly one `known` lineage, that lineage.

    Each name is matched by itself, so a sample's score does not depend on the other samples of its table.
    """
    if not (unknown := list(unknown)):
        return {}
    lineages = defaultdict(list)
    for feature in filter(split_lineage, known):
        lineages[own_name(feature)].append(feature)
    found = {name: lineages.get(own_name(name), []) for name in unknown} if lineages else {}
    return {name: matches[0] for name, matches in found.items() if len(matches) == 1}


def likely_renamed(unknown: Iterable[str], lacking: Iterable[str]) -> dict[str, str]:
    """For each `lacking` species, an `unknown` one with the same epithet, as Phocaeicola and Bacteroides vulgatus.

    Different species share epithets too, so such a pair is only reported, and never matched.
    """
    stems = {stem: name for name in unknown if (stem := _epithet_stem(name))}
    return {name: stems[stem] for name in lacking if (stem := _epithet_stem(name)) in stems}


def _epithet_stem(feature: str) -> str:
    """Without the ending, which follows the gender of the genus."""
    words = own_name(feature).split() if split_lineage(feature) else []
    named = len(words) == 2 and words[1].isalpha() and words[1] not in ("sp", "bacterium", "unclassified")
    return re.sub(r"(us|um|a|is|e)$", "", words[1]) if named else ""

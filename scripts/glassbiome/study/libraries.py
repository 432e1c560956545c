"""Which runs of an archive's table are short shotgun reads of a community's DNA, and may be pooled."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from glassbiome.notes import note
from glassbiome.spelling import fold

# The titles that ENA, the Run Selector and RunInfo give each field of `Library`, the best first.
TITLES = (
    ("library_strategy", "assay_type"),
    ("library_source",),
    ("library_selection",),
    ("instrument_platform", "platform", "instrument_model", "instrument", "model"),
)
# What can be profiled, the best first. Submitters often file a metagenome as GENOMIC or OTHER.
STRATEGIES = ("wgs", "wga", "other", "")
SOURCES = ("metagenomic", "genomic", "other", "")
PLATFORMS = (re.compile(r"illumina|hiseq|miseq|nextseq|novaseq"), re.compile(r"bgiseq|dnbseq|mgiseq"), re.compile("^$"))
FROM_RNA = re.compile(r"cdna|rtpcr|polya|oligodt|rrna")


class Library(NamedTuple):
    """How a run was made. A field that the table lacks is empty."""

    strategy: str
    source: str
    selection: str
    platform: str

    def __str__(self) -> str:
        return ", ".join(filter(None, self))

    def preference(self) -> tuple[int, ...] | None:
        """Lower is better, and libraries of one preference are alike. None means that it cannot be profiled."""
        strategy, source, selection, platform = map(fold, self)
        platforms = [at for at, form in enumerate(PLATFORMS) if form.search(platform)]
        is_amplicon = strategy != "wgs" and selection == "pcr"
        if (
            strategy not in STRATEGIES
            or source not in SOURCES
            or not platforms
            or is_amplicon
            or FROM_RNA.search(selection)
        ):
            return None
        return SOURCES.index(source), STRATEGIES.index(strategy), platforms[0], selection == "mda"


def usable_runs(samples: Mapping[str, Sequence[Library]], metagenomes: set[str]) -> dict[str, list[int]]:
    """For each sample that has any, the positions of its runs of the best kind.

    Beside runs that are filed as METAGENOMIC, others are taken for isolates, unless they are of the `metagenomes`.
    """
    libraries = [library for runs in samples.values() for library in runs]
    is_filed_well = any(library.preference() and fold(library.source) == SOURCES[0] for library in libraries)
    usable = {}
    unusable, unlike = Counter[Library](), Counter[Library]()
    for name, runs in samples.items():
        isolates = ("genomic",) if is_filed_well and name not in metagenomes else ()
        preferences = [None if fold(run.source) in isolates else run.preference() for run in runs]
        best = min(filter(None, preferences), default=None)
        if best:
            usable[name] = [at for at, preference in enumerate(preferences) if preference == best]
        for run, preference in zip(runs, preferences, strict=True):
            if not preference or preference != best:
                (unlike if preference else unusable)[run] += 1
    for counts, why in ((unusable, "not short shotgun reads of a metagenome"), (unlike, "unlike its sample's others")):
        for library, count in counts.items():
            note(f"Left out {count} run{'s' * (count > 1)} ({library}): such a run is {why}.")
    if unknown := [
        field for field in ("strategy", "source", "platform") if not any(getattr(each, field) for each in libraries)
    ]:
        note(
            f"The table gives no library {' or '.join(unknown)}, so it cannot tell shotgun DNA from amplicons, RNA or "
            "long reads. Check each sample's runs, or download the table again with those columns."
        )
    return usable

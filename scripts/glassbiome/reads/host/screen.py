"""Which fragments BWA must judge. The seed index clears those that have nothing in common with the host."""

import numpy as np

from glassbiome.reads.kernels.bits import Bytes
from glassbiome.reads.kernels.loading import kernel
from glassbiome.reads.seeds.index import SeedIndex
from glassbiome.reads.seeds.search import Workspace, align, find_diagonals
from glassbiome.reads.sequences.batches import Fragments
from glassbiome.reads.sequences.packing import Strands, pack_strands
from glassbiome.reads.trimming.adapters import find_insert

CLEARED, SUSPECT, SHORT = range(3)
# A few differences can spoil every seed of a short fragment: one with no read this long, and fewer distinct bases.
LONG_READ, LONG_PAIR = 90, 120
# Far less than a match: 45 bases at 90% score 33. One microbial pair in a thousand reaches it by chance in 3 Gb.
MISMATCH, MIN_SCORE = 2, 26
MOST_COPIES = 64  # a seed with more is from a repeat of the host, which is left to BWA


def classify(fragments: Fragments, index: SeedIndex | None) -> Bytes:
    """Each fragment's class. A SHORT one is never cleared, and without an index none is."""
    strands, classes = pack_strands(fragments.reads.text), np.full(fragments.total(), SUSPECT, np.uint8)
    _find_short(fragments, strands, classes)
    if index is not None:
        _clear(index, fragments, strands, Workspace.for_reads(fragments.reads), classes)
    return classes


@kernel
def _find_short(fragments: Fragments, strands: Strands, classes: Bytes) -> int:
    starts, lengths = fragments.reads.starts, fragments.reads.lengths
    for fragment in range(len(classes)):
        first, last = fragments.firsts[fragment], fragments.firsts[fragment + 1] - 1
        if max(lengths[first], lengths[last]) < LONG_READ and (
            first == last
            or lengths[first] + lengths[last] < LONG_PAIR
            or find_insert(strands, starts[first], lengths[first], starts[last], lengths[last], LONG_PAIR - 1) > 0
        ):
            classes[fragment] = SHORT
    return 0


@kernel
def _clear(index: SeedIndex, fragments: Fragments, strands: Strands, work: Workspace, classes: Bytes) -> int:
    for fragment in range(len(classes)):
        cleared = classes[fragment] == SUSPECT
        for read in range(fragments.firsts[fragment], fragments.firsts[fragment + 1]):
            start, length = fragments.reads.starts[read], fragments.reads.lengths[read]
            cleared = cleared and not _resembles_host(index, strands, start, length, work)
        if cleared:
            classes[fragment] = CLEARED
    return 0


def _resembles_host(index: SeedIndex, strands: Strands, start: int, length: int, work: Workspace) -> bool:
    found, resembles = find_diagonals(index, strands, start, length, index.window, MOST_COPIES, work)
    for diagonal in work.diagonals[:found]:
        if not resembles:
            resembles = align(index, strands, start, length, diagonal, 0, index.starts[-1], MISMATCH, 0)[0] >= MIN_SCORE
    return resembles

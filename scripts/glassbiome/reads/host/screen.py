"""Which fragments BWA must judge. The seed index clears those that have nothing in common with the host."""

import numpy as np

from glassbiome.reads.kernels.bits import Bytes
from glassbiome.reads.kernels.loading import kernel
from glassbiome.reads.seeds.index import SeedIndex
from glassbiome.reads.seeds.search import MatchRule, Workspace, align, find_diagonals, passes
from glassbiome.reads.sequences.batches import Fragments
from glassbiome.reads.sequences.packing import Strands, pack_strands
from glassbiome.reads.trimming.adapters import find_insert

# BWA judges the suspects, and looks more closely at the short ones. Even so, its seeds miss some short reads that the
# screen has aligned in full, and more of them the larger the host. Those are MATCHED, and need no second opinion.
CLEARED, SUSPECT, SHORT, MATCHED = range(4)
# A few differences can spoil every seed of a short fragment: one with no read this long, and fewer distinct bases.
# So its seeds may have one mismatch.
LONG_READ, LONG_PAIR = 90, 120
AMPLE_READ = 130  # which has seeds to spare, so that its window can be twice the index's
# Far less than a match: 45 bases at 90% score 33. One microbial pair in a thousand reaches it by chance in 3 Gb.
MISMATCH, MIN_SCORE = 2, 26
# A short read needs less, either on one diagonal or on two that an indel of up to two bases joins.
SHORT_MIN_SCORE, JOINED_MIN_SCORE, LONGEST_INDEL = 22, 28, 2
MOST_COPIES = 64  # a seed with more is from a repeat of the host, which is left to BWA


def classify(fragments: Fragments, index: SeedIndex | None, rule: MatchRule) -> Bytes:
    """Each fragment's class. Without an index, none is cleared."""
    strands, classes = pack_strands(fragments.reads.text), np.full(fragments.total(), SUSPECT, np.uint8)
    _find_short(fragments, strands, classes)
    if index is not None:
        _screen(index, fragments, strands, rule, Workspace.for_reads(fragments.reads), classes)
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
def _screen(
    index: SeedIndex, fragments: Fragments, strands: Strands, rule: MatchRule, work: Workspace, classes: Bytes
) -> int:
    for fragment in range(len(classes)):
        verdict = CLEARED
        for read in range(fragments.firsts[fragment], fragments.firsts[fragment + 1]):
            start, length = fragments.reads.starts[read], fragments.reads.lengths[read]
            if classes[fragment] == SHORT and verdict != MATCHED:
                verdict = max(verdict, _screen_short(index, strands, start, length, rule, work))
            elif verdict == CLEARED:
                verdict = _screen_long(index, strands, start, length, work)
        classes[fragment] = verdict
    return 0


def _screen_long(index: SeedIndex, strands: Strands, start: int, length: int, work: Workspace) -> int:
    window = 2 * index.window if length >= AMPLE_READ else index.window
    found, crowded = find_diagonals(index, strands, start, length, window, MOST_COPIES, work)
    for diagonal in work.diagonals[:found]:
        if _align(index, strands, start, length, diagonal)[0] >= MIN_SCORE:
            return SUSPECT
    return SUSPECT if crowded else CLEARED


def _screen_short(index: SeedIndex, strands: Strands, start: int, length: int, rule: MatchRule, work: Workspace) -> int:
    """The read is also looked up in variants, which together have every single change within every window."""
    span, verdict = index.k + index.window - 1, CLEARED
    for variant in range(-1, 3 * span):
        first, change = start + variant // 3, variant % 3 + 1 if variant >= 0 else 0
        _toggle(strands.bases, first, start + length, span, change)
        found, crowded = find_diagonals(index, strands, start, length, index.window, MOST_COPIES, work)
        _toggle(strands.bases, first, start + length, span, change)
        if crowded and not change:
            verdict = SHORT
        for diagonal in work.diagonals[:found]:
            score, size, mismatches = _align(index, strands, start, length, diagonal)
            if passes(rule, size, mismatches):
                return MATCHED
            if score >= SHORT_MIN_SCORE or score + _beside(index, strands, start, length, diagonal) >= JOINED_MIN_SCORE:
                verdict = SHORT
    return verdict


def _align(index: SeedIndex, strands: Strands, start: int, length: int, diagonal: int) -> tuple[int, int, int]:
    return align(index, strands, start, length, diagonal, 0, index.starts[-1], MISMATCH, 0)


def _beside(index: SeedIndex, strands: Strands, start: int, length: int, diagonal: int) -> int:
    """The best score on the diagonals that an indel leads to."""
    best = 0
    for shift in range(-LONGEST_INDEL, LONGEST_INDEL + 1):
        if shift:
            best = max(best, _align(index, strands, start, length, diagonal + 2 * shift)[0])
    return best


def _toggle(packed: Bytes, position: int, end: int, step: int, change: int) -> None:
    """Change every `step`-th base, in a way that a second call undoes."""
    while change and position < end:
        packed[position >> 2] ^= change << (2 * (position & 3))
        position += step

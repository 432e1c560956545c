"""From a read's minimizers to the diagonals of the reference on which it may lie."""

from typing import NamedTuple

import numpy as np

from glassbiome.reads.kernels.bits import Integers, load_word, prefetch
from glassbiome.reads.seeds.index import BLOCK_BITS, POSITION_BITS, SeedIndex
from glassbiome.reads.seeds.minimizers import ORDER, address, find_minimizers
from glassbiome.reads.seeds.sizing import ENTRY_BYTES
from glassbiome.reads.sequences.batches import Reads
from glassbiome.reads.sequences.packing import Strands, best_stretch, opposite

MOST_DIAGONALS = 1 << 16  # for one read
RECENT_BITS = 10
POSITION_MASK = (1 << POSITION_BITS) - 1
ENTRY_MASK = (1 << (8 * ENTRY_BYTES)) - 1
PER_MILLION = 10_000  # in one percent


class MatchRule(NamedTuple):
    min_size: int
    min_identity: int  # per million

    @classmethod
    def of(cls, min_size: int, percent: float) -> "MatchRule":
        return cls(min_size, round(percent * PER_MILLION))


class Workspace(NamedTuple):
    """The arrays in which one batch of reads is looked up."""

    kmers: Integers
    offsets: Integers
    diagonals: Integers
    recent: Integers  # a hash table of diagonals, since most seeds of a read give the same few

    @classmethod
    def for_reads(cls, reads: Reads) -> "Workspace":
        kmers, offsets = np.empty((2, reads.lengths.max(initial=0)), np.int64)
        return cls(kmers, offsets, np.empty(MOST_DIAGONALS, np.int64), np.zeros(1 << RECENT_BITS, np.int64))


def find_diagonals(
    index: SeedIndex, strands: Strands, start: int, size: int, window: int, most_copies: int, work: Workspace
) -> tuple[int, bool]:
    """Fill `work.diagonals`. Return their number, and whether any was left out since a seed has over `most_copies`.

    A diagonal is twice the reference position of the read's first base, plus 1 if that is of its reverse complement.
    """
    kmers, buckets, entries = work.kmers, index.buckets, index.entries
    offsets = work.offsets[: find_minimizers(strands.bases, start, size, index.k, window, kmers, work.offsets)]
    # All of a read's buckets are asked for before any is used, so that the waits for memory overlap.
    for offset in offsets:
        prefetch(buckets, address(kmers[offset], index.bucket_bits)[0])
    for offset in offsets:
        bucket = address(kmers[offset], index.bucket_bits)[0]
        prefetch(entries, ENTRY_BYTES * buckets[bucket])
        prefetch(entries, ENTRY_BYTES * buckets[bucket + 1])

    count, crowded = 0, False
    for offset in offsets:
        bucket, fingerprint = address(kmers[offset], index.bucket_bits)
        copies = 0
        for number in range(buckets[bucket], buckets[bucket + 1]):
            entry = load_word(entries, ENTRY_BYTES * number) & ENTRY_MASK
            if entry >> (POSITION_BITS + 1) != fingerprint:
                continue
            copies += 1
            if copies > most_copies or count == MOST_DIAGONALS:
                crowded = True
                break
            flipped = (entry ^ kmers[offset]) & 1
            position = ((entry >> 1) & POSITION_MASK) - (size - index.k - offset if flipped else offset)
            key = (start << (POSITION_BITS + 2)) + 2 * position + flipped
            slot = ((key * ORDER) >> (64 - RECENT_BITS)) & ((1 << RECENT_BITS) - 1)
            if work.recent[slot] != key:
                work.recent[slot], work.diagonals[count] = key, 2 * position + flipped
                count += 1
                prefetch(index.bases, position >> 2)
                prefetch(index.bases, (position + size) >> 2)
                prefetch(index.block_sequences, position >> BLOCK_BITS)
    return count, crowded


def align(
    index: SeedIndex,
    strands: Strands,
    start: int,
    size: int,
    diagonal: int,
    low: int,
    high: int,
    penalty: int,
    bonus: int,
) -> tuple[int, int, int]:
    """A read's `best_stretch` on a diagonal, from position `low` to `high`. A read's end earns `bonus`."""
    position = diagonal >> 1
    before, after = max(low - position, 0), max(position + size - high, 0)
    first = (opposite(strands, start, size) if diagonal & 1 else start) + before
    left, right = bonus * (before == 0), bonus * (after == 0)
    return best_stretch(strands, first, index.bases, position + before, size - before - after, penalty, left, right)


def passes(rule: MatchRule, size: int, mismatches: int) -> bool:
    return size >= rule.min_size and 100 * PER_MILLION * (size - mismatches) >= rule.min_identity * size


def sequence_at(index: SeedIndex, position: int) -> int:
    sequence = np.int64(index.block_sequences[position >> BLOCK_BITS])
    while index.starts[sequence + 1] <= position:
        sequence += 1
    return sequence  # type: ignore[return-value]

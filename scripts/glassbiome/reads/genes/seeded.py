"""The genes that each fragment matches, by the seed index."""

import numpy as np

from glassbiome.reads.genes.hits import GeneHits
from glassbiome.reads.kernels.bits import Integers
from glassbiome.reads.kernels.loading import kernel
from glassbiome.reads.seeds.index import SeedIndex
from glassbiome.reads.seeds.search import MatchRule, Workspace, align, find_diagonals, passes, sequence_at
from glassbiome.reads.sequences.batches import Fragments
from glassbiome.reads.sequences.packing import Strands, pack_strands

# BWA-MEM's scores: a mismatch costs 4, and an alignment runs on to the read's end if that costs no more than 4.
MISMATCH, END_BONUS = 4, 4
# A long read has seeds to spare. Of a short one, every k-mer is looked up.
LONG_READ, LONG_READ_WINDOW = 80, 12
MOST_COPIES = 5000  # ten times as many as BWA follows


def match_genes(index: SeedIndex, fragments: Fragments, rule: MatchRule, catalog: int) -> GeneHits:
    """Every gene that either mate of a fragment matches."""
    strands = pack_strands(fragments.reads.text)
    pairs, count = np.empty(0, np.int64), 4 * len(fragments.reads.starts) + 1
    while count > len(pairs):
        pairs = np.empty(2 * count, np.int64)
        count = _match(index, fragments, strands, rule, Workspace.for_reads(fragments.reads), pairs)
    pairs = np.sort(pairs[:count])
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    offsets = np.append(np.flatnonzero(np.diff(pairs >> 32, prepend=-1)), len(pairs))
    return GeneHits(pairs.astype(np.int32), offsets, np.ones(len(offsets) - 1, np.int64), catalog)


@kernel
def _match(
    index: SeedIndex, fragments: Fragments, strands: Strands, rule: MatchRule, work: Workspace, pairs: Integers
) -> int:
    """Write each match to `pairs` as fragment x 2^32 + gene. Return their number, even if they do not all fit."""
    reads, starts, count = fragments.reads, index.starts, 0
    for fragment in range(len(fragments.firsts) - 1):
        for read in range(fragments.firsts[fragment], fragments.firsts[fragment + 1]):
            start, length = reads.starts[read], reads.lengths[read]
            window = LONG_READ_WINDOW if length >= LONG_READ else 1
            found, _ = find_diagonals(index, strands, start, length, window, MOST_COPIES, work)
            for diagonal in work.diagonals[:found]:
                low, high = max(diagonal >> 1, 0), min((diagonal >> 1) + length, starts[-1])
                gene = sequence_at(index, low) if high - low >= rule.min_size else len(starts) - 1
                while starts[gene] <= high - rule.min_size:
                    low, end = starts[gene], starts[gene + 1]
                    _, size, mismatches = align(index, strands, start, length, diagonal, low, end, MISMATCH, END_BONUS)
                    if passes(rule, size, mismatches):
                        if count < len(pairs):
                            pairs[count] = fragment << 32 | gene
                        count += 1
                    gene += 1
    return count

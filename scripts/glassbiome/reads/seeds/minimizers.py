"""Minimizers: of each window of consecutive k-mers, the one with the lowest hash. Both strands choose the same ones."""

from glassbiome.reads.kernels.bits import Bytes, Integers
from glassbiome.reads.sequences.packing import WORD_BASES, bases_at

OFFSET_BITS = 20
OFFSET_MASK = (1 << OFFSET_BITS) - 1
# Arbitrary odd multipliers. One orders the k-mers, and the other spreads the chosen ones over the buckets.
ORDER, SPREAD = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D
FINGERPRINT_BITS = 11


def find_minimizers(packed: Bytes, start: int, size: int, k: int, window: int, kmers: Integers, found: Integers) -> int:
    """Write the offsets of the minimizers of `size` bases to `found`, and return how many there are.

    `kmers[offset]` becomes twice the smaller of that k-mer and its reverse complement, plus 1 if it is the latter.
    """
    count = size - k + 1
    if count <= 0:
        return 0
    forward = reverse = 0
    word = bases_at(packed, start)
    for _ in range(k - 1):
        forward, reverse = _roll(forward, reverse, word & 3, k)
        word >>= 2
    for done in range(0, count, WORD_BASES):
        word = bases_at(packed, start + k - 1 + done)
        block = kmers[done : min(done + WORD_BASES, count)]
        for i in range(len(block)):
            forward, reverse = _roll(forward, reverse, word & 3, k)
            block[i] = min(2 * forward, 2 * reverse + 1)
            word >>= 2
    for i in range(count):
        found[i] = (((kmers[i] >> 1) + 1) * ORDER & ~OFFSET_MASK) | i

    # Each pass doubles the number of k-mers that found[i] is the minimum of. No branch depends on the data.
    covered = 1
    while covered < window and count > 1:
        step = min(covered, window - covered, count - 1)
        count, covered = count - step, covered + step
        ahead = found[step:]
        for i in range(count):
            found[i] = min(found[i], ahead[i])
    distinct, last = 0, -1
    for i in range(count):
        offset = found[i] & OFFSET_MASK
        found[distinct] = offset
        distinct, last = distinct + (offset != last), offset
    return distinct


def _roll(forward: int, reverse: int, base: int, k: int) -> tuple[int, int]:
    """A k-mer and its reverse complement, moved on by one base."""
    return (forward >> 2) | (base << (2 * k - 2)), ((reverse << 2) | (base ^ 2)) & ((1 << (2 * k)) - 1)


def address(kmer: int, bucket_bits: int) -> tuple[int, int]:
    """A k-mer's bucket, and the fingerprint that tells it from most others there."""
    spread = ((kmer >> 1) * SPREAD) >> (64 - bucket_bits - FINGERPRINT_BITS)
    return (spread >> FINGERPRINT_BITS) & ((1 << bucket_bits) - 1), spread & ((1 << FINGERPRINT_BITS) - 1)

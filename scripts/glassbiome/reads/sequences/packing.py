"""DNA at two bits a base, so that one machine word compares 28 bases.

Bits 1 and 2 of a letter are its code in either case: A is 0, C is 1, T is 2 and G is 3. The complement flips the code's
upper bit. Bit 3 is set in N and in none of the four bases. The first base of a byte is in its lowest bits.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glassbiome.reads.kernels.bits import Bytes, count_ones, load_word, trailing_zeros
from glassbiome.reads.kernels.loading import kernel

WORD_BASES = 28  # as many as eight bytes hold from any of the first byte's four bases on
LOW_BITS = 0x55555555555555
CODE_BITS, FLAG_BITS = 0x03030303, 0x01010101
IN_ORDER, REVERSED = 0x01041040, 0x40100401
SPARE_BYTES = 16  # after a packed sequence, so that a word can be loaded at its last base

# A stretch of an alignment is one integer, so that `max` picks the best score and then the greater size.
SIZE_UNIT, SCORE_UNIT = 1 << 20, 1 << 41


class Strands(NamedTuple):
    """A text followed by its reverse complement, which makes `total` bases. `unknown` has a 1 at each N."""

    bases: Bytes
    unknown: Bytes
    total: int


def pack(letters: bytes) -> Bytes:
    """The codes of `letters`, with spare bytes after them."""
    return pack_strands(np.frombuffer(letters + bytes(4 * SPARE_BYTES + 3), np.uint8), both=False).bases


def pack_strands(text: Bytes, both: bool = True) -> Strands:
    """Pack a text up to its last multiple of four letters. What is not DNA in it gets codes that nothing reads."""
    quartets = text[: len(text) // 4 * 4].view(np.uint32)
    size = len(quartets) * (1 + both)
    strands = Strands(np.zeros(size + SPARE_BYTES, np.uint8), np.zeros(size + SPARE_BYTES, np.uint8), 4 * size)
    _pack(quartets, strands)
    return strands


@kernel
def _pack(quartets: NDArray[np.uint32], strands: Strands) -> int:
    size = len(quartets)
    for i in range(size):
        strands.bases[i] = _gather(quartets[i] >> 1, CODE_BITS, IN_ORDER)
    for i in range(size):
        strands.unknown[i] = _gather(quartets[i] >> 3, FLAG_BITS, IN_ORDER)
    if strands.total > 4 * size:
        for i in range(size):
            complement = (quartets[i] >> 1) ^ (FLAG_BITS << 1)
            strands.bases[np.uint64(2 * size - 1 - i)] = _gather(complement, CODE_BITS, REVERSED)
        for i in range(size):
            strands.unknown[np.uint64(2 * size - 1 - i)] = _gather(quartets[i] >> 3, FLAG_BITS, REVERSED)
    return 0


def _gather(quartet: int, bits: int, order: int) -> int:
    """The product moves these `bits` of each of four bytes into its fourth byte, side by side."""
    return ((quartet & bits) * order) >> 24


def bases_at(packed: Bytes, position: int) -> int:
    """A word whose lowest bits hold the 28 bases from `position` on."""
    return load_word(packed, position >> 2) >> (2 * (position & 3))


def opposite(strands: Strands, start: int, size: int) -> int:
    """Where the reverse complement of these bases starts."""
    return strands.total - start - size


def differences(strands: Strands, start: int, other: Bytes, position: int, size: int) -> int:
    """A word with bit 2i set if the i-th of `size` bases differs from that of `other`, or is N. It covers up to 28."""
    unlike = bases_at(strands.bases, start) ^ bases_at(other, position)
    wanted = LOW_BITS >> (2 * max(WORD_BASES - size, 0))
    return (unlike | (unlike >> 1) | bases_at(strands.unknown, start)) & wanted


def count_differences(strands: Strands, start: int, other: Bytes, position: int, size: int) -> int:
    count = 0
    for done in range(0, size, WORD_BASES):
        count += count_ones(differences(strands, start + done, other, position + done, size - done))
    return count


def best_stretch(
    strands: Strands, start: int, other: Bytes, position: int, size: int, penalty: int, left: int, right: int
) -> tuple[int, int, int]:
    """The score, size and mismatches of the best local alignment without gaps, along one diagonal of `size` bases.

    A match scores 1 and a mismatch `-penalty`. Reaching the diagonal's two ends earns the bonuses `left` and `right`.
    """
    match, mismatch = SCORE_UNIT + SIZE_UNIT, -penalty * SCORE_UNIT + SIZE_UNIT + 1
    best, current, scored = 0, left * SCORE_UNIT, 0
    for done in range(0, size, WORD_BASES):
        word = differences(strands, start + done, other, position + done, size - done)
        while word:
            at = done + (trailing_zeros(word) >> 1)
            current += (at - scored) * match
            best = max(best, current)
            current, scored = max(current + mismatch, 0), at + 1
            word &= word - 1
    best = max(best, current + (size - scored) * match + right * SCORE_UNIT)
    return best // SCORE_UNIT, best % SCORE_UNIT // SIZE_UNIT, best % SIZE_UNIT

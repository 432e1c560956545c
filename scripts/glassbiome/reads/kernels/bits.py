"""Processor instructions that kernels use. These definitions say what each does; the compiler puts in the instruction.

Kernels keep every number as a signed 64-bit integer, since numba turns a mix of signed and unsigned into a float.
"""

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]


def load_word(array: Bytes, offset: int) -> int:
    """The eight bytes from `offset` on, as a little-endian number."""
    return int.from_bytes(array[offset : offset + 8].tobytes(), "little", signed=True)


def count_ones(word: int) -> int:
    return (word % 2**64).bit_count()


def trailing_zeros(word: int) -> int:
    """The position of the lowest set bit of a word that is not 0."""
    return (word & -word).bit_length() - 1


def prefetch(array: NDArray, index: int) -> None:
    """Ask for `array[index]` to be brought into the processor's cache, without waiting for it."""

"""The check that a BWA index which lies beside a FASTA file was built from that file."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from glassbiome.errors import UserError
from glassbiome.reads.sequences.fasta import read_fasta

BATCH = 2**24  # bases
# BWA packs A, C, G and T as 0 to 3, four to a byte from the top, and any other letter as a random base.
CODES = bytes("ACGT".index(letter) if (letter := chr(code).upper()) in tuple("ACGT") else 4 for code in range(256))
SHIFTS = np.array([6, 4, 2, 0], np.uint8)


def check_bwa_index(fasta: Path, prefix: Path) -> None:
    if not _holds_the_same_bases(fasta, prefix):
        raise UserError(
            f"The BWA index {prefix}.bwt was built from other sequences than those in {fasta}. Delete the index's "
            "five files, and a new one will be built."
        )


def _holds_the_same_bases(fasta: Path, prefix: Path) -> bool:
    with Path(f"{prefix}.ann").open("rb") as names:
        packed_bases = int(next(iter(names.readline().split()), 0))
    bases = 0
    with Path(f"{prefix}.pac").open("rb") as packed:
        for batch in _batches(fasta):
            codes = np.frombuffer(batch.translate(CODES), np.uint8)
            fours = np.frombuffer(packed.read((len(codes) + 3) // 4), np.uint8)
            stored = (fours[:, None] >> SHIFTS & 3).ravel()[: len(codes)]
            if len(stored) < len(codes) or ((codes != stored) & (codes < 4)).any():
                return False
            bases += len(codes)
    return bases == packed_bases


def _batches(fasta: Path) -> Iterator[bytearray]:
    """All sequences end to end, in pieces of BATCH bases."""
    waiting = bytearray()
    for record in read_fasta(fasta):
        waiting += record.sequence.encode()
        while len(waiting) >= BATCH:
            yield waiting[:BATCH]
            del waiting[:BATCH]
    yield waiting

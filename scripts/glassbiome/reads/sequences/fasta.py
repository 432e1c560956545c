"""Users' FASTA files, and the lists of sequences inside prebuilt indexes."""

import struct
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from dnaio import FastaReader, SequenceRecord
from xopen import xopen

from glassbiome.errors import UserError


def read_fasta(path: Path) -> Iterator[SequenceRecord]:
    """Aligners index a truncated or foreign file without complaint, so every reference is read through here first."""
    try:
        with xopen(path, "rb", threads=0) as file:
            records = iter(FastaReader(file))
            first = next(records, None)
            if first is None:
                raise ValueError("it has no sequence")
            start = first.sequence[:1000].upper()
            if sum(map(start.count, "ACGTN")) < 0.8 * len(start):
                raise ValueError(f"{first.id} is not DNA")
            yield from chain([first], records)
    except Exception as error:  # each decompressor has errors of its own
        raise UserError(f"{path} is not a whole FASTA file of DNA ({str(error)[:200]}). Check or replace it.") from None


def sequence_lengths(path: Path) -> Iterator[tuple[str, int]]:
    """The name and length of each sequence of a FASTA file, a BWA .ann file or a minimap2 index, in order."""
    if path.suffix == ".ann":
        with path.open(encoding="utf-8") as lines:
            next(lines)
            yield from ((title.split()[1], int(next(lines).split()[1])) for title in lines)
    elif path.suffix == ".mmi":
        with path.open("rb") as file:
            magic, _, _, _, count, _ = struct.unpack("<4s5I", file.read(24).ljust(24))
            if magic != b"MMI\2":
                raise UserError(f"{path} is not a minimap2 index. Give the catalogue's FASTA file instead.")
            for _ in range(count):
                yield file.read(ord(file.read(1))).decode(), int.from_bytes(file.read(4), "little")
    else:
        yield from ((record.id, len(record)) for record in read_fasta(path))

"""The kinds of sequencing library in which host reads are hardest to recognise, for tests and benchmarks."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from glassbiome.demo.dna import DNA, LETTERS, encode, mutate
from glassbiome.demo.sequencing import INDEL_SHARE

# What each mate reads after its insert: TruSeq's adapter, an index, the flow cell's end, and then darkness.
READ_THROUGH = (
    encode("AGATCGGAAGAGCACACGTCTGAACTCCAGTCACCGATGTATCTCGTATGCCGTCTTCTGCTTGAAAAAAAAAA"),
    encode("AGATCGGAAGAGCGTCGTGTAGGGAAAGAGTGTTCAGAGCCGTGTAGATCTCGGTGGTCGCCGTATCATTAAAAA"),
)
DARK = encode("G" * 150)
SEQUENCING_ERRORS = 0.005


class Library(NamedTuple):
    """A mate is read from the `insert`, from a `microbe` or is `dark`. With no `adapter`, darkness follows."""

    read_length: int
    inserts: tuple[int, int]  # the shortest and the longest
    mates: tuple[str, ...] = ("insert", "insert")
    adapter: bool = True


LIBRARY_KINDS = {
    "2 x 150": Library(150, (200, 500)),
    "2 x 75": Library(75, (100, 400)),
    "2 x 50": Library(50, (100, 400)),
    "2 x 150, inserts of 30-44": Library(150, (30, 44)),
    "2 x 150, inserts of 45-70": Library(150, (45, 70)),
    "2 x 150, inserts of 70-150": Library(150, (70, 150)),
    "2 x 150, 30-70 bases and then poly-G": Library(150, (30, 70), adapter=False),
    "2 x 150, inserts of 60 with a dark mate": Library(150, (60, 60), ("insert", "dark")),
    "2 x 130, with a microbial mate": Library(130, (200, 500), ("insert", "microbe")),
    "2 x 100, with a microbial mate": Library(100, (200, 500), ("insert", "microbe")),
    "1 x 150, inserts of 30-150": Library(150, (30, 150), ("insert",)),
    "1 x 100": Library(100, (200, 500), ("insert",)),
    "1 x 75": Library(75, (200, 500), ("insert",)),
    "1 x 50": Library(50, (200, 500), ("insert",)),
}


def write_library(
    rng: np.random.Generator, kind: str, source: DNA, microbe: DNA, difference: float, count: int, stem: Path
) -> list[Path]:
    """Write a FASTQ file for each mate. The `difference` from `source` is the molecule's, so both mates have it."""
    library = LIBRARY_KINDS[kind]
    records: list[list[bytes]] = [[] for _ in library.mates]
    for number, size in enumerate(rng.integers(*library.inserts, count, endpoint=True)):
        insert = _molecule(rng, source, size, difference)
        for mate, origin in enumerate(library.mates):
            start = {"insert": 3 - insert[::-1] if mate else insert, "dark": DARK}.get(origin)
            start = _molecule(rng, microbe, size, 0) if start is None else start
            after = np.concatenate([READ_THROUGH[mate], DARK]) if library.adapter else DARK
            bases = np.concatenate([start, mutate(rng, after, SEQUENCING_ERRORS)])[: library.read_length]
            records[mate].append(b"@%d\n%b\n+\n%b\n" % (number, LETTERS[bases].tobytes(), b"F" * len(bases)))
    paths = [stem.with_name(f"{stem.name}_{mate + 1}.fastq") for mate in range(len(records))]
    for path, lines in zip(paths, records, strict=True):
        path.write_bytes(b"".join(lines))
    return paths


def _molecule(rng: np.random.Generator, source: DNA, size: int, difference: float) -> DNA:
    """A piece of either strand, with substitutions, insertions and deletions."""
    chance, each_way = rng.random(size), difference * INDEL_SHARE / 2
    steps = 1 + (chance < each_way).astype(int) - (chance > 1 - each_way)
    piece = mutate(rng, source[rng.integers(len(source) - 2 * size) + steps.cumsum()], difference * (1 - INDEL_SHARE))
    return 3 - piece[::-1] if rng.random() < 0.5 else piece

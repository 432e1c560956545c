"""Which FASTQ files are mates: by what differs between their names, and by the reads inside."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import NamedTuple, Self

from glassbiome.errors import UserError
from glassbiome.notes import note
from glassbiome.tables.text import open_bytes

FASTQ = re.compile(r"(?P<stem>[^.].*?)\.(fastq|fq)(\.(gz|bz2))?", re.IGNORECASE)
WORDS = re.compile(r"\d+|[A-Za-z]+|.", re.DOTALL)
SECOND_OF = {"1": "2", "f": "r", "fw": "rv", "fwd": "rev", "for": "rev", "forward": "reverse", "left": "right"}
SAYS_MATE = re.compile(r"(?<![A-Za-z])(R|read[._-]?|mate[._-]?|pair[._-]?)$", re.IGNORECASE)
# A mate's number in a read's name: read/1, SRR1.7.1, or KneadData's 141.1:N:0.
MATE_IN_READ = re.compile(rb"(?<=[/._])[12](?=$|:)")
FIRST_READS = 10
LONGEST_LINE = 1 << 20


@dataclass(frozen=True)
class Fastq:
    """A file, the words of its path without the extension, and the start of its reads."""

    path: Path
    words: tuple[str, ...]
    reads: tuple[bytes, ...]
    bases: bytes

    @classmethod
    def read(cls, path: Path, folder: Path) -> Self:
        try:
            with open_bytes(path) as stream:
                lines = [line.strip() for _ in range(4 * FIRST_READS) if (line := stream.readline(LONGEST_LINE))]
        except UserError as error:  # it may still be on its way here
            note(f"{error} It was listed by its name alone.")
            lines = []
        reads = tuple(MATE_IN_READ.sub(b"", name.split()[0]) for name in lines[::4] if name)
        name = path.relative_to(folder).with_name(FASTQ.sub(r"\g<stem>", path.name))
        return cls(path, tuple(WORDS.findall(name.as_posix())), reads, b"".join(lines[1:2]))

    @property
    def identity(self) -> bytes:
        """The first read's name, if it is as particular as a sequencer's or an archive's. `read1` is not."""
        return self.reads[0] if self.reads and len(re.findall(rb"[1-9]", self.reads[0])) >= 6 else b""


class Pair(NamedTuple):
    """Two files whose names differ as those of mates do, in the words at `marks`."""

    first: Fastq
    second: Fastq
    marks: tuple[int, ...]

    @property
    def in_step(self) -> bool:
        """Whether the files name the same reads, as far as can be told."""
        return all(one == other for one, other in zip(self.first.reads, self.second.reads, strict=False))

    @property
    def is_explicit(self) -> bool:
        """Whether the names say so, as R1 and forward do. A bare 1 and 2 may number people, and F and R sites."""
        before = "".join(self.first.words[: self.marks[0]])
        return self.first.words[self.marks[0]].lower() in ("fwd", "forward") or bool(SAYS_MATE.search(before))


def find_pairs(files: Sequence[Fastq]) -> list[Pair]:
    """The files that belong together, each once. Those that are not `in_step` hold reads that lost their mates."""
    names = {file.words for file in files}
    likely = [pair for pair in _alike_names(files) if _are_mates(pair, names)]
    likely.sort(key=lambda pair: (pair.in_step, pair.is_explicit, pair.marks[0]), reverse=True)
    pairs: list[Pair] = []
    taken: set[Path] = set()
    for pair in [*likely, *_alike_reads(files)]:
        if taken.isdisjoint([pair.first.path, pair.second.path]):
            pairs.append(pair)
            taken |= {pair.first.path, pair.second.path}
    _refuse_copies([*(pair.first for pair in pairs), *(file for file in files if file.path not in taken)])
    return pairs


def _alike_names(files: Iterable[Fastq]) -> Iterator[Pair]:
    marks = {*SECOND_OF, *SECOND_OF.values()}
    groups = defaultdict(list)
    for file in files:
        groups[tuple("" if word.lower() in marks else word for word in file.words)].append(file)
    for first, second in (pair for group in groups.values() for pair in permutations(group, 2)):
        differ = tuple(at for at, word in enumerate(first.words) if word != second.words[at])
        if differ and all(SECOND_OF.get(first.words[at].lower()) == second.words[at].lower() for at in differ):
            yield Pair(first, second, differ)


def _are_mates(pair: Pair, names: set[tuple[str, ...]]) -> bool:
    if pair.is_explicit or (pair.in_step and pair.first.identity and pair.second.identity):
        return True
    # The reads say no, or cannot tell. S1 and S2 are then people, and so are patient_1 and patient_2 beside patient_3.
    words, mark = pair.first.words, pair.marks[0]
    third = tuple("3" if at in pair.marks else word for at, word in enumerate(words))
    return pair.in_step and mark > 0 and not words[mark - 1].isalpha() and third not in names


def _alike_reads(files: Iterable[Fastq]) -> Iterator[Pair]:
    """Two files that name the same reads but hold other bases are mates, whatever they are called."""
    groups = defaultdict(list)
    for file in files:
        groups[file.identity].append(file)
    for identity, (first, *others) in groups.items():
        if identity and len(others) == 1 and first.reads == others[0].reads and not _overlap(first, others[0]):
            words = enumerate(zip(first.words, others[0].words, strict=False))
            yield Pair(first, others[0], (next((at for at, (a, b) in words if a != b), len(first.words) - 1),))


def _overlap(one: Fastq, other: Fastq) -> bool:
    return one.bases in other.bases or other.bases in one.bases


def _refuse_copies(runs: Iterable[Fastq]) -> None:
    seen: dict[object, Fastq] = {}
    for file in runs:
        for key in filter(None, (file.words, file.identity)):
            if (other := seen.setdefault(key, file)) is not file:
                raise UserError(
                    f"{other.path} and {file.path} look like copies of one file, or one run before and after "
                    "trimming. Move one of them away, or name a folder that holds only one with --fastq."
                )

"""Users' FASTA files, and the lists of sequences inside prebuilt indexes."""

import string
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from xopen import xopen

from glassbiome.errors import UserError

BLOCK_BYTES = 4 << 20
LONGEST_HEADER = 1 << 20
LONGEST_SEQUENCE = 10**9
SYMBOLS = (string.ascii_letters + "-.*").encode()
SPACES = string.whitespace.encode()

Piece = tuple[str | None, bytes]  # a sequence's name and its first letters; or None, and more letters of the last one


class Record(NamedTuple):
    id: str
    sequence: str


def read_pieces(path: Path) -> Iterator[list[Piece]]:
    """A FASTA file in blocks of a few megabytes, however long its lines and sequences are.

    Aligners index a truncated or foreign file without complaint, so every reference is read through here first.
    """
    try:
        with xopen(path, "rb", threads=0) as file:
            yield from _checked(_split(file))
    except Exception as error:  # each decompressor has errors of its own
        raise UserError(f"{path} is not a whole FASTA file of DNA ({str(error)[:200]}). Check or replace it.") from None


def read_fasta(path: Path) -> Iterator[Record]:
    """Each sequence in full."""
    return _records(read_pieces(path))


def parse_fasta(stream: IO[bytes]) -> Iterator[Record]:
    """Each sequence of a program's output."""
    return _records(_split(stream))


def as_fasta(path: Path) -> Iterator[bytes]:
    """The file as plain FASTA, with only names in its headers."""
    for block in read_pieces(path):
        yield b"".join([(b"" if name is None else f">{name}\n".encode()) + letters + b"\n" for name, letters in block])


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
        yield from ((record.id, len(record.sequence)) for record in read_fasta(path))


def _records(blocks: Iterable[list[Piece]]) -> Iterator[Record]:
    current, parts = None, list[bytes]()
    for name, letters in (piece for block in blocks for piece in block):
        if name is not None:
            if current is not None:
                yield Record(current, b"".join(parts).decode())
            current, parts = name, []
        parts.append(letters)
    yield Record(current or "", b"".join(parts).decode())


def _split(file: IO[bytes]) -> Iterator[list[Piece]]:
    head = file.read(BLOCK_BYTES).removeprefix(b"\xef\xbb\xbf").lstrip()
    while head.startswith(b"#"):
        head = head.partition(b"\n")[2].lstrip()
    if not head.startswith(b">"):
        raise ValueError("it does not start with a line such as >name" if head else "it has no sequence")
    block = head
    while block:
        if block.rfind(b">") > block.rfind(b"\n"):  # the block ends within a header
            block += file.readline(LONGEST_HEADER + 1)
        rest, *records = (b"\n" + block).split(b"\n>")
        pieces: list[Piece] = [(None, rest.translate(None, SPACES))] if rest.strip() else []
        for record in records:
            header, _, lines = record.partition(b"\n")
            if len(header) > LONGEST_HEADER:
                raise ValueError(f"a header line has over {LONGEST_HEADER:,} characters")
            pieces.append(((header.split(maxsplit=1) or [b""])[0].decode(), lines.translate(None, SPACES)))
        yield pieces
        block = file.read(BLOCK_BYTES)


def _checked(blocks: Iterator[list[Piece]]) -> Iterator[list[Piece]]:
    current, length = None, 0
    for pieces in blocks:
        for name, letters in pieces:
            if current is None and sum(map(letters[:1000].upper().count, b"ACGTN")) < 0.8 * len(letters[:1000]):
                raise ValueError(f"{name} is not DNA")
            if name is not None:
                current, length = name, 0
            length += len(letters)
            if length > LONGEST_SEQUENCE:
                raise ValueError(f"{current} has over {LONGEST_SEQUENCE:,} bases, which is the limit for one sequence")
            if foreign := letters.translate(None, SYMBOLS):
                raise ValueError(f"{current} has the character {chr(foreign[0])!r} among its bases")
        yield pieces

"""Users' FASTQ files, read as fragments: a pair of mates, or a single read."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice, zip_longest
from pathlib import Path

from dnaio import FastqFormatError, FastqReader, SequenceRecord
from xopen import xopen

from glassbiome.errors import UserError

Fragment = tuple[SequenceRecord, ...]

# Phred+64 starts at ";" (Solexa's -5), and short reads in Phred+33 end at "S" (Q50).
FROM_PHRED_64 = bytes(range(ord(";"), 256))
UP_TO_PHRED_33 = bytes(range(ord("S") + 1))
BLOCK = 10_000
ONLY_BLANK_LINES = re.compile(r"Premature end of file.*: '(\\[rn]| )*'")


def read_run(paths: Sequence[Path]) -> Iterator[Fragment]:
    """The fragments of two files of mates, or of one file of single reads, interleaved mates or both."""
    return _from_two_files(*paths) if len(paths) == 2 else _from_one_file(*paths)


def phred_offset(paths: Sequence[Path]) -> int:
    """33 or 64, from the first block of reads with a quality that only one of them can write; 33 if none has."""
    for path in paths:
        records = _records(path)
        while block := list(islice(records, BLOCK)):
            qualities = b"".join(map(SequenceRecord.qualities_as_bytes, block))
            if qualities.translate(None, FROM_PHRED_64):
                return 33
            if qualities.translate(None, UP_TO_PHRED_33):
                return 64
    return 33


def _records(path: Path) -> Iterator[SequenceRecord]:
    reader = None
    try:
        with xopen(path, "rb", threads=0) as file:
            reader = FastqReader(file)
            yield from reader
    except Exception as error:  # each decompressor has errors of its own
        cause = str(error)
        if isinstance(error, FastqFormatError):
            if ONLY_BLANK_LINES.fullmatch(error.message):
                return
            cause = re.split(r"\. |\.?\n", error.message)[0]  # the rest quotes the read, which may be human
        record = 1 + (reader.number_of_records if reader else 0)
        raise UserError(
            f"{path}, record {record}: {cause}. The file is cut short, damaged or not FASTQ; copy or download it again."
        ) from None


def _from_two_files(first: Path, second: Path) -> Iterator[Fragment]:
    fix = "Give two files with the same reads in the same order."
    for record, pair in enumerate(zip_longest(_records(first), _records(second)), 1):
        one, two = pair
        if one is None or two is None:
            short, long = (first, second) if one is None else (second, first)
            raise UserError(f"{short} ends before record {record}, but its mate file {long} goes on. {fix}")
        if not one.is_mate(two):
            raise UserError(f"{first} and {second} are out of step at record {record}: {one.id} and {two.id}. {fix}")
        yield pair


def _from_one_file(path: Path) -> Iterator[Fragment]:
    """Two neighbours with one name, or with names that end /1 and /2, are mates."""
    records = _records(path)
    head = list(islice(records, 100))
    # SRA numbers single reads .1, .2, .3, so these endings mark mates only if no other ending occurs.
    dotted = len(head) > 2 and all(record.id.endswith((".1", ".2")) for record in head)
    endings = (".1", ".2") if dotted else ("/1", "/2")

    def stem(record: SequenceRecord) -> str:
        return record.id[:-2] if record.id.endswith(endings) else record.id

    for namesakes in (group for _, group in groupby(chain(head, records), stem)):
        reads = tuple(islice(namesakes, 3))
        if len(reads) == 2 and not (reads[0].id == reads[1].id and reads[0].id.endswith(endings)):
            yield reads
        else:
            yield from zip(chain(reads, namesakes))

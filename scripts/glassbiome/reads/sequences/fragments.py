"""The workflow's own FASTQ files: gzipped, Phred+33, with mates interleaved among single reads.

Fragments are numbered. Mates are `@7/1` and `@7/2`, a single read is `@8`, and the original name follows as a comment.
So no aligner can mistake which reads belong together, whatever their names were.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from dnaio import FastqReader
from xopen import xopen

from glassbiome.reads.files import whole
from glassbiome.reads.sequences.fastq import Fragment

BATCH = 2000


def read_fragments(path: Path) -> Iterator[Fragment]:
    with xopen(path, "rb", threads=0) as file:
        records = iter(FastqReader(file))
        for record in records:
            yield (record, next(records)) if record.id.endswith("/1") else (record,)


def as_fastq(fragment: Fragment) -> bytes:
    return b"".join([read.fastq_bytes() for read in fragment])


def write_fragments(fragments: Iterable[Fragment], path: Path) -> int:
    """Write `fragments` and return how many there were."""
    count = 0
    fragments = iter(fragments)
    with whole(path) as draft, xopen(draft, "wb", compresslevel=1, threads=0, format="gz") as file:
        while batch := list(islice(fragments, BATCH)):
            file.write(b"".join([read.fastq_bytes() for fragment in batch for read in fragment]))
            count += len(batch)
    return count

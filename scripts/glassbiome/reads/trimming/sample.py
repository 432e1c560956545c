"""Quality trimming, as NGLess's `substrim` does it: each read keeps its longest run of good bases."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from dnaio import SequenceRecord

from glassbiome.reads.files import sha256, write_json
from glassbiome.reads.sequences.fastq import Fragment, phred_offset, read_run
from glassbiome.reads.sequences.fragments import write_fragments

log = logging.getLogger(__name__)

PROGRESS_EVERY = 5_000_000
MATE_ENDINGS = {1: ("",), 2: ("/1", "/2")}


class Trimmer:
    """Trims the reads of one encoding, and returns them in Phred+33."""

    def __init__(self, min_quality: int, min_length: int, offset: int = 33) -> None:
        self.min_length = min_length
        self.marks = bytes(ord("x" if max(code - offset, 0) >= min_quality else " ") for code in range(256))
        self.recoding = {code: max(code - offset, 0) + 33 for code in range(128)} if offset != 33 else None

    def __call__(self, read: SequenceRecord) -> SequenceRecord | None:
        """The leftmost of the longest runs, or None if it is too short."""
        # Good bases become "x" and poor ones a space, so that the runs are words and no loop over bases is in Python.
        marks = read.qualities_as_bytes().translate(self.marks)
        longest = max(marks.split() or [b""])
        if len(longest) < self.min_length:
            return None
        if len(longest) < len(marks):
            start = marks.find(longest)
            read = read[start : start + len(longest)]
        if self.recoding and read.qualities:
            read.qualities = read.qualities.translate(self.recoding)
        return read


def trim_sample(
    runs: Sequence[Sequence[Path]], output: Path, tally: Path, min_quality: int, min_length: int, phred: int | str
) -> None:
    """Trim a sample's runs, of one or two files each, into one file. A pair goes when either mate does."""
    raw = 0

    def survivors() -> Iterator[Fragment]:
        nonlocal raw
        for paths in runs:
            offset = phred_offset(paths) if phred == "auto" else int(phred)
            log.info("Trimming %s as Phred+%d", " and ".join(map(str, paths)), offset)
            trim = Trimmer(min_quality, min_length, offset)
            for fragment in read_run(paths):
                raw += 1
                if raw % PROGRESS_EVERY == 0:
                    log.info("%d fragments read", raw)
                kept = []
                for read, ending in zip(fragment, MATE_ENDINGS[len(fragment)]):  # noqa: B905
                    if (trimmed := trim(read)) is None:
                        break
                    trimmed.name = f"{raw}{ending} {read.id}"
                    kept.append(trimmed)
                else:
                    yield tuple(kept)

    trimmed = write_fragments(survivors(), output)
    log.info("Kept %d of %d fragments", trimmed, raw)
    checksums = {str(path): sha256(path) for paths in runs for path in paths}
    write_json({"reads_raw": raw, "reads_trimmed": trimmed, "sha256": checksums}, tally)

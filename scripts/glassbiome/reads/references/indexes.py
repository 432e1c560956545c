"""Building the indexes of BWA and minimap2. An index appears under its name only when it is whole."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from glassbiome.errors import UserError
from glassbiome.reads.files import publish, scratch_beside, whole
from glassbiome.reads.programs import Command, output_of, run
from glassbiome.reads.sequences.fasta import read_fasta

SCREEN_SEEDS = ("-k23", "-w5")  # denser than the preset's, and long enough to be rare in 3 Gb by chance
ONE_PART = "-I1000G"  # minimap2 splits a larger reference into parts, which changes its output
BWA_MIN_BLOCK = 10_000_000


def index_bwa(fasta: Path, prefix: Path) -> None:
    with scratch_beside(prefix) as folder:
        with (folder / "sequences").open("wb") as plain:
            plain.writelines(_checked(fasta))
            block = max(plain.tell() // 10, BWA_MIN_BLOCK)  # the default takes many hours on billions of bases
        run(["bwa", "index", "-b", block, "-p", prefix.name, "sequences"], folder)
        for file in folder.glob(f"{prefix.name}.*"):
            publish(file, prefix.parent / file.name)


def index_minimap2(fasta: Path, index: Path, threads: int, seeds: tuple[str, ...] = ()) -> None:
    # minimap2 does not notice a full disk, so it writes to a pipe.
    command: Command = ["minimap2", "-x", "sr", *seeds, ONE_PART, "-t", threads, "-d", "/dev/stdout", "-"]
    with whole(index) as draft, draft.open("wb") as file, output_of(command, feed=_checked(fasta)) as output:
        shutil.copyfileobj(output, file)


def index_screen(fasta: Path, index: Path, threads: int, needed_mb: int) -> None:
    """The host screen trades memory for time, so a machine that is too small is told the way round at once."""
    machine_mb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**20
    if needed_mb > machine_mb:
        raise UserError(
            f"The host screen of {fasta} needs up to {needed_mb / 1024:.0f} GB of memory, and this machine has "
            f"{machine_mb / 1024:.0f}. Set `reads: {{host_screen: false}}`: BWA then sees every read, which is slower."
        )
    index_minimap2(fasta, index, threads, SCREEN_SEEDS)


def index_catalog(fasta: Path, prefix: Path, aligner: str, threads: int) -> None:
    if aligner == "bwa":
        index_bwa(fasta, prefix)
    else:
        index_minimap2(fasta, prefix, threads)


def _checked(fasta: Path) -> Iterator[bytes]:
    return (f">{record.id}\n{record.sequence}\n".encode() for record in read_fasta(fasta))

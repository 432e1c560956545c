"""Building the indexes of BWA and minimap2. An index appears under its name only when it is whole."""

import shutil
from pathlib import Path

from glassbiome.reads.files import publish, scratch_beside, whole
from glassbiome.reads.programs import Command, output_of, run
from glassbiome.reads.seeds.building import index_genes
from glassbiome.reads.sequences.fasta import as_fasta

ONE_PART = "-I1000G"  # minimap2 splits a larger reference into parts, which changes its output
BWA_MIN_BLOCK = 10_000_000


def index_bwa(fasta: Path, prefix: Path) -> None:
    with scratch_beside(prefix) as folder:
        with (folder / "sequences").open("wb") as plain:
            plain.writelines(as_fasta(fasta))
            block = max(plain.tell() // 10, BWA_MIN_BLOCK)  # the default takes many hours on billions of bases
        run(["bwa", "index", "-b", block, "-p", prefix.name, "sequences"], folder)
        for file in folder.glob(f"{prefix.name}.*"):
            publish(file, prefix.parent / file.name)


def index_minimap2(fasta: Path, index: Path, threads: int) -> None:
    # minimap2 does not notice a full disk, so it writes to a pipe.
    command: Command = ["minimap2", "-x", "sr", ONE_PART, "-t", threads, "-d", "/dev/stdout", "-"]
    with whole(index) as draft, draft.open("wb") as file, output_of(command, feed=as_fasta(fasta)) as output:
        shutil.copyfileobj(output, file)


def index_catalog(fasta: Path, prefix: Path, aligner: str, threads: int) -> None:
    if aligner == "seeds":
        index_genes(fasta, prefix)
    elif aligner == "bwa":
        index_bwa(fasta, prefix)
    else:
        index_minimap2(fasta, prefix, threads)

"""Profiling a sample with sylph, which estimates each genome's coverage from a sketch of the sample's k-mers."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, tee
from pathlib import Path
from typing import Any

import pysylph

from glassbiome.errors import UserError
from glassbiome.reads.files import whole, write_json
from glassbiome.reads.sequences.fasta import read_fasta
from glassbiome.reads.sequences.fragments import read_fragments, sequences_of
from glassbiome.reads.taxa.assignments import SYLPH_FORMAT

log = logging.getLogger(__name__)

GENOMES_AT_ONCE = 2000  # about 300 MB of sketches, where all of GTDB's are over 13 GB


def sketch_genomes(genomes: Sequence[Path], database: Path) -> None:
    """Make a database in which each FASTA file is one genome, under that file's name."""
    if repeated := [name for name, count in Counter(path.name for path in genomes).items() if count > 1]:
        raise UserError(f"Two of sylph's genomes are in files named {repeated[0]}. Rename one.")
    sketcher = pysylph.Sketcher()
    sketches = (sketcher.sketch_genome(path.name, [each.sequence for each in read_fasta(path)]) for path in genomes)
    with whole(database) as draft:
        pysylph.Database(sketches).dump(str(draft))


def profile_sample(reads: Path, output: Path, database: Path, threads: int) -> None:
    """Store each genome that sylph finds, with its abundance."""
    os.environ["RAYON_NUM_THREADS"] = str(threads)
    first = next(_genomes(database))
    sample, fragments = _sketch_sample(reads, pysylph.Sketcher(c=first.c, k=first.k))

    # Only genomes that the sample holds at 90% identity can reach the 95% of a profile, so no other stays in memory.
    candidates, genomes = [], _genomes(database)
    while part := list(islice(genomes, GENOMES_AT_ONCE)):
        names = {hit.genome_sketch.name for hit in _profiler(part).query(sample)}
        candidates += [genome for genome in part if genome.name in names]
    hits = _profiler(candidates).profile(sample) if candidates else []

    found = list(map(_describe, hits))
    log.info("Found %d genomes in %d fragments", len(found), fragments)
    write_json(
        {"format": SYLPH_FORMAT, "fragments": fragments, "genomes": sorted(found, key=lambda each: each["name"])},
        output,
    )


def _describe(hit: pysylph.ProfileResult) -> dict[str, Any]:
    """`own_share` is the share of the genome's k-mers in the sample that sylph did not give to a better genome."""
    genome = hit.genome_sketch
    own = len(genome.kmers) * (hit.ani_naive / 100) ** genome.k
    numbers = {key: getattr(hit, key) for key in ("taxonomic_abundance", "sequence_abundance", "ani", "coverage")}
    numbers["own_share"] = own / (own + hit.kmers_reassigned)
    return {"name": genome.name, **{key: round(value, 8) for key, value in numbers.items()}}


def _profiler(genomes: Sequence[pysylph.GenomeSketch]) -> pysylph.Profiler:
    """With sylph's defaults, but that its sequence abundances are shares of all reads, explained or not."""
    return pysylph.Profiler(pysylph.Database(genomes), minimum_ani=None, seq_id=None, estimate_unknown=True)


def _genomes(database: Path) -> Iterator[pysylph.GenomeSketch]:
    damaged = UserError(f"{database} is not a complete sylph database. Download or make it again.")
    with database.open("rb") as file:  # which starts with its number of genomes
        if not 0 < int.from_bytes(file.read(8), "little") < database.stat().st_size:
            raise damaged
    try:
        yield from pysylph.DatabaseFile(str(database))
    except BaseException as error:  # at a file's early end pysylph raises Rust's panic, whose class cannot be imported
        if type(error).__name__ != "PanicException":
            raise
        raise damaged from None


def _sketch_sample(reads: Path, sketcher: pysylph.Sketcher) -> tuple[pysylph.SampleSketch, int]:
    """A single read is given as a pair with an empty mate, since one sketch must hold both kinds."""
    total = 0

    def pairs() -> Iterator[tuple[bytes, bytes]]:
        nonlocal total
        for fragments in read_fragments(reads):
            total += fragments.total()
            sequences, firsts = sequences_of(fragments.reads), fragments.firsts.tolist()
            for first, end in pairwise(firsts):
                yield sequences[first], sequences[first + 1] if end - first == 2 else b""

    one, two = tee(pairs())
    return sketcher.sketch_paired(reads.name, (pair[0] for pair in one), (pair[1] for pair in two)), total

"""How many of the human fragments that BWA alone removes get through when the screen goes first."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from reads_data import Community, human, work_folder

from glassbiome.demo.dna import mutate
from glassbiome.demo.sequencing import Fragments, Sequencer
from glassbiome.reads.host.removal import remove_host
from glassbiome.reads.sequences.fragments import read_fragments
from glassbiome.reads.trimming.sample import trim_sample

FRAGMENTS = 100_000


def libraries(rng: np.random.Generator) -> Iterator[tuple[str, Sequencer, Fragments, int]]:
    """Each kind of library, 0-2% diverged, with its number of mates."""

    def shear(sequencer: Sequencer) -> Fragments:
        return sequencer.shear(rng, sequencer.lengths.astype(float), FRAGMENTS)

    usual = Sequencer(human(), read_length=150, fragment_size=350, divergence=0.02, tailed=1, shortest=45)
    yield "pairs of 45-150 bases", usual, shear(usual), 2
    yield "single reads of 45-150 bases", usual, shear(usual), 1
    short = replace(usual, fragment_size=120, smallest_fragment=45, tailed=0)
    yield "short inserts with adapters, each mate with its own differences", short, shear(short), 2
    rates = np.linspace(0, 0.02, 9)
    people = {f"{name}.{i}": mutate(rng, dna, rate) for name, dna in human().items() for i, rate in enumerate(rates)}
    shared = replace(short, sequences=people, divergence=0)
    fragments = shear(shared)
    yield "short inserts with adapters, both mates with the same differences", shared, fragments, 2
    inserts = np.column_stack([fragments.size.clip(max=150)] * 2)
    yield "the same, with the adapters cut off", shared, replace(fragments, read_lengths=inserts), 2


def main(folder: Path) -> None:
    community = Community(folder)
    bwa, screen = community.index("host-*/bwa.bwt").with_suffix(""), community.index("host-*/screen.mmi")
    trimmed, clean, tally = folder / "trimmed.fastq.gz", folder / "clean.fastq.gz", folder / "tally.json"
    rng = np.random.default_rng(3)
    for kind, sequencer, fragments, mates in libraries(rng):
        run = [folder / f"human_{mate}.fastq.gz" for mate in range(mates)]
        sequencer.write(rng, fragments, run)
        trim_sample([run], trimmed, tally, 25, 45, 33)
        kept = []
        for index in (None, screen):
            remove_host(trimmed, clean, tally, bwa, index, 45, 90, threads=2)
            kept.append({fragment[0].id for fragment in read_fragments(clean)})
        removed, leaked = FRAGMENTS - len(kept[0]), len(kept[1] - kept[0])
        print(f"{kind}: of {removed:,} that BWA alone removes, {leaked} pass, {1e4 * leaked / removed:.2f} in 10,000")


if __name__ == "__main__":
    main(work_folder(__doc__))

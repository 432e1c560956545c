"""minimap2 against `bwa mem -a` on a catalogue with near-identical genes, with reads 0-4% diverged."""

from pathlib import Path

import numpy as np
from reads_data import Community, bray_curtis, measured, work_folder

from glassbiome.reads.genes.catalog import map_catalog
from glassbiome.reads.genes.hits import GeneHits
from glassbiome.reads.trimming.sample import trim_sample

PAIRS = 400_000


def main(folder: Path) -> None:
    community = Community(folder)
    _, truth = community.simulate("diverged", PAIRS, 0.04, seed=2)
    reads, stored = folder / "trimmed.fastq.gz", folder / "hits.npz"
    trim_sample([[folder / f"diverged_{mate}.fastq.gz" for mate in (1, 2)]], reads, folder / "trimmed.json", 25, 45, 33)
    print(f"{PAIRS:,} pairs, {sum(map(len, community.genes)):,} genes. Bray-Curtis to the truth:")
    for aligner, index in {
        "minimap2": community.index("catalog-*/minimap2.mmi"),
        "bwa": community.bwa_catalog(),
    }.items():
        with measured() as cost:
            map_catalog(reads, stored, index, aligner, 45, 95, threads=2)
        line = f"  {aligner:9} {cost.cpu:4.0f} CPU s"
        for profile in ("kegg", "eggnog"):
            found, true = (list(community.count(hits, profile).values()) for hits in (GeneHits.load(stored), truth))
            line += f"  {profile} {bray_curtis(np.array(found), np.array(true)):.4f}"
        print(line)


if __name__ == "__main__":
    main(work_folder(__doc__))

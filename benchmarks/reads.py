"""FASTQ to profiles through the workflow, beside the paper's two alignments: CPU time, and distance from the truth."""

import shutil
from pathlib import Path

import pandas as pd
from reads_data import Community, bray_curtis, measured, work_folder

from glassbiome.reads.alignments import bwa_mem
from glassbiome.reads.programs import output_of
from glassbiome.reads.trimming.sample import trim_sample
from glassbiome.tables.profiles import read_profile

SAMPLES = ("a", "b")
PAIRS = 500_000


def distance(measured_profile: pd.Series, truth: dict[str, float]) -> float:
    both = pd.concat([measured_profile, pd.Series(truth)], axis=1).fillna(0)
    return bray_curtis(*both.to_numpy().T)


def align_as_published(community: Community, sample: str) -> float:
    """CPU seconds of `bwa mem` on the trimmed reads and of `bwa mem -a` on the host-free ones, and nothing else."""
    folder = community.folder
    run = [folder / f"{sample}_{mate}.fastq.gz" for mate in (1, 2)]
    trim_sample([run], folder / "trimmed.fastq.gz", folder / "trimmed.json", 25, 45, 33)
    host = bwa_mem(community.index("host-*/bwa.bwt").with_suffix(""), folder / "trimmed.fastq.gz", 2)
    catalog = bwa_mem(community.bwa_catalog(), folder / f"results/reads/{sample}.fastq.gz", 2, "-a")
    with measured() as cost:
        for command in (host, catalog):
            with output_of(command) as sam:
                while sam.read(1 << 20):
                    pass
    return cost.cpu


def main(folder: Path) -> None:
    community = Community(folder)
    truths = {sample: community.simulate(sample, PAIRS, 0.02, seed) for seed, sample in enumerate(SAMPLES)}
    shutil.rmtree(folder / "results", ignore_errors=True)
    with measured() as functions:
        community.snakemake(
            "--config",
            "profiles=[kegg, eggnog]",
            "--",
            *(f"results/profiles/{name}.tsv.gz" for name in ("kegg", "eggnog")),
        )
    print(f"FASTQ to KEGG and eggNOG tables, {len(SAMPLES) * PAIRS:,} pairs: {functions.cpu:.0f} CPU s")
    print(f"  in {functions.wall:.0f} s, so {functions.cpu / functions.wall:.2f} cores busy")
    with measured() as taxa:
        community.snakemake()
    print(f"Adding the species and gene tables: {taxa.cpu:.0f} CPU s")

    profiles = {name: read_profile(folder / f"results/profiles/{name}.tsv.gz") for name in ("taxa", "kegg", "eggnog")}
    species = profiles["taxa"].rename(lambda lineage: lineage.rpartition("s__")[2])
    for sample, (copies, hits) in truths.items():
        distances = {name: distance(profiles[name][sample], community.count(hits, name)) for name in ("kegg", "eggnog")}
        distances["species"] = distance(species[sample], copies)
        print(f"Bray-Curtis to the truth, sample {sample}:", ", ".join(f"{k} {v:.4f}" for k, v in distances.items()))

    published = sum(align_as_published(community, sample) for sample in SAMPLES)
    print(f"The paper's two alignments: {published:.0f} CPU s. Ours takes {functions.cpu / published:.2f} of that")


if __name__ == "__main__":
    main(work_folder(__doc__))

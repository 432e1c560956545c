"""Time and memory of our own code, without the aligners': at ten times the reads, and at the real catalogue's size."""

import multiprocessing
import re
import resource
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from reads_data import Community, work_folder

from glassbiome.demo.databases import write_rows
from glassbiome.demo.dna import random_dna, write_fasta
from glassbiome.demo.sequencing import Sequencer
from glassbiome.reads.counts import save_counts
from glassbiome.reads.genes.catalog import map_catalog
from glassbiome.reads.genes.functions import count_functions, count_genes
from glassbiome.reads.genes.gene_map import build_gene_map
from glassbiome.reads.genes.hits import GeneHits
from glassbiome.reads.host.removal import remove_host
from glassbiome.reads.merging import merge_profile
from glassbiome.reads.references.indexes import index_minimap2
from glassbiome.reads.sequences.fasta import sequence_lengths
from glassbiome.reads.taxa.centrifuge import classify
from glassbiome.reads.trimming.sample import trim_sample

GENES, GENE_LENGTH = 10_000_000, 60  # as many as the IGC, but short, since only their number costs our code anything
GROUPS, SAMPLES = 250_000, 1000
GENE_SETS = 5_000_000


def _own_cost(step: Callable[..., None], *arguments: Any) -> tuple[float, float]:
    before = sum(resource.getrusage(resource.RUSAGE_SELF)[:2])
    step(*arguments)
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]  # ru_maxrss would be the parent's
    return sum(resource.getrusage(resource.RUSAGE_SELF)[:2]) - before, int(peak) / 1024


def report(label: str, step: Callable[..., None], *arguments: Any) -> None:
    """Run a step in a fresh process, and print that process's CPU time and peak memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        seconds, megabytes = pool.submit(_own_cost, step, *arguments).result()
    print(f"  {label:48} {seconds:6.1f} CPU s {megabytes:6.0f} MB", flush=True)


def more_reads(folder: Path) -> None:
    community = Community(folder)
    bwa, screen = community.index("host-*/bwa.bwt").with_suffix(""), community.index("host-*/screen.mmi")
    catalog, taxa = (
        community.index("catalog-*/minimap2.mmi"),
        community.index("centrifuge-*/index.1.cf").with_name("index"),
    )
    trimmed, clean, tally = folder / "trimmed.fastq.gz", folder / "clean.fastq.gz", folder / "tally.json"
    for pairs in (100_000, 1_000_000):
        print(f"{pairs:,} pairs")
        community.simulate("scale", pairs, 0.02, seed=4)
        run = [folder / f"scale_{mate}.fastq.gz" for mate in (1, 2)]
        report("trim_reads", trim_sample, [run], trimmed, tally, 25, 45, "auto")
        report("remove_host", remove_host, trimmed, clean, tally, bwa, screen, 45, 90, 2)
        report("map_catalog", map_catalog, clean, folder / "hits.npz", catalog, "minimap2", 45, 95, 2)
        report("profile_taxa", classify, clean, folder / "taxa.json", taxa, 45, 2)


def index_annotations(catalog: Path, annotations: Path, output: Path) -> None:
    build_gene_map(sequence_lengths(catalog), str(catalog), annotations, output)


def more_genes(folder: Path) -> None:
    print(f"{GENES:,} genes in {GROUPS:,} groups")
    rng = np.random.default_rng(5)
    catalog, annotations, index = folder / "catalog.fa", folder / "annotations.tsv", folder / "catalog.mmi"
    gene_map, reads, stored, qc = (
        folder / "genes.npz",
        folder / "reads.fastq.gz",
        folder / "hits.npz",
        folder / "qc.tsv",
    )
    if not index.exists():
        genes = random_dna(np.random.default_rng(6), GENES * GENE_LENGTH).reshape(GENES, -1)
        write_fasta(catalog, ((f"MH0001_GL{i:07}", gene) for i, gene in enumerate(genes)))
        cells = [",".join(f"{group:06}@NOG" for group in rng.integers(GROUPS, size=5)) for _ in range(1_000_000)]
        rows = ((f"MH0001_GL{i:07}", f"K{i % 9000:05}", cells[i % len(cells)]) for i in range(GENES))
        write_rows(annotations, [("#gene", "KEGG_KOs", "OGs"), *rows])
        sequencer = Sequencer({f"{i}": gene for i, gene in enumerate(genes[::10_000])}, GENE_LENGTH, tailed=0)
        sequencer.write(rng, sequencer.shear(rng, sequencer.lengths.astype(float), 1000), [folder / "raw.fastq"])
        trim_sample([[folder / "raw.fastq"]], reads, folder / "tally.json", 25, 45, 33)
        index_minimap2(catalog, index, 2)
    report("index_annotations, once", index_annotations, catalog, annotations, gene_map)
    report("map_catalog's start (1,000 reads)", map_catalog, reads, stored, index, "minimap2", 45, 95, 2)
    settings: dict[str, str] = {}
    report(
        "count_functions' start", count_functions, {"a": stored}, gene_map, "eggnog", settings, folder / "counts.npz"
    )
    report(f"map_catalog's tally of {GENE_SETS:,} gene sets", deep_sample, stored)
    report(
        "count_functions on those", count_functions, {"a": stored}, gene_map, "eggnog", settings, folder / "counts.npz"
    )
    write_rows(qc, [("sample", "excluded"), ("a", "")])
    report("count_genes on those", count_genes, {"a": stored}, gene_map, qc, settings, folder / "genes.tsv.gz")


def deep_sample(stored: Path) -> None:
    """Stands in for tens of millions of pairs, which hit half of the catalogue: one set in four has two genes."""
    sets = ((2 * i, 2 * i + 1)[: 1 + (i % 4 == 0)] for i in range(GENE_SETS))
    GeneHits.tally(sets, GeneHits.load(stored).catalog).save(stored)


def more_samples(folder: Path) -> None:
    print(f"{SAMPLES:,} samples x {GROUPS:,} groups, half of them zero")
    values = np.random.default_rng(7).standard_normal((SAMPLES, GROUPS), np.float32).clip(0)
    names = [f"sample{i}" for i in range(SAMPLES)]
    save_counts(folder / "counts.npz", [f"{i:06}@NOG" for i in range(GROUPS)], values, {name: {} for name in names})
    write_rows(folder / "qc.tsv", [("sample", "excluded"), *((name, "") for name in names)])
    report("merge_profile", merge_profile, folder / "counts.npz", folder / "qc.tsv", folder / "eggnog.tsv.gz")


if __name__ == "__main__":
    work = work_folder(__doc__)
    more_reads(work)
    (work / "large").mkdir(exist_ok=True)
    more_genes(work / "large")
    more_samples(work / "large")

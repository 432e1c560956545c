"""Tabulate what became of each sample's reads, and exclude the empty and shallow ones."""

from pathlib import Path
from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.notes import noted
from glassbiome.reads.qc.samples import check_samples

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]), noted(snakemake.output.notes):
    samples, files = snakemake.params.samples, list(map(Path, snakemake.input.tallies))
    tallies = {sample: files[i :: len(samples)] for i, sample in enumerate(samples)}
    check_samples(
        tallies,
        list(map(Path, snakemake.input.counts)),
        snakemake.params.min_reads,
        Path(snakemake.output.qc),
        Path(snakemake.output.multiqc),
    )

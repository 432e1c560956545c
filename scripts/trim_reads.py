"""Trim a sample's runs, into one file."""

from pathlib import Path
from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.reads.downloads.ena import run_files
from glassbiome.reads.trimming.sample import trim_sample

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    runs = [
        *snakemake.params.runs,
        *(files for folder in snakemake.input.downloads for files in run_files(Path(folder))),
    ]
    trim_sample(
        [[Path(file) for file in run if file] for run in runs],
        Path(snakemake.output.reads),
        Path(snakemake.output.tally),
        threads=snakemake.threads,
        **snakemake.params.settings,
    )

"""Download one reference file."""

from pathlib import Path
from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.reads.downloads.curl import fetch

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    download = snakemake.params.shared
    download.make_in_turn(lambda: fetch(download.url, Path(download.prefix)))

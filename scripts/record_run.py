"""Record the run's config, seed, software versions and input checksums."""

from typing import TYPE_CHECKING

from glassbiome.launcher.record import record_run
from glassbiome.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    params = snakemake.params
    record_run(snakemake.output.record, params.config, params.software, dict(snakemake.input.items()))

"""Close a profile, and store it for the modelling steps to map."""

from typing import TYPE_CHECKING

from glassbiome.data.packed import pack_profile
from glassbiome.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    params = snakemake.params
    pack_profile(snakemake.input.profile, snakemake.wildcards.profile, params.kind, params.samples, **snakemake.output)

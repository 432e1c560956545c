"""Compare each model's result with those of shuffled outcomes."""

from typing import TYPE_CHECKING

from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.validation.analyses.permutation import judge_permutations
from glassbiome.validation.held_out import load_held_out

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    roster, params = Roster.read(snakemake.input.roster), snakemake.params
    judge_permutations(load_held_out(snakemake.input.fits), roster, params.shuffles, params.seed, **snakemake.output)

"""Compare each model's AUROC with those of shuffled labels."""

from typing import TYPE_CHECKING

from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.validation.analyses.permutation import judge_permutations
from glassbiome.validation.held_out import load_held_out

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    judge_permutations(load_held_out(snakemake.input.fits), Roster.read(snakemake.input.roster), **snakemake.output)

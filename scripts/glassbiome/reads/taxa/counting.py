"""From the fragments assigned to each set of taxa to the abundance of species or strains."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from statistics import fmean

from glassbiome.notes import note
from glassbiome.reads.counts import save_abundances
from glassbiome.reads.taxa.assignments import Assignments, load_assignments
from glassbiome.reads.taxa.taxonomy import Taxonomy
from glassbiome.spelling import listing
from glassbiome.tables.lineages import clade

# Where a fragment can end up. Their counts add up to the sample's host-free fragments.
FATES = ("reads_taxa", "taxa_unresolved", "taxa_host", "taxa_viruses", "taxa_other", "taxa_unclassified")
COUNTED, UNRESOLVED, HOST, VIRUSES, OTHER, UNCLASSIFIED = FATES


class TaxonCounting:
    """Counts the species, or with `rank="strain"` the genomes, of the given `domains`."""

    def __init__(
        self, taxonomy: Taxonomy, rank: str, domains: Collection[str], host_taxid: int, min_fragments: int
    ) -> None:
        self.taxonomy, self.rank, self.domains = taxonomy, rank, domains
        self.host_taxid, self.min_fragments = host_taxid, min_fragments
        self.lengths = {taxid: node.length for taxid, node in taxonomy.nodes.items() if node.length}
        self.strains: dict[int, list[int]] = defaultdict(list)  # of each species
        for genome in self.lengths:
            if (species := taxonomy.species(genome)) and self._group(genome) == COUNTED:
                self.strains[species].append(genome)
        alone = {genome: [genome] for genomes in self.strains.values() for genome in genomes}
        self.genomes = dict(self.strains) if rank == "species" else alone  # of each taxon in the profile
        self.names = self._name_taxa()
        self.group, self.candidates = cache(self._group), cache(self._candidates)

    def __call__(self, assignments: Assignments) -> tuple[dict[int, float], dict[str, int]]:
        """Genome copies per taxon, scaled to the fragments counted; and the number of fragments of each fate."""
        fates = dict.fromkeys(FATES, 0)
        by_candidates: Counter[frozenset[int]] = Counter()
        for taxids, count in assignments.items():
            groups = set(map(self.group, taxids))
            fate = next((group for group in (HOST, VIRUSES, OTHER, COUNTED) if group in groups), UNCLASSIFIED)
            if fate == COUNTED:
                by_candidates[frozenset().union(*map(self.candidates, taxids))] += count
            else:
                fates[fate] += count

        unique = {min(taxa): n for taxa, n in by_candidates.items() if len(taxa) == 1 and n >= self.min_fragments}
        fragments = dict.fromkeys(unique, 0.0)
        for taxa, count in by_candidates.items():
            present = sorted(unique.keys() & taxa)
            fates[COUNTED if present else UNRESOLVED] += count
            total = sum(unique[taxon] for taxon in present)
            for taxon in present:
                fragments[taxon] += count * unique[taxon] / total

        copies = {taxon: count / self._length(taxon, assignments) for taxon, count in fragments.items()}
        total_copies = sum(copies.values())
        return {taxon: value * fates[COUNTED] / total_copies for taxon, value in copies.items()}, fates

    def _group(self, taxid: int) -> str:
        domain = self.taxonomy.domain(abs(taxid))
        if self.host_taxid in self.taxonomy.path(abs(taxid)):
            return HOST
        if domain in self.domains:
            return COUNTED
        return VIRUSES if domain == "Viruses" else OTHER

    def _candidates(self, taxid: int) -> frozenset[int]:
        """The taxa of the profile that an assignment stands for. One above the species stands for none."""
        species = self.taxonomy.species(abs(taxid))
        if species not in self.strains:
            return frozenset()
        if self.rank == "species":
            return frozenset([species])
        if taxid in self.genomes:  # a promoted read has a negative taxid, and may be from any genome below it
            return frozenset([taxid])
        return frozenset(genome for genome in self.strains[species] if abs(taxid) in self.taxonomy.path(genome))

    def _length(self, taxon: int, assignments: Assignments) -> float:
        """The mean length of the taxon's genomes, weighted by the fragments that fit one of them alone."""
        genomes = self.genomes[taxon]
        weights = [assignments[(genome,)] for genome in genomes]
        return fmean([self.lengths[genome] for genome in genomes], weights if any(weights) else None)

    def _name_taxa(self) -> dict[int, str]:
        names = {taxon: self.taxonomy.lineage(taxon) for taxon in self.genomes}
        if self.rank == "strain":
            names = {taxon: f"{name}|{clade('t', self.taxonomy.nodes[taxon].name)}" for taxon, name in names.items()}
        uses = Counter(names.values())
        return {taxon: name if uses[name] == 1 else f"{name}_taxid{taxon}" for taxon, name in names.items()}


def count_taxa(samples: Mapping[str, Path], counting: TaxonCounting, output: Path) -> None:
    """Count each sample's stored assignments."""
    results, assigned = {}, set[int]()
    for sample, path in samples.items():
        assignments = load_assignments(path)
        results[sample] = counting(assignments)
        assigned.update(*assignments)
    abundances = [{counting.names[taxon]: value for taxon, value in each.items()} for each, _ in results.values()]
    save_abundances(output, abundances, {sample: fates for sample, (_, fates) in results.items()})
    _note_lengths(counting, assigned)


def _note_lengths(counting: TaxonCounting, assigned: set[int]) -> None:
    nodes = counting.taxonomy.nodes
    genomes = [taxid for taxid in sorted(assigned & nodes.keys()) if counting.group(taxid) == COUNTED]
    if several := [nodes[taxid].name for taxid in genomes if nodes[taxid].genomes > 1]:
        note(f"The index files several genomes under {listing(several)}. Their mean length was used, not their sum.")
    if unsized := [
        nodes[taxid].name for taxid in genomes if not counting.candidates(taxid) and counting.taxonomy.species(taxid)
    ]:
        note(f"The index has no genome length for {listing(unsized)}, so their reads are counted as unresolved.")

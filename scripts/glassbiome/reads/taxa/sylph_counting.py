"""From the genomes that sylph found in each sample to a profile of species or strains, named by lineage."""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath

from glassbiome.errors import UserError
from glassbiome.notes import note
from glassbiome.reads.counts import save_abundances
from glassbiome.reads.taxa.assignments import SYLPH_FORMAT, read_stored
from glassbiome.reads.taxa.taxonomy import DOMAINS
from glassbiome.spelling import listing
from glassbiome.tables.lineages import clade
from glassbiome.tables.text import iter_rows

RANKED_NAME = re.compile(r"\s*([a-z])__(.*)")
EXTENSIONS = re.compile(r"(\.(fa|fna|fas|fasta))?(\.(gz|bz2|xz))?$")


def read_lineages(path: Path) -> dict[str, str]:
    """A table in sylph-tax's or GTDB's format: each genome's file name or accession, then `d__Bacteria;p__...`."""
    lineages = {
        EXTENSIONS.sub("", re.sub(r"^(RS|GB)_(?=GC[AF]_)", "", row.cells[0])): ";".join(row.cells[1:])
        for row in iter_rows(path)
        if RANKED_NAME.match(row.cell(1))
    }
    if not lineages:
        raise UserError(f"{path} has no row with a genome's name and then its lineage, as in d__Bacteria;p__...;s__...")
    return lineages


def count_sylph(samples: Mapping[str, Path], taxonomy: Path, rank: str, domains: Collection[str], output: Path) -> None:
    """A taxon's value is its share of the genome copies, scaled to the fragments that sylph's genomes explain."""
    lineages = read_lineages(taxonomy)
    abundances, tallies, apart = [], {}, set()
    for sample, path in samples.items():
        stored = read_stored(path, SYLPH_FORMAT)
        copies, explained = dict[str, float](), 0.0
        for genome in sorted(stored["genomes"], key=lambda genome: -genome["own_share"]):
            key = next((key for key in _names(genome["name"]) if key in lineages), None)
            if key is None:
                raise UserError(f"{taxonomy} has no lineage for {genome['name']}, which is in {sample}. Add its row.")
            domain, feature = _feature(key, lineages[key], rank)
            if domain in DOMAINS and domain not in domains:
                apart.add(domain)
                continue
            # The k-mers that a species' genomes share are already in the coverage of the one that kept them.
            share = genome["own_share"] if feature in copies else 1
            copies[feature] = copies.get(feature, 0) + share * genome["taxonomic_abundance"]
            explained += share * genome["sequence_abundance"] / 100
        counted, total = max(round(min(explained, 1) * stored["fragments"]), int(bool(copies))), sum(copies.values())
        abundances.append({feature: counted * share / total for feature, share in copies.items()})
        tallies[sample] = {"reads_sylph": counted}
    if apart:
        note(f"sylph also found {listing(sorted(apart))}, which `taxa.domains` leaves out of the profile.")
    save_abundances(output, abundances, tallies)


def _names(file: str) -> Iterator[str]:
    """What a taxonomy may call a genome: its file's name, or the accession that starts the name of one from NCBI."""
    name = EXTENSIONS.sub("", PurePosixPath(file).name)
    yield name
    yield re.split("_ASM|_genomic", name)[0]
    yield from re.findall(r"^GC[AF]_\d+\.\d+", name)


def _feature(genome: str, lineage: str, rank: str) -> tuple[str, str]:
    """A genome's domain, and its name in the profile. A genome of no named species stands for a species of its own."""
    names = {step[1]: step[2].strip() for step in map(RANKED_NAME.match, re.split("[;|]", lineage)) if step}
    domain = names.get("d") or ("Viruses" if "r" in names else names.get("k")) or "unclassified"  # r is a realm
    names |= {"k": domain, "s": names.get("s") or genome, "t": genome if rank == "strain" else ""}
    return domain, "|".join(clade(letter, names[letter]) for letter in "kpcofgst" if names.get(letter))

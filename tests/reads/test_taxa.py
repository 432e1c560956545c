"""Centrifuge's assignments, and the rules that turn them into a profile."""

import tarfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassbiome.demo.databases import write_taxonomy
from glassbiome.demo.dna import LETTERS, mutate, random_dna, write_fasta
from glassbiome.errors import UserError
from glassbiome.reads.programs import locate, run
from glassbiome.reads.taxa.assignments import load_assignments
from glassbiome.reads.taxa.centrifuge import classify, tally_assignments
from glassbiome.reads.taxa.centrifuge_index import index_centrifuge
from glassbiome.reads.taxa.counting import TaxonCounting
from glassbiome.reads.taxa.taxonomy import Node, Taxonomy, extract_taxonomy

GENUS, COLI, K12, O157, ALBERTII, HUMAN, PHIX, INSECT = 10, 11, 12, 13, 14, 9606, 20, 31
TREE = Taxonomy(
    {
        1: Node(1, "no rank", "root", 0),
        2: Node(1, "no rank", "Bacteria", 0),
        GENUS: Node(2, "genus", "Escherichia", 0),
        COLI: Node(GENUS, "species", "Escherichia coli", 0),
        K12: Node(COLI, "no rank", "K-12", 4000),
        O157: Node(COLI, "strain", "O157", 6000),
        ALBERTII: Node(GENUS, "species", "Escherichia albertii", 2500),
        2759: Node(1, "superkingdom", "Eukaryota", 0),
        HUMAN: Node(2759, "species", "Homo sapiens", 3_000_000),
        30: Node(2759, "genus", "Bacteria", 0),
        INSECT: Node(30, "species", "Bacteria ferula", 100_000),
        10239: Node(1, "superkingdom", "Viruses", 0),
        PHIX: Node(10239, "species", "phiX174", 5),
    }
)


def count(assignments, rank="species", taxonomy=TREE):
    counting = TaxonCounting(taxonomy, rank, ["Bacteria", "Archaea"], HUMAN, 2)
    abundances, fates = counting(Counter(assignments))
    return {counting.names[taxon]: value for taxon, value in abundances.items()}, +Counter(fates)


def by_last_name(abundances):
    return {name.rpartition("__")[2]: value for name, value in abundances.items()}


def test_strains_add_up_to_their_species_and_the_genus_is_reported_as_a_remainder():
    abundances, fates = count({(K12,): 10, (O157,): 10, (K12, O157): 15, (COLI,): 5, (ALBERTII,): 10, (GENUS,): 7})
    assert fates == {"reads_taxa": 50, "taxa_unresolved": 7}
    # 40 fragments of a 5,000-base genome are twice the copies of 10 fragments of a 2,500-base one.
    assert abundances == pytest.approx(
        {
            "k__Bacteria|g__Escherichia|s__Escherichia_coli": 50 * 2 / 3,
            "k__Bacteria|g__Escherichia|s__Escherichia_albertii": 50 / 3,
        }
    )


def test_at_strain_rank_the_species_fragments_follow_each_strains_own():
    abundances, _ = count({(K12,): 4, (O157,): 12, (K12, O157): 8, (COLI,): 8}, "strain")
    assert by_last_name(abundances) == pytest.approx({"K-12": 32 / 3, "O157": 64 / 3})  # 8 / 4000 against 24 / 6000


def test_a_species_needs_fragments_of_its_own():
    abundances, fates = count({(K12,): 2, (ALBERTII,): 1, (K12, ALBERTII): 100})
    assert by_last_name(abundances) == pytest.approx({"Escherichia_coli": 102})
    assert fates == {"reads_taxa": 102, "taxa_unresolved": 1}


def test_host_viruses_and_others_are_counted_apart():
    abundances, fates = count({(K12,): 999, (PHIX,): 1, (K12, PHIX): 2, (HUMAN,): 4, (INSECT,): 5, (): 6})
    assert by_last_name(abundances) == pytest.approx({"Escherichia_coli": 999})
    assert fates == {"reads_taxa": 999, "taxa_viruses": 3, "taxa_host": 4, "taxa_other": 5, "taxa_unclassified": 6}


@given(
    st.dictionaries(st.frozensets(st.sampled_from([*TREE.nodes, 404]), max_size=3).map(tuple), st.integers(1, 9)),
    st.sampled_from(["species", "strain"]),
)
def test_totals_reconcile(assignments, rank):
    abundances, fates = count(assignments, rank)
    assert fates.total() == sum(assignments.values())
    assert sum(abundances.values()) == pytest.approx(fates["reads_taxa"])


def test_a_fragment_counts_once_however_many_hits_it_has():
    five_hits = [b"0\tNC_1\t%d\t100\n" % taxid for taxid in (5, 4, 3, 2, 2)]
    lines = [*five_hits, b"1\tunclassified\t0\t0\n", b"2\tNC_1\t7\t44\n", b"3\tNC_1\t7\t45\n", b"4\tspecies\t7\t45\n"]
    assert tally_assignments(lines, 45) == {(2, 3, 4, 5): 1, (): 2, (7,): 1, (-7,): 1}


def test_assignments_of_format_1_still_open():
    assert load_assignments(Path(__file__).parent / "stored/v1.taxa.json") == {(): 3, (562,): 20, (562, 620): 4}


def test_species_follow_the_true_genome_copies_with_any_number_of_threads(world, fragments_in, tmp_path):
    for threads in (1, 2):
        classify(world.trimmed, tmp_path / f"{threads}.json", world.centrifuge, 45, threads)
    assert (tmp_path / "1.json").read_bytes() == (tmp_path / "2.json").read_bytes()
    abundances, fates = count(load_assignments(tmp_path / "1.json"), taxonomy=Taxonomy.load(world.taxonomy))
    origins = Counter(fragment[0].comment.split(":")[1] for fragment in fragments_in(world.trimmed))
    assert fates.total() == origins.total()
    assert (fates["taxa_host"], fates["taxa_viruses"]) == (origins["host/1"], origins["phiX/1"])
    truth = pd.read_csv(world.folder / "truth/taxa.tsv", sep="\t", index_col=0)["north03"]
    assert set(abundances) <= set(truth.index[truth > 0])
    assert (pd.Series(abundances) / fates["reads_taxa"]).sub(truth, fill_value=0).abs().sum() / 2 < 0.03


def test_reads_that_never_match_perfectly_still_count(world, fastq, tmp_path):
    """Centrifuge's own abundance column is zero for these."""
    pieces = [world.microbe[start : start + 100] for start in range(0, 7100, 10)]
    reads = [(f"r{i}", piece[:50] + "CGTA"["ACGT".index(piece[50])] + piece[51:]) for i, piece in enumerate(pieces)]
    odd = [("junk", "AC" * 50), ("unknown", "ACN" * 30), ("one", "A")]
    classify(fastq("reads.fq", *reads, *odd), tmp_path / "taxa.json", world.centrifuge, 45, 1)
    abundances, fates = count(load_assignments(tmp_path / "taxa.json"), taxonomy=Taxonomy.load(world.taxonomy))
    assert by_last_name(abundances) == pytest.approx({"Alphabacter_primus": 710})
    assert fates == {"reads_taxa": 710, "taxa_unclassified": 3}


@pytest.fixture
def assemblies(world, tmp_path):
    """Two assemblies of one species, the first with a plasmid, as the sources of an index."""
    lineage = ("Bacteria", "P", "C", "O", "F", "G", "G one")
    write_taxonomy(tmp_path, dict.fromkeys(["gi|1|ref|a|", "plasmid", "gi|2"], lineage))
    (tmp_path / "a.fa").write_text(f">gi|1|ref|a| first\n{world.host[:900]}\n>plasmid\n{world.host[900:1000]}\n")
    (tmp_path / "b.fa").write_text(f">gi|2|ref|b|\n{world.host[:1200]}\n")
    return [tmp_path / name for name in ("seqid2taxid.map", "nodes.dmp", "names.dmp", "a.fa", "b.fa")]


def test_two_assemblies_of_one_taxon_are_not_one_long_genome(assemblies, tmp_path):
    index_centrifuge(assemblies, tmp_path / "index", 1)
    extract_taxonomy(tmp_path / "index", tmp_path / "taxonomy.json")
    nodes = Taxonomy.load(tmp_path / "taxonomy.json").nodes.values()
    assert {node.name: node.length for node in nodes if node.length} == {"G one": 1100}


def test_a_sequence_without_a_taxid_is_named(assemblies, tmp_path):
    assemblies[-1].write_text(">stranger\nACGT\n")
    with pytest.raises(UserError, match=r"b\.fa: stranger is not in .*seqid2taxid\.map"):
        index_centrifuge(assemblies, tmp_path / "index", 1)


def test_an_index_that_was_cut_short_by_a_full_disk_is_not_kept(assemblies, fake_program, tmp_path):
    fake_program("centrifuge-build-bin", f'{locate("centrifuge-build-bin")} "$@"; truncate -s -200 index.3.cf')
    with pytest.raises(UserError):
        index_centrifuge(assemblies, tmp_path / "out/index", 1)
    assert not list((tmp_path / "out").iterdir())


def test_a_published_archive_is_unpacked_unless_it_is_cut_short(world, tmp_path):
    with tarfile.open(tmp_path / "db.tar.gz", "w:gz", compresslevel=1) as archive:
        for part in "123":
            archive.add(f"{world.centrifuge}.{part}.cf", f"db/p+h+v.{part}.cf")
    index_centrifuge([tmp_path / "db.tar.gz"], tmp_path / "whole/index", 1)
    extract_taxonomy(tmp_path / "whole/index", tmp_path / "taxonomy.json")
    assert (tmp_path / "taxonomy.json").read_bytes() == world.taxonomy.read_bytes()
    (tmp_path / "db.tar.gz").write_bytes((tmp_path / "db.tar.gz").read_bytes()[:-1000])
    with pytest.raises(UserError, match="not a whole tar archive"):
        index_centrifuge([tmp_path / "db.tar.gz"], tmp_path / "cut/index", 1)
    assert not list((tmp_path / "cut").iterdir())


@pytest.mark.parametrize("script", ['echo "readID\tseqID\ttaxID\thitLength"', 'CENTRIFUGE "$@" | head -n 100'])
def test_a_centrifuge_that_says_nothing_of_some_reads_is_not_believed(world, fake_program, tmp_path, script):
    fake_program("centrifuge-class", script.replace("CENTRIFUGE", locate("centrifuge-class")))
    with pytest.raises(UserError, match=r"centrifuge(-class)? ended without"):
        classify(world.trimmed, tmp_path / "taxa.json", world.centrifuge, 45, 1)
    assert not list(tmp_path.iterdir())


def test_reads_promoted_to_a_species_are_not_those_of_the_genome_filed_under_it(fastq, tmp_path):
    """Of eight strains, the first is filed under the species' own taxid, and only the last is in the sample."""
    rng, species = np.random.default_rng(0), ("Bacteria", "P", "C", "O", "F", "G", "G one")
    ancestor = random_dna(rng, 20_000)
    strains = {f"strain{i}": mutate(rng, ancestor, 0.001) for i in range(8)}
    write_fasta(tmp_path / "genomes.fa", strains.items())
    write_taxonomy(tmp_path, {name: (*species, name) for name in strains} | {"strain0": species})
    sources = [tmp_path / name for name in ("seqid2taxid.map", "nodes.dmp", "names.dmp", "genomes.fa")]
    index_centrifuge(sources, tmp_path / "index", 1)
    extract_taxonomy(tmp_path / "index", tmp_path / "taxonomy.json")
    genome = LETTERS[strains["strain7"]].tobytes().decode()
    reads = fastq("reads.fq", *((str(i), genome[i : i + 100]) for i in range(0, 19_900, 20)))
    classify(reads, tmp_path / "taxa.json", tmp_path / "index", 45, 1)
    assignments = load_assignments(tmp_path / "taxa.json")
    assert sum(count for taxids, count in assignments.items() if min(taxids, default=0) < 0) > 500
    abundances, _ = count(assignments, "strain", Taxonomy.load(tmp_path / "taxonomy.json"))
    assert by_last_name(abundances) == pytest.approx({"strain7": 995})


def test_a_prebuilt_index_with_several_genomes_under_one_taxid_gives_their_mean_length(tmp_path):
    """One species has three assemblies, of which one is a reversed draft. The other has two equal chromosomes."""
    rng = np.random.default_rng(0)
    first, second, third = (mutate(rng, genome, 0.01) for genome in [random_dna(rng, 60_000)] * 3)
    draft = {f"one_contig{i}": 3 - contig[::-1] for i, contig in enumerate(np.split(third, 6))}
    sequences = {"one_a": first, "one_plasmid": random_dna(rng, 3000), "one_b": second, **draft}
    sequences |= {f"two_{name}": random_dna(rng, 30_000) for name in "ab"}
    write_fasta(tmp_path / "genomes.fa", [(f"{name} described", bases) for name, bases in sequences.items()])
    (tmp_path / "genomes.fa").write_text((tmp_path / "genomes.fa").read_text().replace("\n>one_b", "NNNNNN\n>one_b"))
    write_taxonomy(tmp_path, {name: ("Bacteria", "P", "C", "O", "F", "G", name[:3]) for name in sequences})
    tables = ["--conversion-table", "seqid2taxid.map", "--taxonomy-tree", "nodes.dmp", "--name-table", "names.dmp"]
    run(["centrifuge-build-bin", *tables, "genomes.fa", "index"], tmp_path)
    extract_taxonomy(tmp_path / "index", tmp_path / "taxonomy.json")
    nodes = Taxonomy.load(tmp_path / "taxonomy.json").nodes.values()
    assert {node.name: node.genomes for node in nodes if node.length} == {"one": 3, "two": 1}
    assert sorted(node.length for node in nodes if node.length) == pytest.approx([60_000, 61_000], abs=2)

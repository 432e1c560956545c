"""The seed index: its parts against plain Python, and the genes that it finds against BWA's."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassbiome.errors import UserError
from glassbiome.reads.genes.catalog import map_catalog
from glassbiome.reads.genes.hits import GeneHits
from glassbiome.reads.references.indexes import index_catalog
from glassbiome.reads.seeds.building import build_index, index_genes
from glassbiome.reads.seeds.index import POSITION_BITS, open_index
from glassbiome.reads.seeds.minimizers import OFFSET_MASK, ORDER
from glassbiome.reads.seeds.sizing import GENE_SEED, HOST_WINDOW, gene_window, index_bytes
from glassbiome.reads.sequences import fasta
from glassbiome.reads.trimming.sample import trim_sample

OTHER_BASE = str.maketrans("ACGT", "CGTA")


def changed(sequence, *positions):
    return "".join(base.translate(OTHER_BASE) if i in positions else base for i, base in enumerate(sequence))


def sets_of(path):
    hits = GeneHits.load(path)
    sets = (tuple(genes.tolist()) for genes in np.split(hits.genes, hits.offsets[1:])[:-1])
    return Counter(dict(zip(sets, hits.fragments.tolist(), strict=True)))


@pytest.fixture
def genes_of(fastq, tmp_path):
    """How many of some single reads hit each set of a catalogue's genes."""

    def run(genes, reads, aligner="seeds", min_size=45, min_identity=95):
        (tmp_path / "genes.fa").write_text("".join(f">g{i}\n{gene}\n" for i, gene in enumerate(genes)))
        index_catalog(tmp_path / "genes.fa", tmp_path / aligner, aligner, 1)
        path = fastq("reads.fq", *((str(i), read) for i, read in enumerate(reads)))
        map_catalog(path, tmp_path / "hits.npz", tmp_path / aligner, aligner, min_size, min_identity, 1)
        return sets_of(tmp_path / "hits.npz")

    return run


def plain_minimizers(sequence, k, window):
    def rank(start):
        codes = ["ACTG".index(base) for base in sequence[start : start + k]]
        strands = (codes, [code ^ 2 for code in reversed(codes)])
        kmer = min(sum(code << 2 * i for i, code in enumerate(strand)) for strand in strands)
        return ((kmer + 1) * ORDER + 2**63) % 2**64 & ~OFFSET_MASK, start

    ranks = list(map(rank, range(len(sequence) - k + 1)))
    return {min(ranks[i : i + window])[1] for i in range(max(len(ranks) - window + 1, 1)) if ranks}


@given(st.lists(st.integers(0, 1200), min_size=1, max_size=4), st.sampled_from([1, 4, 13]))
def test_the_index_holds_each_sequences_minimizers_once(tmp_path_factory, dna, lengths, window):
    folder = tmp_path_factory.mktemp("index")
    sequences = [dna(seed, length) for seed, length in enumerate(lengths)]
    (folder / "in.fa").write_text("".join(f">s\n{sequence}\n" for sequence in sequences))
    build_index(folder / "in.fa", folder / "index", 19, lambda bases: window)
    index = open_index(folder / "index")
    entries = index.entries[: 6 * index.buckets[-1]].reshape(-1, 6) @ 256 ** np.arange(6)
    expected = [
        start + offset
        for start, sequence in zip(index.starts, sequences, strict=False)
        for offset in plain_minimizers(sequence, 19, window)
    ]
    assert sorted(entries >> 1 & 2**POSITION_BITS - 1) == sorted(expected)


@pytest.mark.parametrize("block", [7, 61, 1000])
def test_how_a_fasta_file_is_laid_out_changes_no_index(dna, tmp_path, monkeypatch, block):
    genes = [dna(seed, 200 + seed) for seed in range(9)]
    (tmp_path / "plain.fa").write_text("".join(f">g{i}\n{gene}\n" for i, gene in enumerate(genes)))
    wrapped = (f">g{i} a > b\r\n{gene[:60].lower()}\r\n{gene[60:]}\r\n\r\n" for i, gene in enumerate(genes))
    (tmp_path / "wrapped.fa").write_text("".join(wrapped).rstrip())
    index_genes(tmp_path / "plain.fa", tmp_path / "plain")
    monkeypatch.setattr(fasta, "BLOCK_BYTES", block)
    index_genes(tmp_path / "wrapped.fa", tmp_path / "wrapped")
    assert (tmp_path / "plain").read_bytes() == (tmp_path / "wrapped").read_bytes()


def test_the_size_is_foreseen_and_real_references_fit_in_11_gb(dna, tmp_path):
    (tmp_path / "in.fa").write_text(f">s\n{dna(1, 300_000)}\n")
    index_genes(tmp_path / "in.fa", tmp_path / "index")
    assert (tmp_path / "index").stat().st_size == pytest.approx(index_bytes(300_000, gene_window(300_000)), rel=0.03)
    assert max(index_bytes(7_400_000_000, gene_window(7_400_000_000)), index_bytes(3_100_000_000, HOST_WINDOW)) < 11e9


def test_an_index_that_is_cut_short_is_refused(world, tmp_path):
    (tmp_path / "index").write_bytes(world.seeds.read_bytes()[:-5000])
    with pytest.raises(UserError, match="not a complete seed index"):
        open_index(tmp_path / "index")


@pytest.fixture
def cases(dna):
    """A catalogue, and reads with the genes that they match."""
    first, second, shared, unit = dna(1, 600), dna(2, 600), dna(3, 200), dna(4, 30)
    with_ns = dna(5, 200) + "N" * 60 + dna(6, 200)
    genes = [first, second, dna(7, 100) + shared, shared + dna(8, 100), unit * 12, with_ns, dna(9, 45), dna(10, 20)]
    foreign = dna(11, 150)
    return genes, {
        "exact": (first[100:250], (0,)),
        "at 95%": (changed(first[100:200], *range(10, 50, 8)), (0,)),
        "at 94%": (changed(first[100:200], *range(10, 58, 8)), None),
        "an insertion": (first[100:170] + "AC" + first[170:248], (0,)),
        "a deletion near the end": (first[100:230] + first[233:253], (0,)),
        "Ns": (first[100:130] + "NN" + first[132:250], (0,)),
        "too many Ns": ("".join("N" if i % 12 == 6 and i > 24 else base for i, base in enumerate(first[:150])), None),
        "45 bases of the catalogue's start": (foreign[:105] + first[:45], (0,)),
        "44 bases of a gene's start": (changed(first[-106:], *range(106)) + second[:44], None),
        "45 bases of a gene's end": (second[-45:] + foreign[:105], (1,)),
        "across two neighbours": (first[-70:] + second[:80], (0, 1)),
        "a stretch that two genes share": (shared[20:170], (2, 3)),
        "a tandem repeat": ((unit * 6)[7:157], (4,)),
        "beside a gene's Ns": (with_ns[50:200], (5,)),
        "poly-A, which is no match for Ns": ("A" * 60, None),
        "a gene shorter than the read": (foreign[:50] + genes[6] + foreign[50:105], (6,)),
        "45 bases": (second[300:345], (1,)),
        "45 bases, two mismatches at the ends": (changed(second[300:345], 1, 44), (1,)),
        "45 bases, three mismatches": (changed(second[300:345], 5, 10, 40), None),
        "44 bases": (second[300:344], None),
        "foreign": (foreign, None),
    }


@pytest.mark.parametrize("aligner", ["seeds", "bwa"])
def test_each_kind_of_read_matches_its_genes_on_both_strands(genes_of, cases, reverse_complement, aligner):
    genes, reads = cases
    if aligner == "bwa":  # which gives a read across two neighbours in the file to neither
        del reads["across two neighbours"]
    found = {name: genes_of(genes, [read, reverse_complement(read)], aligner) for name, (read, _) in reads.items()}
    assert found == {name: {matches: 2} if matches else {} for name, (_, matches) in reads.items()}


@pytest.mark.parametrize("aligner", ["seeds", "minimap2", "bwa"])
def test_every_gene_with_a_shared_stretch_is_reported(genes_of, dna, aligner):
    shared = dna(0, 300)
    genes = [dna(seed, 100) + shared + dna(-seed - 100, 100) for seed in range(1, 31)]
    assert genes_of(genes, [shared[i : i + 150] for i in range(100)], aligner) == {tuple(range(30)): 100}


def test_the_thresholds_are_the_settings(genes_of, dna):
    gene = dna(1, 500)
    reads = [changed(gene[:100], *range(30, 100, 9)), gene[200:235]]
    assert genes_of([gene], reads) == {}
    assert genes_of([gene], reads, min_identity=92) == genes_of([gene], reads, min_size=35) == {(0,): 1}


def test_real_reads_hit_the_genes_that_bwa_finds(public_data, tmp_path):
    """Shigella's reads, against pieces of E. coli's first million bases, with the densest and the IGC's seeds."""
    genome = next(fasta.read_fasta(public_data / "sequences/genomes/Escherichia_coli_K12_MG1655.fna.gz")).sequence
    catalog, reads = tmp_path / "genes.fa", tmp_path / "reads.fq.gz"
    catalog.write_text("".join(f">{i}\n{genome[i : i + 750]}\n" for i in range(0, 1_000_000, 800)))
    trim_sample([[public_data / "sequences/reads/raw_nextera_R1.fastq.gz"]], reads, tmp_path / "t.json", 20, 45, 33)
    index_catalog(catalog, tmp_path / "bwa", "bwa", 1)
    map_catalog(reads, tmp_path / "bwa.npz", tmp_path / "bwa", "bwa", 45, 95, 1)
    theirs = sets_of(tmp_path / "bwa.npz")
    for bases in (0, 7_400_000_000):
        build_index(catalog, tmp_path / "seeds", GENE_SEED, lambda _, bases=bases: gene_window(bases))
        map_catalog(reads, tmp_path / "seeds.npz", tmp_path / "seeds", "seeds", 45, 95, 1)
        ours = sets_of(tmp_path / "seeds.npz")
        assert (ours & theirs).total() > 0.98 * max(ours.total(), theirs.total()) > 3000

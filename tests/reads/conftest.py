import os
import random
from pathlib import Path
from types import SimpleNamespace

import dnaio
import pytest

from glassbiome.demo.design import Design
from glassbiome.demo.study import simulate
from glassbiome.reads.genes.gene_map import build_gene_map
from glassbiome.reads.references.indexes import index_bwa, index_minimap2
from glassbiome.reads.seeds.building import index_genes, index_host_screen
from glassbiome.reads.sequences.fasta import read_fasta, sequence_lengths
from glassbiome.reads.taxa.centrifuge_index import index_centrifuge
from glassbiome.reads.taxa.taxonomy import extract_taxonomy
from glassbiome.reads.trimming.sample import trim_sample


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """A simulated study with all its indexes and one deep, trimmed sample, in a folder with an awkward name."""
    folder = tmp_path_factory.mktemp("world") / "a study, & 'more'"
    simulate(folder, Design(cohorts=1, controls=3, adenomas=0, cases=0, fragments=12_000))
    given = folder / "references"
    world = SimpleNamespace(
        folder=folder,
        references=given,
        host=next(read_fasta(given / "host.fa.gz")).sequence,
        microbe=next(read_fasta(given / "genomes.fa.gz")).sequence,
        **{name: folder / name for name in ("host_bwa", "screen", "seeds", "bwa", "minimap2", "centrifuge")},
        gene_map=folder / "genes.npz",
        taxonomy=folder / "taxonomy.json",
        trimmed=folder / "trimmed.fastq.gz",
    )
    index_bwa(given / "host.fa.gz", world.host_bwa)
    index_host_screen(given / "host.fa.gz", world.screen)
    index_genes(given / "catalog.fa.gz", world.seeds)
    index_bwa(given / "catalog.fa.gz", world.bwa)
    index_minimap2(given / "catalog.fa.gz", world.minimap2, 1)
    build_gene_map(sequence_lengths(given / "catalog.fa.gz"), "catalog", given / "annotations.tsv", world.gene_map)
    sources = [given / name for name in ("seqid2taxid.map", "nodes.dmp", "names.dmp", "genomes.fa.gz")]
    index_centrifuge(sources, world.centrifuge, 1)
    extract_taxonomy(world.centrifuge, world.taxonomy)
    run = [folder / f"reads/north03_{mate}.fastq.gz" for mate in (1, 2)]
    trim_sample([run], world.trimmed, folder / "tally.json", 20, 45, "auto")
    return world


@pytest.fixture(scope="session")
def fragments_in():
    """Reads one of the workflow's own files, with another parser than ours, as tuples of mates."""

    def read(path):
        with dnaio.open(path, fileformat="fastq", open_threads=0) as file:
            records = iter(file)
            return [(record, next(records)) if record.id.endswith("/1") else (record,) for record in records]

    return read


@pytest.fixture
def fastq(tmp_path):
    """Writes (name, sequence) or (name, sequence, qualities) tuples to a file."""

    def write(name, *reads):
        path = tmp_path / name
        reads = [(*read, "I" * len(read[1]))[:3] for read in reads]
        path.write_text("".join("@{}\n{}\n+\n{}\n".format(*read) for read in reads))
        return path

    return write


@pytest.fixture
def fake_program(tmp_path_factory, monkeypatch):
    """Puts a shell script ahead of an installed program."""
    folder = tmp_path_factory.mktemp("bin")
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(name, script):
        Path(folder, name).write_text(f"#!/bin/sh\n{script}\n")
        Path(folder, name).chmod(0o755)

    return install


@pytest.fixture(scope="session")
def dna():
    """Random sequence, from a seed."""
    return lambda seed, length: "".join(random.Random(seed).choices("ACGT", k=length))


@pytest.fixture(scope="session")
def reverse_complement():
    return lambda sequence: sequence.translate(str.maketrans("ACGT", "TGCA"))[::-1]

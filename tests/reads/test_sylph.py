"""sylph's profile, against a simulated community's truth."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from glassbiome.demo.dna import mutate, random_dna, write_fasta
from glassbiome.demo.sequencing import Sequencer
from glassbiome.errors import UserError
from glassbiome.reads.counts import load_labels, load_values
from glassbiome.reads.taxa import sylph
from glassbiome.reads.taxa.sylph import profile_sample, sketch_genomes
from glassbiome.reads.taxa.sylph_counting import count_sylph
from glassbiome.reads.trimming.sample import trim_sample

GENUS = "d__Bacteria;p__P;c__C;o__O;f__F;g__G"
LINEAGE = "k__Bacteria|p__P|c__C|o__O|f__F|g__G"


@pytest.fixture(scope="module")
def community(tmp_path_factory):
    """Genomes a and b at 3 copies to 1, in paired and single runs. A fifth of the reads are of no known genome."""
    folder, rng = tmp_path_factory.mktemp("sylph"), np.random.default_rng(0)
    genomes = {"a": random_dna(rng, 100_000), "b": random_dna(rng, 200_000)}
    for name, genome in (genomes | {"relative": mutate(rng, genomes["a"], 0.1)}).items():
        write_fasta(folder / f"{name}.fna.gz", [("one", genome[:30_000]), ("two", genome[30_000:])])
    (folder / "taxonomy.tsv").write_text(
        "".join(f"{name}.fna\t{GENUS};s__G {name}\n" for name in [*genomes, "relative"])
    )
    sequencer = Sequencer(genomes | {"unknown": random_dna(rng, 125_000)}, divergence=0.01)
    runs = [[folder / "1.fq", folder / "2.fq"], [folder / "single.fq"]]
    for run in runs:
        sequencer.write(rng, sequencer.shear(rng, np.array([3, 2, 1.25]), 15_000), run)
    trim_sample(runs, folder / "reads.fq.gz", folder / "tally.json", 20, 45, 33)
    sketch_genomes(sorted(folder.glob("*.fna.gz")), folder / "db.syldb")
    profile_sample(folder / "reads.fq.gz", folder / "sample.json", folder / "db.syldb", 1)
    return SimpleNamespace(**{path.name.partition(".")[0]: path for path in folder.iterdir()})


def count(stored, taxonomy, output, rank="species"):
    count_sylph({"s": stored}, taxonomy, rank, ["Bacteria", "Archaea"], output)
    features, tallies = load_labels(output)
    return dict(zip(features, load_values(output)[0].tolist(), strict=True)), tallies["s"]["reads_sylph"]


def test_species_follow_the_true_genome_copies(community, tmp_path):
    values, counted = count(community.sample, community.taxonomy, tmp_path / "counts.npz")
    shares = {name: value / counted for name, value in values.items()}
    assert shares == pytest.approx({f"{LINEAGE}|s__G_a": 0.75, f"{LINEAGE}|s__G_b": 0.25}, abs=0.03)
    fragments = json.loads(community.tally.read_text())["reads_trimmed"]
    assert json.loads(community.sample.read_text())["fragments"] == fragments
    assert counted == pytest.approx(0.8 * fragments, rel=0.15)


def test_reading_the_database_in_parts_changes_nothing(community, tmp_path, monkeypatch):
    monkeypatch.setattr(sylph, "GENOMES_AT_ONCE", 1)
    profile_sample(community.reads, tmp_path / "again.json", community.db, 2)
    assert (tmp_path / "again.json").read_bytes() == community.sample.read_bytes()


def test_a_sample_with_no_reads_has_no_genome(community, fastq, tmp_path):
    profile_sample(fastq("none.fq"), tmp_path / "none.json", community.db, 1)
    assert count(tmp_path / "none.json", community.taxonomy, tmp_path / "counts.npz") == ({}, 0)


@pytest.mark.parametrize("damage", [lambda data: data[:-100], lambda data: b"", lambda data: b"<html>Not found</html>"])
def test_a_damaged_database_is_refused(community, tmp_path, damage):
    (tmp_path / "db.syldb").write_bytes(damage(community.db.read_bytes()))
    with pytest.raises(UserError, match="not a complete sylph database"):
        profile_sample(community.reads, tmp_path / "sample.json", tmp_path / "db.syldb", 1)


def test_genomes_are_found_under_the_names_that_taxonomies_give_them(tmp_path, caplog):
    names = ["db/GCF_000001.1_genomic.fna.gz", "GCA_000002.2_PDT01.1_genomic.fna", "bin.3.fa", "yeast.fa"]
    genomes = [{"name": name, "taxonomic_abundance": 25, "sequence_abundance": 10, "own_share": 1} for name in names]
    genomes[0]["own_share"] = 0.5  # the rest went to the next, which is of its species
    (tmp_path / "s.json").write_text(json.dumps({"format": 1, "fragments": 1000, "genomes": genomes}))
    rows = [
        "genome\tlineage",
        f"RS_GCF_000001.1\t{GENUS};s__G a",
        f"GCA_000002.2\t{GENUS};s__G a",
        f"bin.3\t{GENUS};s__",
    ]
    (tmp_path / "t.tsv").write_text("\n".join(rows))
    with pytest.raises(UserError, match=r"no lineage for yeast\.fa"):
        count(tmp_path / "s.json", tmp_path / "t.tsv", tmp_path / "c.npz")
    (tmp_path / "t.tsv").write_text("\n".join([*rows, "yeast.fa\td__Eukaryota;k__Fungi;s__Yeast"]))
    expected = {f"{LINEAGE}|s__G_a": 150, f"{LINEAGE}|s__bin.3": 100}
    values, counted = count(tmp_path / "s.json", tmp_path / "t.tsv", tmp_path / "c.npz")
    assert (values, counted) == (pytest.approx(expected), 250)
    assert "also found 'Eukaryota'" in caplog.text
    assert (
        f"{LINEAGE}|s__G_a|t__GCA_000002.2"
        in count(tmp_path / "s.json", tmp_path / "t.tsv", tmp_path / "c.npz", "strain")[0]
    )

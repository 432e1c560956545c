"""Other profilers' tables: worked cases."""

import json
import logging

import pytest

from glassbiome.errors import UserError
from glassbiome.tables.importing import read_table


@pytest.fixture
def counts(tmp_path, caplog):
    caplog.set_level(logging.INFO)

    def counts(text, **options):
        (tmp_path / "S1.txt").write_text(text)
        return read_table(tmp_path / "S1.txt", ["S1"], **options)["S1"].to_dict()

    return counts


METAPHLAN = """\
#mpa_vJun23_CHOCOPhlAnSGB_202403
#SampleID\tMetaphlan_Analysis
#clade_name\tNCBI_tax_id\trelative_abundance\tadditional_species
UNCLASSIFIED\t-1\t20\t
k__B\t2\t80\t
k__B|g__G\t2|10\t70\t
k__B|g__H\t2|20\t10\t
k__B|g__G|s__G_a\t2|10|11\t40\tk__B|g__G|s__G_x,k__B|g__G|s__G_y
k__B|g__G|s__G_b\t2|10|12\t30\t
k__B|g__G|s__G_a|t__1\t2|10|11|\t25\t
k__B|g__G|s__G_a|t__2\t2|10|11|\t15\t
"""


def test_metaphlan_gives_one_rank_and_reports_the_rest(counts, caplog):
    assert counts(METAPHLAN) == {"k__B|g__G|s__G_a": 40, "k__B|g__G|s__G_b": 30}
    assert "only above the rank in use (10.0% of the abundance)" in caplog.text
    assert "not assigned (20.0% of the abundance): 'UNCLASSIFIED'" in caplog.text
    assert counts(METAPHLAN, rank="genus") == {"k__B|g__G": 70, "k__B|g__H": 10}
    assert counts(METAPHLAN, rank="strain") == {"k__B|g__G|s__G_a|t__1": 25, "k__B|g__G|s__G_a|t__2": 15}
    with pytest.raises(UserError, match="do not give their family"):
        counts(METAPHLAN, rank="family")


def test_a_models_features_set_the_rank(counts):
    assert counts(METAPHLAN, features=["k__B|g__H", "k__B|g__Z"]) == {"k__B|g__G": 70, "k__B|g__H": 10}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ({"k__B|s__a|t__1": 1, "k__B|s__a|t__2": 2}, {"k__B|s__a": 3}),
        ({"k__B|g__G": 1, "k__B|g__H": 2}, {"k__B|g__G": 1, "k__B|g__H": 2}),
        ({"k__B": 3, "k__B.g__G": 3, "k__B.g__G.s__a": 2}, {"k__B|g__G|s__a": 2}),
        ({"p__P": 3, "g__G": 3, "s__G_a": 2}, {"s__G_a": 2}),
        ({"d__B; g__G; s__a": 1, "d__B;g__G;__": 2}, {"d__B|g__G|s__a": 1, "d__B|g__G|s__G_unclassified": 2}),
        ({"Metabolism": 3, "Metabolism|Energy": 2, "Transport": 1}, {"Metabolism|Energy": 2, "Transport": 1}),
        ({"d__B": 3, "d__B|k__Bati": 3, "d__B|k__Bati|x__X": 3, "d__B|k__Bati|x__X|s__a": 2}, {"d__B|s__a": 2}),
        ({"k__B|g__G": 1, "k__B|g__G|s__a": 5}, {"k__B|g__G|s__G_unclassified": 1, "k__B|g__G|s__a": 5}),
        ({"UNGROUPED|unclassified": 9, "K00001": 3, "K00001|g__G.s__G_a": 2, "K00001|unclassified": 1}, {"K00001": 3}),
        ({"K00001|g__G.s__G_a": 2, "K00001|unclassified": 1}, {"K00001|g__G.s__G_a": 2, "K00001|unclassified": 1}),
    ],
)
def test_nothing_is_counted_twice(counts, rows, expected):
    assert counts("x\tS1_Abundance-RPKs\n" + "".join(f"{name}\t{n}\n" for name, n in rows.items())) == expected


def test_kind_picks_one_of_ngless_feature_types(counts):
    text = "\tS1.sam\nko:-1\t5\nko:K00001\t2\nog:-1\t4\nog:COG0001\t3\n"
    assert counts(text, kind="kegg") == counts(text, features=["K00001"]) == {"K00001": 2}
    assert counts(text, kind="eggnog") == {"COG0001": 3}


def test_otus_are_summed_by_their_taxonomy(counts):
    text = "#OTU ID\tS1\ttaxonomy\n1\t2\tB; P\n2\t3\tk__B; p__P; c__\n3\t4\tUnassigned\n"
    assert counts(text, rank="class") == {"k__B|p__P|c__P_unclassified": 5}
    assert list(counts(text, rank="strain").values()) == [2, 3]


KRAKEN = """\
 50.00\t20\t20\tU\t0\tunclassified
 50.00\t20\t1\tR\t1\troot
 40.00\t16\t0\tR2\t2\t  Bacteria
 40.00\t16\t0\tK\t3379134\t    Pseudomonadati
 30.00\t12\t0\tF\t543\t      Enterobacteriaceae
 30.00\t12\t2\tG\t561\t        Escherichia
 25.00\t10\t3\tS\t562\t          Escherichia coli
 10.00\t4\t4\tS1\t83333\t            Escherichia coli K-12
  7.50\t3\t3\tS1\t83334\t            Escherichia coli O157:H7
 10.00\t4\t4\tS\t77133\t      uncultured bacterium
  7.50\t3\t0\tD\t2759\t  Eukaryota
  7.50\t3\t3\tS\t9606\t    Homo sapiens
"""
GENUS = "k__Bacteria|f__Enterobacteriaceae|g__Escherichia"


def test_kraken_sums_descendants_and_leaves_out_the_host(counts, caplog):
    assert counts(KRAKEN) == {f"{GENUS}|s__Escherichia_coli": 10, "k__Bacteria|s__uncultured_bacterium": 4}
    assert all(f in caplog.text for f in ("not assigned (50.0%", "rank in use (7.5%", "the host (7.5%"))
    assert counts(KRAKEN, rank="genus") == {GENUS: 12}
    assert list(counts(KRAKEN, rank="strain").values()) == [4, 3]


def test_a_cut_kraken_report_is_refused(counts):
    with pytest.raises(UserError, match="row 12 is not a whole row"):
        counts(KRAKEN[:-25])


def test_a_report_with_nothing_classified_is_left_out(tmp_path, caplog):
    for name, text in {"S1": KRAKEN, "S2": "100.00\t9\t9\tU\t0\tunclassified\n", "S3": ""}.items():
        (tmp_path / f"{name}.kreport").write_text(text)
    assert list(read_table(sorted(tmp_path.iterdir()), ["S1", "S2", "S3"])) == ["S1"]
    assert "2 samples whose abundances are all 0: 'S2', 'S3'" in caplog.text


CENTRIFUGE = """\
name\ttaxID\ttaxRank\tgenomeSize\tnumReads\tnumUniqueReads\tabundance
Escherichia\t561\tgenus\t0\t7\t7\t0.0
Escherichia coli\t562\tspecies\t5000000\t90\t30\t0.0
Escherichia coli K-12\t83333\tleaf\t4600000\t80\t20\t0.6
Escherichia coli O157:H7\t83334\tleaf\t5500000\t70\t10\t0.4
Parvimonas micra\t33033\tspecies\t1600000\t712\t710\t0.0
Gemella morbillorum M424\t562982\tleaf\t1700000\t5\t5\t0.0
"""


def test_centrifuge_counts_come_from_reads_summed_to_one_rank(counts, caplog):
    assert counts(CENTRIFUGE) == {
        "g__Escherichia|s__Escherichia_coli": 60,
        "g__Parvimonas|s__Parvimonas_micra": 710,
        "g__Gemella|s__Gemella_morbillorum": 5,
    }
    assert "above the rank in use (0.9% of the abundance): 'Escherichia'" in caplog.text
    assert counts(CENTRIFUGE, rank="genus") == {"g__Escherichia": 67, "g__Parvimonas": 710, "g__Gemella": 5}
    with pytest.raises(UserError, match="centrifuge-kreport"):
        counts(CENTRIFUGE, rank="family")


def test_merged_bracken_gives_reads_not_fractions(counts):
    header = "name\ttaxonomy_id\ttaxonomy_lvl\tS1.bracken_num\tS1.bracken_frac\tS2.bracken_num\tS2.bracken_frac\n"
    assert counts(header + "Escherichia coli\t562\tS\t30\t1.0\t4\t1.0\n") == {"s__Escherichia_coli": 30}


def test_biom_without_taxonomy_and_bad_biom(counts):
    def biom(value):
        rows, columns = ([{"id": name, "metadata": None}] for name in ("K00001", "S1"))
        matrix = {"matrix_type": "sparse", "matrix_element_type": "float", "shape": [1, 1], "data": [[0, 0, value]]}
        return json.dumps({"rows": rows, "columns": columns, "type": None, "generated_by": "", "date": "", **matrix})

    assert counts(biom(2.5)) == {"K00001": 2.5}
    with pytest.raises(UserError, match=r"observation K00001, sample S1: -1\.0"):
        counts(biom(-1))
    with pytest.raises(UserError, match="not a valid BIOM table"):
        counts(biom(1)[:-9])

"""The counting rules, worked by hand."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from glassbiome.reads.genes.counting import Counting
from glassbiome.reads.genes.hits import GeneHits

# Genes 0 and 1 carry A, gene 2 carries B, gene 3 carries C and D, and gene 4 nothing.
LENGTHS = np.array([100, 400, 200, 500, 300])
MEMBERSHIP = csr_array(np.array([[1, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 1], [0, 0, 0, 0]], np.int8))
# A has 3 fragments of its own and B has 1; 8 fit both; 2 fit C and D; 5 fit no feature.
HITS = GeneHits.tally([{0}] * 2 + [{0, 1}] + [{2, 4}] + [{1, 2}] * 8 + [{3}] * 2 + [{4}] * 5, 0)


def count(*settings):
    values, counted = Counting(LENGTHS, MEMBERSHIP, *settings)(HITS)
    assert counted == (4 if "unique_only" in settings else 14)
    return values


@pytest.mark.parametrize(
    ("multiple", "expected"),
    [("dist1", [9, 3, 1, 1]), ("1overN", [7, 5, 1, 1]), ("all1", [11, 9, 2, 2]), ("unique_only", [3, 1, 0, 0])],
)
def test_ambiguity_is_judged_on_features_not_genes(multiple, expected):
    assert count(multiple, "raw") == pytest.approx(expected)


def test_dist1_divides_each_fragment_by_its_own_gene_and_keeps_the_total():
    own_a, own_b = 2 / 100 + (1 / 100 + 1 / 400) / 2, 1 / 200
    to_a = 8 * own_a / (own_a + own_b)
    normed = np.array([own_a + to_a / 400, own_b + (8 - to_a) / 200, 1 / 500, 1 / 500])
    assert count("dist1", "normed") == pytest.approx(normed)
    assert count("dist1") == pytest.approx(normed * 14 / normed.sum())
    assert count("dist1", "fpkm") == pytest.approx(normed * 1e9 / 14)


def test_by_default_only_the_choice_between_genes_is_ambiguous():
    # Of 6 shared fragments gene 0 gets x, where x / (6 - x) = ((1 + x) / 100) / ((10 - x) / 400).
    x = (10 + 388**0.5) / 6
    hits = GeneHits.tally([{0}] + [{1}] * 4 + [{0, 1}] * 6 + [{2}] * 3 + [{3}] * 2, 0)

    def by_gene(*settings):
        return Counting(LENGTHS, MEMBERSHIP, "by_gene", *settings)(hits)[0]

    assert by_gene("raw") == pytest.approx([11, 3, 2, 2])  # C and D each get all of gene 3's
    normed = np.array([(1 + x) / 100 + (10 - x) / 400, 3 / 200, 2 / 500, 2 / 500])
    assert by_gene("normed") == pytest.approx(normed)
    assert by_gene("scaled") == pytest.approx(normed * 16 / normed.sum())
    assert by_gene("normed", "group") == pytest.approx([11 / 500, 3 / 200, 2 / 500, 2 / 500])


def test_an_unannotated_genes_reads_do_not_go_to_its_annotated_relative():
    hits = GeneHits.tally([{4}] * 15 + [{2, 4}] * 10 + [{0}] * 3, 0)
    values, counted = Counting(LENGTHS, MEMBERSHIP)(hits)
    assert (values, counted) == (pytest.approx([3, 0, 0, 0], abs=0.1), 3)


def test_a_homolog_that_fits_only_some_of_two_equal_genes_fragments_loses_them():
    hits = GeneHits.tally([{0, 1}] * 10 + [{0, 1, 2}] * 10, 0)
    assert Counting(np.array([300] * 3), normalization="raw")(hits)[0] == pytest.approx([10, 10, 0], abs=0.001)


def test_a_group_nested_in_another_keeps_its_genes_fragments():
    """Both genes are in the wide group, and only the second is in the narrow one too."""
    nested = csr_array(np.array([[1, 0], [1, 1]], np.int8))
    hits = GeneHits.tally([{0}] * 30 + [{1}] * 10, 0)
    assert Counting(np.array([300, 300]), nested, normalization="raw")(hits)[0] == pytest.approx([40, 10])
    assert Counting(np.array([300, 300]), nested, "dist1", "raw")(hits)[0] == pytest.approx([40, 0])


@given(st.lists(st.frozensets(st.integers(0, 6), min_size=1), max_size=40), st.integers(1, 5))
def test_batches_merge_into_one_count_for_each_set(gene_sets, parts):
    hits = GeneHits.merge([GeneHits.tally(gene_sets[i::parts], 0) for i in range(parts)], 0)
    found = [frozenset(genes.tolist()) for genes in np.split(hits.genes, hits.offsets[1:])[:-1]]
    assert sorted(zip(map(sorted, found), hits.fragments, strict=True)) == sorted(
        (sorted(genes), count) for genes, count in Counter(gene_sets).items()
    )


def test_nglesss_normed_divides_by_all_the_genes_of_a_group():
    to_a = 8 * (3 / 500) / (3 / 500 + 1 / 200)
    assert count("dist1", "normed", "group") == pytest.approx([(3 + to_a) / 500, (9 - to_a) / 200, 1 / 500, 1 / 500])


def test_genes_share_a_fragment_by_their_own_fragments_per_base():
    hits = GeneHits.tally([{0}, {1}, {1}, *[{0, 1}] * 6], 0)
    assert Counting(LENGTHS, None, "dist1", "raw")(hits)[0] == pytest.approx([1 + 4, 2 + 2, 0, 0, 0])


@given(
    st.lists(st.sets(st.integers(0, 4), min_size=1), max_size=20),
    st.sampled_from(["dist1", "1overN"]),
    st.sampled_from(["raw", "scaled"]),
    st.sampled_from(["gene", "group"]),
)
def test_each_annotated_fragment_counts_once(gene_sets, multiple, normalization, length):
    values, counted = Counting(LENGTHS, MEMBERSHIP, "by_gene", "scaled", length)(GeneHits.tally(gene_sets, 0))
    assert values.sum() == pytest.approx(counted)
    values, counted = Counting(LENGTHS, MEMBERSHIP, multiple, normalization, length)(GeneHits.tally(gene_sets, 0))
    assert values.sum() == pytest.approx(counted)
    assert counted == sum(genes != {4} for genes in gene_sets)
    assert (values >= 0).all()

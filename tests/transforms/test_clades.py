import numpy as np
import pytest

from glassbiome.data.abundances import Abundances
from glassbiome.transforms.clades import Terms

SPECIES = ["f__A|g__B|s__1", "f__A|g__B|s__2", "f__A|g__C|s__3", "f__D|g__E|s__4", "f__D|g__E|s__5"]


def test_a_clade_sums_its_features_and_none_repeats_another():
    terms = Terms(Abundances.close(np.array([[1, 2, 3, 4, 10]]), SPECIES), ["genus", "family"])
    distinct = np.flatnonzero(terms.available(np.ones(5, bool)))[5:]
    assert [terms.names[term] for term in distinct] == ["f__A", "f__A|g__B", "f__D|g__E"]
    np.testing.assert_allclose(terms.values[0, distinct], [0.3, 0.15, 0.7], rtol=1e-6)
    assert [terms.members(term) for term in (2, 6)] == [[2], [0, 1]]


def test_names_without_a_lineage_have_no_clades():
    assert Terms(Abundances.close(np.ones((1, 2)), ["K00001", "a|b"]), ["genus"]).names == ["K00001", "a|b"]


def test_closing_knows_counts_and_leaves_an_empty_sample_empty():
    table = Abundances.close(np.array([[1, 3], [0.5, 1.5], [0, 0]]), ["a", "b"])
    assert table.proportions.tolist() == [[0.25, 0.75], [0.25, 0.75], [0, 0]]
    assert table.are_counts.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("seen", "clades"),
    [("1111", ["f__F", "f__F|g__A"]), ("1100", ["f__F|g__A"]), ("1010", ["f__F"]), ("0011", [])],
)
def test_a_clade_needs_two_seen_taxa_directly_beneath_it(seen, clades):
    features = ["f__F|g__A|s__1", "f__F|g__A|s__2", "f__F|g__B|s__3", "f__G|g__C|s__4"]
    terms = Terms(Abundances.close(np.ones((1, 4)), features), ["family", "genus"])
    available = terms.available(np.array([mark == "1" for mark in seen]))
    assert [name for name, usable in zip(terms.names[4:], available[4:], strict=True) if usable] == clades
    assert np.flatnonzero(terms.overlaps(np.arange(6))[0]).tolist() == [0, 4, 5]

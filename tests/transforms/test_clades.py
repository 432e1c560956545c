import numpy as np

from glassbiome.data.abundances import Abundances
from glassbiome.transforms.clades import Terms

SPECIES = ["f__A|g__B|s__1", "f__A|g__B|s__2", "f__A|g__C|s__3", "f__D|g__E|s__4", "f__D|g__E|s__5"]


def test_a_clade_sums_its_features_and_none_repeats_another():
    terms = Terms(Abundances.close(np.array([[1, 2, 3, 4, 10]]), SPECIES), ["genus", "family"])
    assert terms.names[5:] == ["f__A", "f__A|g__B", "f__D|g__E"]
    np.testing.assert_allclose(terms.values[0, 5:], [0.3, 0.15, 0.7], rtol=1e-6)
    assert [terms.members(term) for term in (2, 6)] == [[2], [0, 1]]


def test_names_without_a_lineage_have_no_clades():
    assert Terms(Abundances.close(np.ones((1, 2)), ["K00001", "a|b"]), ["genus"]).names == ["K00001", "a|b"]


def test_closing_knows_counts_and_leaves_an_empty_sample_empty():
    table = Abundances.close(np.array([[1, 3], [0.5, 1.5], [0, 0]]), ["a", "b"])
    assert table.proportions.tolist() == [[0.25, 0.75], [0.25, 0.75], [0, 0]]
    assert table.are_counts.tolist() == [True, False, True]

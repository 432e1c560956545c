import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from glassbiome.tables.profiles import as_profile, profile_kind, read_profile, write_profile
from glassbiome.tables.tsv import read_tsv, write_tsv

IDS = ["007", "7", "1e5", "NA", "S.1", 'a "b"', "µ 1"]


@given(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=7), elements=st.floats(0, 1e300)))
def test_a_profile_comes_back_exactly(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("profile") / "p.tsv.gz"
    frame = as_profile(values, IDS[: len(values)], IDS[::-1][: values.shape[1]])
    write_profile(frame, path)
    pd.testing.assert_frame_equal(read_profile(path), frame, check_exact=True)


def test_a_profile_is_plain_tsv_whose_bytes_hold_no_name_or_time(tmp_path):
    frame = pd.DataFrame([[0.0, 10.0], [0.25, 100.05]], ["a", "b"], ["S1", "S2"])
    write_profile(frame, tmp_path / "one.tsv.gz")
    write_profile(frame, tmp_path / "two.tsv.gz")
    data = (tmp_path / "one.tsv.gz").read_bytes()
    assert gzip.decompress(data) == b"feature\tS1\tS2\na\t0\t10\nb\t0.25\t100.05\n"
    assert data == (tmp_path / "two.tsv.gz").read_bytes()
    assert data[4:8] == bytes(4)


def test_a_profile_never_holds_nan(tmp_path):
    with pytest.raises(ValueError, match="finite"):
        write_profile(pd.DataFrame([[np.nan]], ["a"], ["S1"]), tmp_path / "p.tsv.gz")


def test_a_profile_may_have_no_features(tmp_path):
    write_profile(as_profile(np.zeros((0, 2)), [], ["S1", "S2"]), tmp_path / "p.tsv.gz")
    assert read_profile(tmp_path / "p.tsv.gz").shape == (0, 2)


@pytest.mark.parametrize("name", ["t.tsv", "t.tsv.gz"])
def test_ids_stay_text_in_result_tables(tmp_path, name):
    frame = pd.DataFrame({"sample": IDS, "condition": [""] * 7, "auroc": [0.1 + 0.2] * 6 + [np.nan]})
    write_tsv(frame, tmp_path / name)
    pd.testing.assert_frame_equal(read_tsv(tmp_path / name), frame, check_exact=True)


@pytest.mark.parametrize(
    ("features", "kind"),
    [
        (["k__Bacteria|s__Escherichia_coli", "s__X"], "taxa"),
        (["Leptospira weilii [ref_mOTU_v3_00002]"], "taxa"),
        (["K00001", "ko:K00002", "NA"], "kegg"),
        (["COG0001", "ENOG4105C3G", "0XNMH@NOG", "4NEFA@976", "NOG12793"], "eggnog"),
        (["GH13", "K00001"], "other"),
        ([], "other"),
    ],
)
def test_kind_follows_most_names(features, kind):
    assert profile_kind(features) == kind

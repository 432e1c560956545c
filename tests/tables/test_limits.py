"""Tables past the stated limits are refused before their values are read, in little memory."""

import gzip
import tracemalloc

import pytest

from glassbiome.errors import UserError
from glassbiome.tables.formats.cells import CellReader
from glassbiome.tables.importing import read_table
from glassbiome.tables.text import read_rows


def write_gzip(path, header, block, times):
    path.write_bytes(gzip.compress(header) + gzip.compress(block) * times)
    return path


def header_of(columns):
    return "\t".join(["feature", *(f"S{number}" for number in range(columns))]).encode() + b"\n"


@pytest.mark.parametrize(
    ("header", "block", "times"),
    [
        (header_of(1), b"K00001\t1\n" * 666_667, 3),
        (header_of(1000), (b"K00001" + b"\t0" * 1000 + b"\n") * 2174, 230),
        (header_of(2_000_001), b"", 0),
    ],
    ids=["2,000,001 features", "500,020,000 values", "2,000,001 columns"],
)
def test_a_table_past_a_limit_is_refused_before_any_value_is_read(tmp_path, monkeypatch, header, block, times):
    monkeypatch.delattr(CellReader, "read")
    with pytest.raises(UserError, match="past the limit"):
        read_table(write_gzip(tmp_path / "t.tsv.gz", header, block, times))


@pytest.mark.parametrize("read", [read_table, read_rows])
@pytest.mark.parametrize("start", [b"feature\t", b"{"])
def test_an_endless_line_is_refused_in_bounded_memory(tmp_path, read, start):
    path = write_gzip(tmp_path / "t.tsv.gz", start, b"A" * 2**22, 1000)
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match="line 1 is past the limit of 100,000,000 characters"):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < 300e6
    finally:
        tracemalloc.stop()

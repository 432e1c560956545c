"""FASTA files as they come, and their limits."""

import gzip
import tracemalloc

import pytest

from glassbiome.errors import UserError
from glassbiome.reads.sequences import fasta
from glassbiome.reads.sequences.fasta import as_fasta, read_fasta


@pytest.mark.parametrize(
    "text",
    [
        ">a\nACGTN\n>b\nGG\n",
        ">a one\r\nACG\r\nTN\r\n\r\n>b\ttwo\r\nGG",
        "\ufeff# made today\n\n>a x>y\nACG TN\n>b\nGG\n\n",
    ],
)
def test_each_way_of_saving_gives_the_same_sequences(tmp_path, text):
    (tmp_path / "in.fa").write_bytes(text.encode())
    assert list(read_fasta(tmp_path / "in.fa")) == [("a", "ACGTN"), ("b", "GG")]


@pytest.mark.parametrize(
    ("start", "filling", "message"),
    [
        (b"", b"A", "does not start with a line such as >name"),
        (b">", b"A", "a header line has over"),
        (b">a\nACGT\n>b\n", b"\0", r"b has the character '\\x00'"),
        (b">a\n", b"A", "a has over 100,000,000 bases"),
    ],
)
def test_an_endless_line_is_refused_in_little_memory(tmp_path, monkeypatch, start, filling, message):
    monkeypatch.setattr(fasta, "LONGEST_SEQUENCE", 10**8)
    (tmp_path / "in.fa.gz").write_bytes(gzip.compress(start) + gzip.compress(filling * 2**20) * 4096)
    tracemalloc.start()
    with pytest.raises(UserError, match=message):
        for _ in as_fasta(tmp_path / "in.fa.gz"):
            pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60 * 2**20

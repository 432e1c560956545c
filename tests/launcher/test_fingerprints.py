import gzip
import hashlib
import os
import random

import pytest

from glassbiome import fingerprints
from glassbiome.fingerprints import MIB, fingerprint


def test_a_small_file_has_its_sha256_and_a_missing_one_nothing(tmp_path):
    (tmp_path / "table.tsv").write_bytes(b"a\t1\n")
    assert fingerprint(tmp_path / "table.tsv") == hashlib.sha256(b"a\t1\n").hexdigest()
    assert fingerprint(tmp_path / "table.tsv/inside") is fingerprint(tmp_path / "other.tsv") is None


@pytest.mark.parametrize("seed", range(5))
def test_one_changed_base_shows_in_the_samples_of_a_large_compressed_file(tmp_path, seed):
    rng = random.Random(seed)
    content = bytearray(rng.randbytes(3 * MIB))
    found = []
    for name in ("a.fastq.gz", "copy.fq.gz", "edited.fastq.gz"):
        content[rng.randrange(len(content))] ^= name.startswith("edited")
        # Stored without compression, so that the edit changes neither the size nor the bytes after it.
        (tmp_path / name).write_bytes(gzip.compress(content, 0, mtime=0))
        found.append(fingerprint(tmp_path / name))
    assert found[0].startswith(f"{(tmp_path / name).stat().st_size}:")
    assert found[0] == found[1] != found[2]


def test_a_terabyte_is_not_read(tmp_path):
    with (tmp_path / "huge.fastq").open("wb") as file:
        file.truncate(2**40)
    assert fingerprint(tmp_path / "huge.fastq").startswith(f"{2**40}:")


def test_an_edit_that_keeps_size_and_date_is_not_hidden_by_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprints, "SETTLED_SECONDS", -1)
    path = tmp_path / "table.tsv"
    path.write_text("1")
    before, status = fingerprint(path), path.stat()
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        path.write_text("2")
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert fingerprint(path) != before


def test_a_folder_changes_with_its_files_but_not_with_snakemakes_stamp(tmp_path):
    (tmp_path / "figure.svg").write_text("1")
    before = fingerprint(tmp_path)
    (tmp_path / ".snakemake_timestamp").touch()
    assert fingerprint(tmp_path) == before
    (tmp_path / "figure.svg").rename(tmp_path / "other.svg")
    assert fingerprint(tmp_path) != before

"""Agreement with the expected outputs of NGLess's own tests."""

import dnaio
import numpy as np
import pysam
import pytest
from xopen import xopen

from glassbiome.reads.alignments import is_match, matched_references
from glassbiome.reads.genes.counting import Counting
from glassbiome.reads.genes.gene_map import GeneMap, build_gene_map
from glassbiome.reads.genes.hits import GeneHits
from glassbiome.reads.trimming.sample import trim_sample

GENE = "122_DCM_0d2-0d45_scaffold97490_1_gene122702"


@pytest.fixture
def ngless(public_data):
    return public_data / "ngless"


def sam(path):
    """The records and reference lengths of a SAM file. Several of these files have no header."""
    with xopen(path) as file:
        rows = [line.rstrip("\n").split("\t") for line in file]
    lengths = {row[1][3:]: int(row[2][3:]) for row in rows if row[0] == "@SQ"}
    rows = [[*row[:6], "*", "0", *row[8:]] for row in rows if not row[0].startswith("@")]
    lengths = lengths or {row[2]: 100_000 for row in rows if row[2] != "*"} or {"none": 1}
    header = pysam.AlignmentHeader.from_references(list(lengths), list(lengths.values()))
    return [pysam.AlignedSegment.fromstring("\t".join(row), header) for row in rows], lengths


def hits_of(records):
    genes = {}
    for record in records:
        if not record.is_unmapped:
            genes.setdefault(record.query_name, set()).add(record.reference_id)
    return GeneHits.tally(genes.values(), 0)


def expected_counts(path):
    rows = [line.split("\t") for line in path.read_text().splitlines()[1:]]
    return {name: float(count) for name, count in rows if name != "-1"}


def trimmed(paths, tmp_path, min_quality, min_length):
    trim_sample([paths], tmp_path / "out.fq.gz", tmp_path / "t.json", min_quality, min_length, "auto", "longest_run")
    with dnaio.open(tmp_path / "out.fq.gz") as reads:
        return [(read.sequence, read.qualities) for read in reads]


def test_trimming_of_phred_64(ngless, tmp_path):
    with dnaio.open(ngless / "preprocess/expected.substrim.fq") as reads:
        expected = [(read.sequence, "".join(chr(ord(code) - 31) for code in read.qualities)) for read in reads]
    assert trimmed([ngless / "preprocess/sample.fq"], tmp_path, 20, 10) == expected


def test_trimming_of_pairs_with_the_papers_values(ngless, tmp_path, fastq):
    folder = ngless / "as_reads_encoding"
    records, _ = sam(folder / "sanger.encoded.sam")
    reads = [
        (each.query_name, each.query_sequence, pysam.qualities_to_qualitystring(each.query_qualities))
        for each in records
    ]
    with dnaio.open(folder / "expected.pair.1.fq", folder / "expected.pair.2.fq") as pairs:
        expected = [(read.sequence, read.qualities) for pair in pairs for read in pair]
    assert trimmed([fastq("1.fq", *reads[::2]), fastq("2.fq", *reads[1::2])], tmp_path, 25, 45) == expected


@pytest.mark.parametrize(
    ("given", "expected", "min_size", "min_identity"),
    [
        ("select_block_filter/input.sam", "expected.mapped97.sam", 1, 97),
        ("select_sam_optional_fields/input.sam", "expected.mapped97.sam", 1, 97),
        ("select_block_filter_unmatch/input.sam", "expected.size20.sam", 20, 0),
        ("regression-cigar-filter/filter.sam", "texpected.sam", 45, 97),
    ],
)
def test_size_and_identity(ngless, given, expected, min_size, min_identity):
    def places(records):
        return sorted((each.query_name, each.flag, each.reference_name, each.reference_start) for each in records)

    records, wanted = sam(ngless / given)[0], sam((ngless / given).with_name(expected))[0]
    passing = [record for record in records if is_match(record, min_size, min_identity)]
    assert 0 < len(passing) < len(records)
    assert places(passing) == places(record for record in wanted if not record.is_unmapped)
    names = dict.fromkeys(record.query_name for record in records)
    matched = [
        name for name, found in zip(names, matched_references(records, min_size, min_identity), strict=True) if found
    ]
    assert matched == list(dict.fromkeys(record.query_name for record in passing))


@pytest.mark.parametrize(
    "expected",
    [
        *(f"count-basic/expected.{case}.txt" for case in ("1overN", "all1", "dist1", "all1.normed", "all1.scaled")),
        "count-fpkm/expected.all1.fpkm.txt",
    ],
)
def test_gene_counts(ngless, expected):
    path = ngless / expected
    multiple, normalization, *_ = *path.name.split(".")[1:-1], "raw"
    records, lengths = sam(next(path.parent.glob("*.sam*")))
    counts, _ = Counting(np.array(list(lengths.values())), None, multiple, normalization)(hits_of(records))
    assert dict(zip(lengths, counts, strict=True)) == pytest.approx(expected_counts(path))


@pytest.mark.parametrize(
    ("case", "multiple", "normalization"),
    [("raw", "all1", "raw"), ("normed", "all1", "normed"), ("dist1", "dist1", "raw")],
)
def test_counts_through_a_functional_map(ngless, tmp_path, case, multiple, normalization):
    """The Pfam column, in which a gene has many features, is read under the name of a column that we count."""
    folder = ngless / "count-map-file"
    (tmp_path / "map").write_text((folder / f"{GENE}.map").read_text().replace("pfamA", "OGs"))
    records, lengths = sam(folder / "basic.sam")
    build_gene_map(lengths.items(), "basic.sam", tmp_path / "map", tmp_path / "genes.npz")
    genes = GeneMap.load(tmp_path / "genes.npz", "eggnog")
    counts, _ = Counting(genes.lengths, genes.membership, multiple, normalization, "group")(hits_of(records))
    expected = {name: count for name, count in expected_counts(folder / f"expected.pfamA.{case}.txt").items() if count}
    assert dict(zip(genes.features, counts, strict=True)) == pytest.approx(expected)

"""FASTQ files as they really come."""

import bz2
import gzip
import json
import tracemalloc

import pytest

from glassbiome.errors import UserError
from glassbiome.reads.sequences import batches
from glassbiome.reads.sequences.fastq import read_run
from glassbiome.reads.trimming.sample import trim_sample

BASES = "GATTACAGGC" * 6
TAILED = "I" * 50 + "#" * 10


@pytest.fixture
def trim(fragments_in, tmp_path):
    def run(*runs, phred="auto"):
        output = tmp_path / "out" / "reads.fastq.gz"
        trim_sample(runs, output, tmp_path / "tally.json", 25, 45, phred)
        return [[(read.sequence, read.qualities) for read in fragment] for fragment in fragments_in(output)]

    return run


def mates(fastq, names=("r{}/1", "r{}/2"), count=3, qualities=TAILED):
    reads = [[(name.format(i), BASES, qualities) for i in range(1, count + 1)] for name in names]
    return [fastq(f"{mate}.fq", *each) for mate, each in enumerate(reads, 1)]


CLEAN_PAIRS = [[(BASES[:50], "I" * 50)] * 2] * 3


def test_45_bases_survive_and_a_pair_goes_with_either_mate(trim, fastq, tmp_path):
    enough, short = ("I" * size + "#" * (60 - size) for size in (45, 44))
    first = fastq("1.fq", ("a", BASES, enough), ("b", BASES, short), ("c", BASES))
    second = fastq("2.fq", ("a", BASES), ("b", BASES), ("c", BASES, short))
    assert trim([first, second]) == [[(BASES[:45], "I" * 45), (BASES, "I" * 60)]]
    tally = json.loads((tmp_path / "tally.json").read_text())
    assert (tally["reads_raw"], tally["reads_trimmed"]) == (3, 1)


@pytest.mark.parametrize(
    "names",
    [
        ("r{}/1", "r{}/2"),
        ("M01:23:{}.1:N:0:15#0/1", "M01:23:{}.2:N:0:15#0/2"),
        ("S.{}.1/1", "S.{}.2/2"),
        ("SRR1.{}.1", "SRR1.{}.2"),
        ("r{} 1:N:0", "r{} 2:N:0"),
        ("SRR1.{} x", "SRR1.{} y"),
    ],
)
@pytest.mark.parametrize("interleaved", [False, True])
def test_mates_are_known_under_every_naming(trim, fastq, names, interleaved):
    reads = [(name.format(i), BASES, TAILED) for i in (1, 2, 3) for name in names]
    assert trim([fastq("both.fq", *reads)] if interleaved else mates(fastq, names)) == CLEAN_PAIRS


@pytest.mark.parametrize("names", [["SRR1.1", "SRR1.2", "SRR1.3"], ["r1", "r2"], ["a/1", "a/1"], ["same"] * 5])
def test_single_reads_are_not_taken_for_mates(trim, fastq, names):
    assert list(map(len, trim([fastq("single.fq", *((name, BASES) for name in names))]))) == [1] * len(names)


@pytest.mark.parametrize(
    ("suffix", "save"),
    [
        (".gz", gzip.compress),
        (".gz", lambda data: gzip.compress(data[:100]) + gzip.compress(data[100:])),
        (".bz2", bz2.compress),
        ("", gzip.compress),
        ("", lambda data: data.replace(b"\n", b"\r\n")),
        ("", bytes.rstrip),
        ("", lambda data: data + b"\n"),
        ("", lambda data: data.replace(b"I", b"h").replace(b"#", b"B")),
    ],
    ids=["gzip", "joined gzip", "bzip2", "unnamed gzip", "CRLF", "no last newline", "blank last line", "Phred+64"],
)
def test_each_way_of_saving_gives_the_same_reads_and_leaves_the_files_alone(trim, fastq, suffix, save):
    files = {path.with_name(path.name + suffix): save(path.read_bytes()) for path in mates(fastq)}
    for path, data in files.items():
        path.write_bytes(data)
    assert trim(list(files)) == CLEAN_PAIRS
    assert {path: path.read_bytes() for path in files} == files


@pytest.mark.parametrize("quality", ["F", "S"], ids=["Q37", "Q50"])
def test_good_phred_33_is_not_taken_for_phred_64(trim, fastq, quality):
    assert trim([fastq("good.fq", ("r", BASES, quality * 60))]) == [[(BASES, quality * 60)]]


def test_the_encoding_can_be_stated(trim, fastq):
    assert trim([fastq("poor.fq", ("r", BASES, "F" * 60))], phred=64) == []


def test_runs_of_every_layout_become_one_file_that_is_itself_valid_input(trim, fastq, tmp_path):
    paired, single = mates(fastq), [fastq("single.fq", ("r1", BASES, "h" * 60))]
    expected = [*CLEAN_PAIRS, [(BASES, "I" * 60)], *CLEAN_PAIRS]
    assert trim(paired, single, paired) == expected
    assert trim([(tmp_path / "out/reads.fastq.gz").rename(tmp_path / "again.fastq.gz")]) == expected


def test_real_interleaved_reads_with_orphans(public_data):
    path = public_data / "sequences/reads/SRR5950647_subset.interleaved.fq.gz"
    fragments = [
        [each.reads.name(read) for read in range(*each.firsts[i : i + 2])]
        for each in read_run([path])
        for i in range(each.total())
    ]
    pairs = [fragment for fragment in fragments if len(fragment) == 2]
    assert all(second == first.removesuffix("/1") + "/2" for first, second in pairs)
    assert (len(pairs), len(fragments) - len(pairs)) == (12_233, 197)


@pytest.mark.parametrize("block", [1, 50, 133, 400, 1000])
def test_where_a_block_ends_changes_no_fragment(trim, fastq, monkeypatch, block):
    names = ["a/1", "a/2", "b", *"ccccccc", "d", "d", "e/2", *"fff", "g/1", "g/2"]
    single = fastq("one.fq", *((name, BASES) for name in names))
    single.write_text(single.read_text() + "\n" * 9)
    paired = mates(fastq, ("r{}/1 with a long comment", "r{}/2"), count=20)
    monkeypatch.setattr(batches, "BLOCK_BYTES", block)
    assert list(map(len, trim([single], paired))) == [2, *[1] * 8, 2, *[1] * 4, 2, *[2] * 20]


def test_reads_with_no_bases_are_counted_and_dropped(trim, fastq, tmp_path):
    path = fastq("empty.fq", ("a", ""), ("b", BASES), ("c", ""))
    path.write_text(path.read_text().rstrip())
    assert trim([path]) == [[(BASES, "I" * 60)]]
    assert json.loads((tmp_path / "tally.json").read_text())["reads_too_short"] == 2


@pytest.mark.parametrize(
    ("tail", "message"), [(b"\0", "not text|over 1,000,000"), (b"A", "over 1,000,000"), (b"\n", "over 1,000,000")]
)
def test_a_gigabyte_of_one_character_is_refused_in_little_memory(fastq, tmp_path, tail, message):
    path = tmp_path / "endless.fq.gz"
    path.write_bytes(gzip.compress(mates(fastq)[0].read_bytes()) + gzip.compress(tail * 2**20) * 1024)
    list(read_run([mates(fastq)[0]]))  # so that loading the kernels is not measured
    tracemalloc.start()
    with pytest.raises(UserError, match=f"record 4: .*({message})"):
        list(read_run([path]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50 * 2**20


@pytest.mark.parametrize(
    ("suffix", "damage", "message"),
    [
        ("", lambda data: data[:-20], r"2\.fq, record 3: Length of sequence and qualities differ"),
        ("", lambda data: data[:-80], r"2\.fq, record 3: Premature end"),
        ("", lambda data: data[: len(data) // 3 * 2], r"2\.fq ends before record 3, but its mate file .*1\.fq"),
        ("", lambda data: data.replace(b"r2/", b"x2/"), r"2\.fq are out of step at record 2: r2/1 and x2/2"),
        ("", lambda data: data.replace(b"@", b">"), r"2\.fq, record 1: Line expected to start with '@'"),
        (".gz", lambda data: gzip.compress(data)[:-4], r"2\.fq\.gz, record \d"),
        (".gz", lambda data: gzip.compress(data)[:-8] + bytes(8), r"2\.fq\.gz, record \d"),
        (".bz2", lambda data: bz2.compress(data)[:-10], r"2\.fq\.bz2, record \d"),
    ],
)
def test_a_damaged_file_is_named_with_its_record_and_leaves_nothing(trim, fastq, tmp_path, suffix, damage, message):
    first, second = mates(fastq)
    damaged = second.with_name(second.name + suffix)
    damaged.write_bytes(damage(second.read_bytes()))
    with pytest.raises(UserError, match=message) as error:
        trim([first, damaged])
    assert BASES[:10] not in str(error.value)
    assert not list((tmp_path / "out").iterdir())

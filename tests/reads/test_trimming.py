"""What trimming cuts, what it keeps, and what it measures."""

import json
from itertools import groupby

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from glassbiome.reads.trimming.adapters import KITS
from glassbiome.reads.trimming.sample import trim_sample

TRUSEQ = KITS["Illumina TruSeq, read 1"].decode()
one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def trim(fastq, fragments_in, tmp_path):
    """The sequences that are left of one fragment, whose reads are sequences or (sequence, qualities)."""

    def run(*mates, min_quality=20, min_length=45, rule="ends"):
        files = [
            fastq(f"{i}.fq", ("r", mate) if isinstance(mate, str) else ("r", *mate)) for i, mate in enumerate(mates)
        ]
        trim_sample([files], tmp_path / "out.fq.gz", tmp_path / "tally.json", min_quality, min_length, 33, rule)
        return [read.sequence for fragment in fragments_in(tmp_path / "out.fq.gz") for read in fragment]

    return run


@pytest.mark.parametrize("size", [45, 46, 73, 100, 140, 149])
def test_the_mates_overlap_shows_an_adapter_of_any_kind(trim, dna, reverse_complement, size):
    insert = dna(1, size)
    strands = [insert, reverse_complement(insert)]
    assert trim(*((strand + dna(seed, 150))[:150] for seed, strand in enumerate(strands, 2))) == strands


@pytest.mark.parametrize("size", [150, 151, 200, 400])
def test_mates_that_do_not_read_through_stay_whole(trim, dna, reverse_complement, size):
    insert = dna(1, size)
    mates = [insert[:150], reverse_complement(insert)[:150]]
    assert trim(*mates) == mates


def test_mates_of_unequal_length_with_errors_still_overlap(trim, dna, reverse_complement):
    insert = dna(1, 80)
    noisy = "".join("N" if i in (5, 40) else base for i, base in enumerate(reverse_complement(insert)))
    assert trim(insert + dna(2, 70), noisy[:60]) == [insert, noisy[:60]]


@pytest.mark.parametrize("kit", KITS)
@pytest.mark.parametrize("shown", [6, 12, 20, 80])
def test_a_single_read_loses_each_common_kits_adapter(trim, dna, kit, shown):
    assert trim(dna(1, 70) + (KITS[kit].decode() + dna(2, 80))[:shown]) == [dna(1, 70)]


def test_an_adapter_with_errors_is_still_found(trim, dna):
    assert trim(dna(1, 70) + "AGTTCGGAACAGC" + TRUSEQ[13:]) == [dna(1, 70)]
    assert trim(dna(1, 70) + TRUSEQ[:5] + "T" + TRUSEQ[5:])[0] in (dna(1, 70), dna(1, 70) + "A")


@pytest.mark.parametrize("insert", [0, 10, 30, 44])
def test_an_insert_that_is_too_short_goes_with_its_adapter(trim, dna, reverse_complement, insert):
    tail = TRUSEQ + dna(2, 100)
    assert trim(dna(1, insert) + tail) == trim(dna(1, insert) + tail, reverse_complement(dna(1, insert)) + tail) == []


def test_poly_g_goes_despite_errors_and_a_dark_mate_takes_its_pair(trim, dna):
    insert = dna(1, 57) + "ACT"
    assert trim(insert + "G" * 30 + "T" + "G" * 20 + "NGGGGA") == [insert]
    assert trim(insert + "G" * 9) == [insert + "G" * 9]
    assert trim(dna(1, 150), "G" * 150) == trim("G" * 150, "G" * 150) == []


def test_only_the_ends_are_cut_for_quality(trim, dna):
    read = dna(1, 100)
    qualities = "##" + "I" * 40 + ",," + "I" * 46 + "#5##,,5###"
    assert trim((read, qualities)) == [read[2:90]]
    assert trim((read, qualities), min_quality=0) == [read]


@pytest.mark.parametrize(("poor", "survives"), [(4, True), (6, False)])
def test_a_read_with_over_5_percent_of_expected_errors_is_dropped(trim, dna, tmp_path, poor, survives):
    read = dna(1, 50) + "N" * poor + dna(2, 50 - poor)
    assert trim(read) == [read] * survives
    assert json.loads((tmp_path / "tally.json").read_text())["reads_poor"] == (not survives)


@one_folder
@given(st.lists(st.sampled_from([2, 24, 25, 40]), max_size=30), st.integers(1, 5))
def test_the_papers_rule_keeps_the_leftmost_longest_good_run(trim, scores, min_length):
    runs = [list(run) for good, run in groupby(range(len(scores)), lambda i: scores[i] >= 25) if good]
    best = max(runs, key=len, default=[])
    positions = "".join(chr(65 + i) for i in range(len(scores)))
    read = (positions, "".join(chr(33 + score) for score in scores))
    expected = ["".join(positions[i] for i in best)] if len(best) >= min_length else []
    assert trim(read, min_quality=25, min_length=min_length, rule="longest_run") == expected


def test_the_papers_rule_leaves_the_adapter_but_counts_it(trim, dna, tmp_path):
    assert trim(dna(1, 60) + TRUSEQ, rule="longest_run") == [dna(1, 60) + TRUSEQ]
    assert json.loads((tmp_path / "tally.json").read_text())["mates_with_adapter"] == 1


def test_the_tally_measures_the_reads_before_and_after(trim, tmp_path):
    trim(("ACGGT" * 10 + "AAAAA", "I" * 40 + "5" * 10 + "#" * 5))
    raw, trimmed = (json.loads((tmp_path / "tally.json").read_text())[stage] for stage in ("raw", "trimmed"))
    assert [raw[key] for key in ("bases", "q30", "gc", "quality")] == [55, 40, 30, 40 * 40 + 10 * 20 + 5 * 2]
    assert raw["quality_by_cycle"] == [40] * 40 + [20] * 10 + [2] * 5
    assert (trimmed["bases"], trimmed["lengths"]) == (50, [0] * 50 + [1])


def test_any_number_of_threads_gives_the_same_bytes_and_trimming_twice_changes_nothing(world, fragments_in, tmp_path):
    run = [world.folder / f"reads/north03_{mate}.fastq.gz" for mate in (1, 2)]
    trim_sample([run], tmp_path / "threads.fq.gz", tmp_path / "tally.json", 20, 45, "auto", threads=3)
    assert (tmp_path / "threads.fq.gz").read_bytes() == world.trimmed.read_bytes()
    assert (tmp_path / "tally.json").read_bytes() == (world.folder / "tally.json").read_bytes()
    trim_sample([[world.trimmed]], tmp_path / "twice.fq.gz", tmp_path / "tally.json", 20, 45, "auto")
    once, twice = (
        [read.sequence for fragment in fragments_in(path) for read in fragment]
        for path in (world.trimmed, tmp_path / "twice.fq.gz")
    )
    assert once == twice


@pytest.mark.parametrize(
    ("library", "fastps_bases"), [("gut", 1_839_428), ("nextera", 6_045_408), ("novaseq", 2_981_025)]
)
def test_real_libraries_keep_their_bases_and_lose_their_adapters(
    public_data, fragments_in, tmp_path, library, fastps_bases
):
    """Beside the bases that fastp 0.23.2 keeps with its defaults."""
    run = [public_data / f"sequences/reads/raw_{library}_R{mate}.fastq.gz" for mate in (1, 2)]
    trim_sample([run], tmp_path / "out.fq.gz", tmp_path / "tally.json", 20, 45, "auto")
    reads = [read.sequence for fragment in fragments_in(tmp_path / "out.fq.gz") for read in fragment]
    assert sum(map(len, reads)) > 0.99 * fastps_bases
    assert sum("AGATCGGAAG" in read or "CTGTCTCTTA" in read for read in reads) < 0.001 * len(reads)

"""Host removal, against the simulator's truth."""

import json

import numpy as np
import pytest

from glassbiome.demo.dna import encode
from glassbiome.demo.libraries import LIBRARY_KINDS, write_library
from glassbiome.errors import UserError
from glassbiome.reads.host.removal import remove_host, screen
from glassbiome.reads.host.screen import CLEARED
from glassbiome.reads.programs import locate
from glassbiome.reads.seeds.search import MatchRule
from glassbiome.reads.trimming.sample import trim_sample


def origins(fragments):
    return [fragment[0].comment for fragment in fragments]


@pytest.fixture(params=["screened", "BWA alone"])
def remove(request, world, fragments_in, tmp_path):
    def run(reads):
        index = world.screen if request.param == "screened" else None
        remove_host(
            reads, tmp_path / "out/clean.fastq.gz", tmp_path / "out/host.json", world.host_bwa, index, 45, 90, 1
        )
        return fragments_in(tmp_path / "out/clean.fastq.gz")

    return run


def test_the_host_reads_go_and_all_others_stay(remove, world, fragments_in, tmp_path):
    before = origins(fragments_in(world.trimmed))
    microbial = [name for name in before if ":host/" not in name]
    assert origins(remove(world.trimmed)) == microbial
    host = [fragment for fragment in fragments_in(world.trimmed) if ":host/" in fragment[0].comment]
    tally = {"reads_host": len(host), "bases_host": sum(len(read) for fragment in host for read in fragment)}
    assert json.loads((tmp_path / "out/host.json").read_text()) == tally
    assert len(host) > 100


def test_the_screen_spares_bwa_most_microbial_pairs_and_no_host_pair(world, fragments_in):
    cleared = screen(world.trimmed, world.screen, MatchRule.of(45, 90), {}, 1) == CLEARED
    is_host = np.array([":host/" in name for name in origins(fragments_in(world.trimmed))])
    assert not cleared[is_host].any()
    assert cleared[~is_host].mean() > 0.97


def test_one_matching_mate_takes_the_pair_and_the_rest_stay_in_step(remove, world, fastq, tmp_path):
    human, microbe = world.host[100:200], world.microbe[:100]
    # After 44 or 45 bases of the host, every base differs from it.
    foreign = human.translate(str.maketrans("ACGT", "CGTA"))
    pairs = {
        "first": (human, microbe),
        "neither": (microbe, microbe),
        "second": (microbe, human),
        "44 bases": (human[:44] + foreign[44:], microbe),
        "45 bases": (human[:45] + foreign[45:], microbe),
    }
    files = [
        fastq(f"{mate}.fq", *((name.replace(" ", "_"), pair[mate]) for name, pair in pairs.items())) for mate in (0, 1)
    ]
    singles = fastq("single.fq", ("human", human), ("microbe", microbe))
    trim_sample([files, [singles]], tmp_path / "trimmed.fastq.gz", tmp_path / "tally.json", 25, 45, 33)
    clean = remove(tmp_path / "trimmed.fastq.gz")
    assert [[read.comment for read in fragment] for fragment in clean] == [
        ["neither"] * 2,
        ["44_bases"] * 2,
        ["microbe"],
    ]


@pytest.mark.parametrize("layout", ["read-through", "adapter-trimmed", "single"])
@pytest.mark.parametrize("insert", [75, 100, 125])
def test_a_short_insert_that_has_lost_every_seed_still_goes(
    remove, world, fastq, reverse_complement, tmp_path, layout, insert
):
    """Every 22nd base differs from the host, in both mates, and the adapters are of no known kind."""
    bases = list(world.host[300 : 300 + insert])
    bases[21::22] = ["CGTA"["ACGT".index(base)] for base in bases[21::22]]
    molecule = "".join(bases)
    strands = [molecule, reverse_complement(molecule)]
    adapters = ["", ""] if layout == "adapter-trimmed" else [world.microbe[:100], world.microbe[200:300]]
    files = [fastq(f"{i}.fq", ("r", (strands[i] + adapters[i])[:150])) for i in range(1 if layout == "single" else 2)]
    trim_sample([files], tmp_path / "trimmed.fastq.gz", tmp_path / "tally.json", 25, 45, 33)
    assert remove(tmp_path / "trimmed.fastq.gz") == []


@pytest.fixture
def kept(world, tmp_path):
    """Of 1,000 fragments of a kind of library, how many are left by trimming, and then by host removal."""

    def run(kind, source, difference, screen=world.screen):
        rng = np.random.default_rng(0)
        files = write_library(rng, kind, encode(source), encode(world.microbe), difference, 1000, tmp_path / "library")
        trimmed, tally = tmp_path / "trimmed.fastq.gz", tmp_path / "tally.json"
        trim_sample([files], trimmed, tally, 20, 45, 33)
        survivors = json.loads(tally.read_text())["reads_trimmed"]
        remove_host(trimmed, tmp_path / "clean.fastq.gz", tally, world.host_bwa, screen, 45, 90, 1)
        return survivors, survivors - json.loads(tally.read_text())["reads_host"]

    return run


@pytest.mark.parametrize("kind", LIBRARY_KINDS)
def test_no_kind_of_library_keeps_the_hosts_reads_or_loses_the_microbes(kept, world, kind):
    assert kept(kind, world.host, 0.02)[1] <= 1
    assert kept(kind, world.host, 0.05)[1] <= kept(kind, world.host, 0.05, screen=None)[1] + 10
    trimmed, clean = kept(kind, world.microbe, 0.02)
    assert clean == trimmed


def test_any_number_of_threads_gives_the_same_bytes(world, tmp_path):
    for threads in (1, 3):
        remove_host(
            world.trimmed, tmp_path / f"{threads}.gz", tmp_path / "t", world.host_bwa, world.screen, 45, 90, threads
        )
    assert (tmp_path / "1.gz").read_bytes() == (tmp_path / "3.gz").read_bytes()


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # pysam, closing a cut stream
@pytest.mark.parametrize("program", ["bwa", "samtools"])
def test_a_program_that_dies_leaves_no_reads_behind(remove, world, fake_program, tmp_path, program):
    fake_program(program, f'{locate(program)} "$@" | head -c 300; kill -9 $$')
    with pytest.raises(UserError, match=f"{program} was ended by SIGKILL"):
        remove(world.trimmed)
    assert not list(tmp_path.rglob("*.*"))


def test_a_bwa_that_stops_early_but_reports_success_clears_nothing(remove, world, fake_program, tmp_path):
    fake_program("bwa", f'{locate("bwa")} "$@" | head -n 100')
    with pytest.raises(UserError, match="bwa ended without an error, but reported"):
        remove(world.trimmed)
    assert not list(tmp_path.rglob("*.*"))

"""Stored reads, counts and indexes: when they are reused, and that they are never lost."""

import gzip
import hashlib
import json
import os
import shlex
import shutil
from dataclasses import replace

import pytest

from glassbiome.demo.design import Design
from glassbiome.demo.study import simulate_study
from glassbiome.models.saved import load_model
from glassbiome.tables.profiles import read_profile
from glassbiome.tables.tsv import read_tsv

READ_STEPS = {"trim_reads", "remove_host", "map_catalog", "profile_taxa"}
READS = {"min_reads": 100, "threads": 1}
SLOW_BWA = """\
#!/usr/bin/env bash
# Indexing goes on only once the other study has come to wait for it.
if [[ $1 == index ]]; then
    echo built >> {builds}
    for _ in $(seq 1200); do grep -qs "Waiting for it" {logs} && break; sleep 0.1; done
fi
exec {bwa} "$@"
"""


@pytest.fixture(scope="session")
def three_samples(new_study, tmp_path_factory):
    """A finished study with no models, in a folder beside those of its references and indexes. Do not change it."""
    study = new_study(tmp_path_factory.mktemp("lab") / "study")
    simulate_study(study.folder, Design(cohorts=1, controls=4, adenomas=0, cases=0, fragments=500))
    (study.folder / "references").rename(study.folder.parent / "references")
    names = {"host": "host.fa.gz", "catalog": "catalog.fa.gz", "annotations": "annotations.tsv"}
    references = {key: f"../references/{name}" for key, name in names.items()} | {"directory": "../indexes"}
    config = {"samples": "samples.tsv", "case": "CRC", "control": "control", "models": [], "reads": READS}
    (study.folder / "config.yaml").write_text(json.dumps(config))
    study.configure(references=references, profiles=["kegg"], exclude={"sample": ["north04"]})
    study.run()
    return study


@pytest.fixture
def lab(three_samples, tmp_path):
    """A copy of that study and of the folder above it, in which every file has a new date."""
    shutil.copytree(three_samples.folder.parent, tmp_path / "renamed", copy_function=shutil.copy)
    return replace(three_samples, folder=tmp_path / "renamed/study")


def read_jobs(study, *arguments):
    return {job for job in study.jobs_in(study.run(*arguments)) if job[0] in READ_STEPS or job[0].startswith("index")}


def stored(study):
    return {name: file for name, file in study.files().items() if name.startswith(("results/reads", "results/counts"))}


def result(study, name):
    return json.loads((study.folder / "results" / name).read_bytes())


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_a_renamed_folder_reruns_nothing_and_moved_reads_only_the_record(lab):
    assert lab.planned() == {}
    (lab.folder / "reads").rename(lab.folder / "archive")
    (lab.folder / "archive/north02_single.fastq.gz").rename(lab.folder / "archive/renamed.fq.gz")
    sheet = lab.folder / "samples.tsv"
    sheet.write_text(sheet.read_text().replace("reads/", "archive/").replace("north02_single.fastq", "renamed.fq"))
    assert lab.jobs_in(lab.run()) == {("record_reads",), ("record_run",)}
    assert result(lab, "run.json")["inputs"]["archive/renamed.fq.gz"]["sample"] == "north02"
    shutil.rmtree(lab.folder / "archive")
    assert lab.planned() == {}


def test_another_genome_under_the_old_name_and_date_gets_an_index_of_its_own(lab):
    host = lab.folder.parent / "references/host.fa.gz"
    before, dates = result(lab, "qc/remove_host/north03.json")["reads_host"], host.stat()
    shutil.copy(host.with_name("genomes.fa.gz"), host)
    os.utime(host, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert lab.planned()["remove_host"] == 3

    new = lab.copy(lab.folder.with_name("new"), finished=False)
    new.run("--", "results/reads/north03.fastq.gz", "results/qc/references.json")
    assert result(new, "qc/references.json")["host"]["sha256"] == sha256(host)
    # The microbes are now the host.
    assert result(new, "qc/remove_host/north03.json")["reads_host"] > 300 > 100 > before


def test_an_older_fastq_file_is_read_and_the_reads_that_it_replaces_are_kept(lab):
    path, before = lab.folder / "reads/north02_single.fastq.gz", stored(lab)
    path.write_bytes(gzip.compress(b"".join(gzip.decompress(path.read_bytes()).splitlines(True)[: 4 * 200])))
    os.utime(path, (10**9, 10**9))
    output = lab.run()
    assert {job[1] for job in lab.jobs_in(output) if job[0] in READ_STEPS} == {"north02"}
    assert read_tsv(lab.folder / "results/qc/samples.tsv").set_index("sample").reads_raw["north02"] == 200
    assert result(lab, "run.json")["inputs"]["reads/north02_single.fastq.gz"]["sha256"] == sha256(path)
    (kept,) = lab.folder.glob("superseded/*/reads/*")
    assert kept.read_bytes() == before["results/reads/north02.fastq.gz"][0]
    assert f"kept under superseded/, in {kept.parents[1].name!r}" in output

    path.unlink()
    shutil.copytree(kept.parents[1], lab.folder / "results", dirs_exist_ok=True)
    assert lab.planned().keys() & (READ_STEPS | {"count_functions"}) == {"count_functions"}


def test_without_raw_reads_a_study_takes_a_new_sample_and_refuses_what_needs_them(lab):
    raw = [path for path in (lab.folder / "reads").iterdir() if not path.name.startswith("north04")]
    for path in [*raw, lab.folder / "results/reads/north01.fastq.gz"]:
        path.unlink()
    shutil.rmtree(lab.folder.parent / "indexes")
    before = stored(lab)
    lab.configure(exclude={})
    assert {job[1:] for job in read_jobs(lab)} == {(), ("north04",)}
    assert stored(lab).items() > before.items()
    assert len(read_profile(lab.folder / "results/profiles/kegg.tsv.gz").columns) == 4

    lab.configure(reads=READS | {"gene_identity": 99})
    before = lab.files()
    output = lab.run(succeeds=False)
    assert "The raw reads of 'north01' are needed" in output
    assert "`min_identity` has changed from 95 to 99" in output
    assert lab.files() == before

    lab.configure(reads=READS)
    for path in raw:
        path.touch()
    assert lab.planned() == {}
    assert "are needed, but they are gone or empty" in lab.run("--forceall", succeeds=False)


def test_a_job_that_fails_on_a_new_file_leaves_the_only_clean_reads(lab):
    lab.configure(reads=READS | {"remove_host": False}, exclude={"sample": ["north01", "north03", "north04"]})
    lab.run()
    assert not (lab.folder / "results/qc/remove_host/north02.json").exists()
    raw, clean = lab.folder / "reads/north02_single.fastq.gz", lab.folder / "results/reads/north02.fastq.gz"
    before = clean.read_bytes()
    raw.write_bytes(raw.read_bytes()[:5000])
    lab.run(succeeds=False)
    assert clean.read_bytes() == before
    raw.unlink()
    assert lab.planned() == {}


def test_a_dropped_sample_leaves_the_tables_but_its_stored_work_stays_for_its_return(lab):
    before = stored(lab)
    lab.configure(exclude={"sample": ["north02", "north04"]})
    assert read_jobs(lab) == set()
    assert list(read_profile(lab.folder / "results/profiles/kegg.tsv.gz")) == ["north01", "north03"]
    assert "stored reads and counts of 'north02' are kept" in " ".join(result(lab, "run.json")["notes"])
    assert stored(lab) == before
    (lab.folder / "reads/north02_single.fastq.gz").unlink()
    lab.configure(exclude={"sample": ["north04"]})
    assert read_jobs(lab, "--dry-run") == set()


def test_two_studies_that_build_one_index_take_turns(lab, tmp_path):
    shutil.rmtree(lab.folder.parent / "indexes")
    studies = [lab.copy(lab.folder.with_name(name), finished=False) for name in ("first", "second")]
    logs = [tmp_path / f"{number}.log" for number in range(2)]
    names = {"builds": [tmp_path / "builds"], "logs": logs, "bwa": [shutil.which("bwa")]}
    (tmp_path / "bwa").write_text(SLOW_BWA.format(**{key: shlex.join(map(str, each)) for key, each in names.items()}))
    (tmp_path / "bwa").chmod(0o755)
    processes = []
    for study, log in zip(studies, logs, strict=True):
        with log.open("w") as output:
            processes.append(study.using(PATH=f"{tmp_path}:{os.environ['PATH']}").start("index_host", stdout=output))
    assert [process.wait() for process in processes] == [0, 0]
    assert sum(log.read_text().count("Another study is making") for log in logs) == 1
    assert (tmp_path / "builds").read_text() == "built\n"

    index = sorted(lab.folder.parent.glob("indexes/*/bwa.*"))
    studies[0].run("--delete-all-output")
    assert len(index) == 5
    assert all(path.exists() for path in index)


def test_a_bwa_index_of_another_genome_stops_the_run_before_any_read_is_filtered(lab):
    references = lab.folder.parent / "references"
    for path in lab.folder.parent.glob("indexes/host-*/bwa.*"):
        shutil.copy(path, references / f"host.fa.gz{path.suffix}")
    shutil.copy(references / "genomes.fa.gz", references / "host.fa.gz")
    output = lab.run("--", "results/reads/north02.fastq.gz", succeeds=False)
    assert "was built from other sequences" in output
    assert ("remove_host", "north02") not in lab.jobs_in(output)


def test_a_study_of_release_0_1_reaches_a_report_without_mapping_a_read(old_study):
    results = old_study.folder / "results"
    scores = {path.parent.relative_to(results): read_tsv(path) for path in results.glob("models/*/*/scores.tsv")}
    profiles = {name: read_profile(results / f"profiles/{name}.tsv.gz") for name in ("taxa", "kegg", "eggnog")}
    before = stored(old_study)
    assert "`reads: {trimming: longest_run, min_quality: 25, aligner: minimap2}`" in old_study.run(succeeds=False)

    reads = {"min_reads": 100, "trimming": "longest_run", "aligner": "minimap2"}
    old_study.configure(reads=reads, counting={"multiple": "dist1"}, models=["ebm"], profiles=["taxa", "kegg"])
    assert not {job[0] for job in old_study.jobs_in(old_study.run())} & READ_STEPS
    assert (results / "report.html").is_file()
    assert stored(old_study) == before
    assert not list(results.glob("models/eggnog")) + list(results.glob("models/*/deepcoda"))
    assert len(scores) == 6
    for folder, expected in scores.items():
        profile = profiles[folder.parts[1]]
        if folder.parts[1] != "eggnog":
            assert read_profile(results / f"profiles/{folder.parts[1]}.tsv.gz").equals(profile)
        found = load_model(old_study.folder / "superseded/0.1.0" / folder).predict(profile.T)
        assert found["probability"].tolist() == pytest.approx(expected["probability"].tolist(), abs=1e-6)

    shutil.rmtree(old_study.folder / "reads")
    assert old_study.planned() == {}


@pytest.mark.parametrize(
    ("name", "reason"),
    [("references/host.fa.gz", "another `references.host`"), ("reads/north02_single.fastq.gz", "content of reads/")],
)
def test_a_study_of_release_0_1_is_not_trusted_where_a_file_has_changed(old_study, name, reason):
    old_study.configure(reads={"trimming": "longest_run", "aligner": "minimap2"}, models=[])
    old_study.configure(include={"sample": ["north01", "north02"]})
    path = old_study.folder / name
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()).replace(b"ACGT", b"ACCT", 1)))
    os.utime(path, (10**9, 10**9))
    assert reason in old_study.run("--dry-run")

"""The plan, on a toy study whose jobs only join their inputs: raw -> trimmed -> clean -> counts -> table."""

import gzip
import hashlib
import random
from pathlib import Path

import pytest

from glassbiome.errors import UserError
from glassbiome.launcher.reruns.dropped import dropped_files, remove
from glassbiome.launcher.reruns.plan import Plan
from glassbiome.launcher.reruns.records import Job, Record, record_path, recording
from glassbiome.launcher.reruns.stored import keep, refuse_if_reads_are_needed, superseded_files

TABLE = "results/table"


class Toy:
    def __init__(self):
        self.raw = {sample: [f"raw/{sample}"] for sample in "ab"}
        self.settings = dict.fromkeys(("trim", "host", "count", "table"), 0)
        self.versions = {"trim": 1, "host": 1, "count": 1, "table": "hash"}
        for (path,) in self.raw.values():
            write(path, path)

    def jobs(self):
        def job(step, sample, inputs, outputs, raw=()):
            settings = {"value": self.settings[step]}
            name = f"{step}/{sample}" if sample else step
            return Job(name, self.versions[step], lambda: settings, inputs, outputs, [], sample, list(raw))

        for sample, raw in self.raw.items():
            yield job("trim", sample, raw, [f"results/work/{sample}", f"results/qc/{sample}"], raw)
            yield job("host", sample, [f"results/work/{sample}"], [f"results/reads/{sample}"])
            yield job("count", sample, [f"results/reads/{sample}"], [f"results/counts/{sample}"])
        yield job("table", None, [f"results/{kind}/{name}" for name in self.raw for kind in ("qc", "counts")], [TABLE])

    def run(self, fails_at=None):
        """The names of the jobs that ran."""
        jobs = list(self.jobs())
        plan = Plan({path: job for job in jobs for path in job.outputs}.get, lambda job: Record.read(job.name))
        plan.request([TABLE])
        refuse_if_reads_are_needed(plan)
        for path, place in superseded_files(plan, jobs).items():
            keep(path, place)
        for path in dropped_files(dict.fromkeys(jobs), []):
            remove(Path(path))
        for job in filter(plan.due.__contains__, jobs):
            for path in job.outputs:
                Path(path).unlink(missing_ok=True)
            if job.step == fails_at:
                return None
            with recording(job):
                for path in job.outputs:
                    write(path, self.made(job, [Path(name).read_text() for name in job.inputs]))
            if job.step == "host":
                Path(job.inputs[0]).unlink()
        return sorted(job.name for job in plan.due)

    def made(self, job, inputs):
        return f"{job.step} {job.version} {job.settings()['value']} ({', '.join(inputs)})"

    def fresh_table(self, raw):
        """What a first run would give, from these contents of the raw files."""
        contents = dict(raw)
        for job in self.jobs():
            contents |= dict.fromkeys(job.outputs, self.made(job, [contents[path] for path in job.inputs]))
        return contents[TABLE]


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toy = Toy()
    assert len(toy.run()) == 7
    return toy


def test_a_setting_or_version_redoes_its_step_its_temporary_input_and_what_follows(toy):
    assert toy.run() == []
    toy.settings["count"] = 1
    assert toy.run() == ["count/a", "count/b", "table"]
    toy.versions["host"] = 2
    assert len(toy.run()) == 7


def test_an_edited_result_is_made_again(toy):
    before = Path(TABLE).read_text()
    write(TABLE, "edited")
    write("results/counts/a", "edited")
    assert toy.run() == ["count/a", "table"]
    assert Path(TABLE).read_text() == before


def test_a_record_that_was_cut_short_counts_as_none(toy):
    record_path("count/a").write_text('{"version": 1, "sett')
    assert toy.run() == ["count/a", "table"]


def test_counts_alone_are_enough_until_a_change_needs_more(toy):
    for path in ("raw/a", "results/reads/a"):
        Path(path).unlink()
    toy.settings["table"] = 1
    assert toy.run() == ["table"]
    toy.settings["count"] = 1
    before = files()
    with pytest.raises(
        UserError, match=r"reads of 'a' are needed.*count must run again, since `value` has changed from 0 to 1"
    ):
        toy.run()
    assert files() == before


@pytest.mark.parametrize("content", [b"", gzip.compress(b"", mtime=0)])
def test_an_empty_stand_in_is_a_deleted_file(toy, content):
    Path("raw/a").write_bytes(content)
    assert toy.run() == []
    toy.settings["trim"] = 1
    with pytest.raises(UserError, match="gone or empty, such as raw/a"):
        toy.run()


def test_deleted_reads_are_known_by_name_alone(toy):
    for sample in "ab":
        Path(f"raw/{sample}").unlink()
    toy.raw = {"a": ["moved/a"], "b": ["moved/b"]}
    assert toy.run() == []
    for raw in ({"a": ["raw/b"], "b": ["raw/a"]}, {"a": ["raw/a", "raw/b"]}):
        toy.raw = raw
        with pytest.raises(UserError, match="are needed"):
            toy.run()


def test_a_mistyped_folder_is_not_taken_for_deleted_reads(toy):
    toy.raw["a"] = ["rwa/a"]
    with pytest.raises(UserError, match="such as rwa/a"):
        toy.run()


def test_stored_work_is_kept_aside_only_if_its_raw_reads_are_lost(toy):
    write("raw/a2", "second run")
    toy.raw["a"].append("raw/a2")
    toy.run()
    assert not Path("superseded").exists()
    clean = Path("results/reads/b").read_text()
    write("raw/b", "other reads")
    assert toy.run() == ["count/b", "host/b", "table", "trim/b"]
    assert [path.read_text() for path in Path("superseded").glob("*/reads/*")] == [clean]


def test_a_dropped_sample_keeps_its_stored_work_but_no_unfiltered_reads(toy):
    write("results/work/b", "left by a killed run")
    raw = toy.raw.pop("b")
    assert toy.run() == ["table"]
    assert not Path("results/work").exists()
    toy.raw["b"] = raw
    assert toy.run() == ["table"]


def test_a_result_that_the_user_gives_as_an_input_is_never_dropped(toy):
    Path("link").symlink_to(TABLE)
    assert TABLE in dropped_files({}, [])
    assert TABLE not in dropped_files({}, ["link"])


@pytest.mark.parametrize("seed", range(20))
def test_after_any_changes_and_failures_the_table_is_a_fresh_runs_or_nothing_is_touched(toy, seed):
    rng = random.Random(seed)
    contents = {path: path for (path,) in toy.raw.values()}
    for turn in range(25):
        sample, step = rng.choice("abc"), rng.choice(list(toy.settings))
        match rng.choice(["setting", "replace", "drop", "delete", "delete", "edit", "restore"]):
            case "setting":
                toy.settings[step] = rng.randrange(2)
            case "replace":
                toy.raw[sample], contents[f"raw/{sample}"] = [f"raw/{sample}"], f"reads {turn}"
                write(f"raw/{sample}", f"reads {turn}")
            case "drop":
                toy.raw.pop(sample, None)
            case "delete":
                rng.choice(sorted(path for path in files() if path.parts[0] != "superseded")).unlink()
            case "edit":
                Path(f"results/counts/{sample}").unlink(missing_ok=True)
                write(f"results/counts/{sample}", "edited")
            case "restore":
                for path, text in contents.items():
                    write(path, text)
        # Reads that are deleted before any job has read them are beyond saving.
        for name, (path,) in toy.raw.items():
            record = Record.read(f"trim/{name}")
            if not record or record.raw_fingerprints[path] != hashlib.sha256(contents[path].encode()).hexdigest():
                write(path, contents[path])
        before = files()
        try:
            ran = toy.run(fails_at=rng.choice([None, None, None, step]))
        except UserError:
            assert files() == before
            assert not all(Path(path).exists() for (path,) in toy.raw.values())
        else:
            if ran is not None:
                assert Path(TABLE).read_text() == toy.fresh_table(contents)
                assert toy.run() == []

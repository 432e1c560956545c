"""The workflow from a wheel, from a git URL and as a module."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

import glassbiome
from glassbiome.demo.tables import simulate_table
from glassbiome.tables.profiles import read_profile, write_profile

REMOTE = 'github("lab/glassbiome", path="Snakefile", tag="v0", host="localhost")'
MODULE = """\
module glassbiome:
    snakefile: {snakefile}
    config: config

use rule * from glassbiome as glassbiome_*
"""
PARENT = """
use rule import_table from glassbiome as glassbiome_import_table with:
    threads: 2

rule make_table:
    input: "source.tsv.gz"
    output: "table.tsv.gz"
    shell: "cp {input} {output}"

rule everything:
    input: "results/run.json"
    default_target: True
"""


def pip(python, *arguments):
    subprocess.run([python, "-m", "pip", "--quiet", *arguments], check=True)


def build_wheel(checkout, folder):
    pip(sys.executable, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, checkout)
    return next(folder.glob("glassbiome-*.whl"))


def test_a_wheel_holds_the_whole_workflow_and_recomputes_nothing(study, checkout, tmp_path):
    target = tmp_path / "site"
    pip(sys.executable, "install", "--no-deps", "--target", target, build_wheel(checkout, tmp_path))
    installed = study.using(target / "bin/glassbiome", "run", PYTHONPATH=str(target))
    assert installed.planned() == {}
    before = (study.folder / "results/report.html").stat().st_mtime
    assert str(target / "glassbiome/workflow/Snakefile") in installed.run(
        "--snakemake-output", "--forcerun", "record_run"
    )
    assert (study.folder / "results/report.html").stat().st_mtime > before


@pytest.mark.parametrize("snakefile", ['"{}/Snakefile"', REMOTE], ids=["local", "remote"])
def test_it_works_as_a_module(study, repository, snakefile, tmp_path):
    (study.folder / "Snakefile").write_text(MODULE.format(snakefile=snakefile.format(repository)))
    # git takes the remote's address for the repository on disk.
    git = {"COUNT": "1", "KEY_0": f"url.{repository}.insteadOf", "VALUE_0": "https://localhost/lab/glassbiome"}
    env = {f"GIT_CONFIG_{key}": value for key, value in git.items()}
    parent = study.using(sys.executable, "-m", "snakemake", XDG_CACHE_HOME=str(tmp_path), GITHUB_TOKEN="", **env)
    triggers = ["--rerun-triggers", "mtime"]
    assert parent.planned(*triggers, "--", "results/report.html") == {}
    # The installed library must not stand in for the module's own, so Python lists each file that it loads.
    output = parent.using(PYTHONVERBOSE="1").run(*triggers, "--force", "--", "results/report.html")
    assert output.count("scripts/glassbiome/report/page.py") > 0
    assert output.count(str(Path(glassbiome.__file__).parent)) == 0


def test_a_module_follows_the_rules_of_its_parent_and_takes_its_changes(empty, checkout):
    simulated = simulate_table(10, 10, cohorts=1)
    simulated.write(empty.folder, models=[])
    (empty.folder / "table.tsv.gz").rename(empty.folder / "source.tsv.gz")
    module = MODULE.format(snakefile=f'"{checkout}/Snakefile"').replace(
        ": config", ": config\n    skip_validation: True"
    )
    (empty.folder / "Snakefile").write_text(module + PARENT)
    parent = empty.using(sys.executable, "-m", "snakemake")
    parent.run()
    write_profile(simulated.counts.T + 1, empty.folder / "source.tsv.gz")
    assert ("write_samples",) not in parent.jobs_in(parent.run())
    assert read_profile(empty.folder / "results/profiles/table.tsv.gz").min().min() >= 1
    recorded = json.loads((empty.folder / "results/run.json").read_bytes())["inputs"]["table.tsv.gz"]
    assert recorded["sha256"] == hashlib.sha256((empty.folder / "source.tsv.gz").read_bytes()).hexdigest()
    assert parent.planned() == {}


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_new_install_runs_the_demo_and_a_reinstall_recomputes_nothing(source, repository, empty, tmp_path):
    package = build_wheel(repository, tmp_path) if source == "wheel" else f"git+{repository.as_uri()}"
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    python = tmp_path / "venv/bin/python"
    pip(python, "install", package)
    installed = empty.using(tmp_path / "venv/bin/glassbiome", "run")
    installed.run()
    assert (empty.folder / "results/report.html").is_file()
    pip(python, "install", "--force-reinstall", "--no-deps", package)
    assert "Nothing to be done" in installed.run()

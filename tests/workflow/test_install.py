"""The workflow from a wheel, from a git URL and as a module."""

import subprocess
import sys
from pathlib import Path

import pytest

import glassbiome

REMOTE = 'github("lab/glassbiome", path="Snakefile", tag="v0", host="localhost")'
MODULE = """\
module glassbiome:
    snakefile: {snakefile}
    config: config

use rule * from glassbiome as glassbiome_*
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
    assert str(target / "glassbiome/workflow/Snakefile") in installed.run("--forcerun", "record_run")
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

import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from glassbiome.launcher.ending import MOST_NOTES, list_notes, state_answer
from glassbiome.launcher.terminal import failure_message
from glassbiome.notes import Note

GLASSBIOME = [sys.executable, "-c", "from glassbiome.launcher.cli import main; main()"]


@pytest.fixture
def command(tmp_path):
    """Runs a study without models, from outside its folder. S3 is not in the table."""
    (tmp_path / "samples.tsv").write_text("sample\tcondition\nS1\till\nS2\tILL\n[bold]S3\twell\n")
    (tmp_path / "ko.tsv").write_text("feature\tS1\tS2\nK00001\t3\t4\nK00002\t5\t6\n")
    config = {"samples": "samples.tsv", "case": "ill", "control": "well", "tables": {"ko": "ko.tsv"}, "models": []}
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    return [*GLASSBIOME, "run", "--configfile", tmp_path / "config.yaml", "--directory", tmp_path, "--cores", "1"]


def run(command, status=0):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    assert done.returncode == status, done.stdout
    return done.stdout


def test_a_run_shows_bars_and_each_note_once_and_snakemakes_output_is_one_flag_away(command):
    screen, terminal = pty.openpty()
    process = subprocess.Popen(command, stdout=terminal, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    written = b""
    with suppress(OSError):  # reading ends so once the command has closed the terminal
        while piece := os.read(screen, 1 << 16):
            written += piece
    assert process.wait() == 0
    shown = re.sub(r"\x1b\[[\d;?]*\w", "", written.decode())
    os.close(screen)
    assert re.search(r"Inputs ━+ (\d)/\1", shown) and "jobid" not in shown
    assert shown.count("'ILL' was read as") == shown.count("[bold]S3") == 1

    again = run(command)
    assert "Nothing to be done" in again and "[bold]S3" in again and len(again.splitlines()) < 12
    assert "rule import_table:" in run([*command, "--snakemake-output", "--forceall"])


def test_a_failure_shows_its_message_and_its_log(command, tmp_path):
    (tmp_path / "ko.tsv").write_text("feature\tS1\tS2\nK00001\t3\t-4\nK00002\t5\t6\n")
    shown = run(command, 1)
    message, log = re.search(r"Error in import_table: (.*)\nIts log is (.*)", shown).groups()
    assert "ko.tsv" in message and Path(log).is_file()
    assert "Traceback" not in shown and len(shown.splitlines()) < 12


def test_a_slip_in_the_config_is_shown(command, tmp_path):
    (tmp_path / "samples.tsv").unlink()
    assert "there is no file samples.tsv" in run(command, 1)


def test_a_job_that_left_no_message_is_explained(tmp_path):
    assert "out of memory" in failure_message(tmp_path / "absent.log")
    (tmp_path / "log").write_text("2027-01-01 10:00:00 The step failed\nTraceback\n" + "line\n" * 50 + "KeyError: 3\n")
    assert failure_message(tmp_path / "log").splitlines()[-1:] == ["KeyError: 3"]


def test_notes_on_the_inputs_come_first_once_each_and_the_rest_are_counted():
    notes = [Note("taxa", "ebm", "cv", "A fit."), *(Note("", "", "cv", f"Split {n}.") for n in range(MOST_NOTES))]
    lines = list_notes([*notes, Note("taxa", note="Left out."), Note("kegg", note="Left out.")]).splitlines()
    assert lines[1:3] == ["  - taxa, kegg: Left out.", "  - Split 0."] and lines[-1].startswith("  - 2 more")


def test_the_answer_gives_the_gain_over_clinical_columns():
    gain = {"value": 0.11, "ci_low": 0.05, "ci_high": 0.17}
    found = state_answer({"headline": "Yes.", "reason": "", "value": None, "added_value": gain})
    assert found.endswith("gain over the clinical columns is 0.11 (0.05 to 0.17).")


def test_the_answer_comes_with_its_figure():
    summary = {"headline": "Yes.", "reason": "It works.", "metric": "auroc", "profile": "taxa", "model": "ebm"}
    found = state_answer(summary | {"value": 0.794, "ci_low": 0.75, "ci_high": 0.83, "p_value": 1 / 101})
    assert found.split() == [
        "Answer:",
        "Yes.",
        "It",
        "works.",
        "AUROC",
        "0.79",
        "(95%",
        "interval",
        "0.75",
        "to",
        "0.83),",
        "permutation",
        "p",
        "=",
        "0.0099:",
        "ebm",
        "on",
        "taxa.",
    ]
    assert state_answer(summary | {"value": None}) == "Answer: Yes. It works."

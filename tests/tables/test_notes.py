"""Notes reach the terminal, notes.tsv and run.json."""

import json
import subprocess
import sys
from pathlib import Path

from glassbiome.notes import Note, note, noted, read_notes

SNAKEFILE = Path(__file__).parents[2] / "Snakefile"


def test_a_step_keeps_each_note_once(tmp_path):
    with noted(tmp_path / "notes.tsv", profile="species"):
        for _ in range(2):
            note("=1+1 was\tleft out.", model="ebm")
    note("This comes after the step.")
    assert read_notes([tmp_path / "notes.tsv"], ["At the start."]) == [
        Note(note="At the start."),
        Note("species", "ebm", "", "=1+1 was\tleft out."),
    ]


def test_a_study_without_models_tells_its_notes(tmp_path):
    (tmp_path / "samples.tsv").write_text("sample\tcondition\nS1\till\nS2\tILL\nS3\twell\n")
    (tmp_path / "ko.tsv").write_text("feature\tS1\tS2\nK00001\t3\t4\nK00002\t5\t6\n")
    config = {"samples": "samples.tsv", "case": "ill", "control": "well", "tables": {"ko": "ko.tsv"}, "models": []}
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    command = [sys.executable, "-m", "snakemake", "-s", SNAKEFILE, "--configfile", "config.yaml", "--cores", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    of_sheet, of_table = read_notes([tmp_path / "results/notes.tsv"])
    assert "'ILL'" in of_sheet.note and "'S3'" in of_table.note and of_table.profile == "ko"
    assert json.loads((tmp_path / "results/run.json").read_text())["notes"] == [str(of_sheet), str(of_table)]
    ending = " ".join(done.stderr.rpartition("Notes")[2].split())
    assert str(of_sheet) in ending and str(of_table) in ending

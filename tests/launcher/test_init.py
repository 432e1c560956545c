import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from glassbiome.launcher.cli import main
from glassbiome.launcher.init import TEMPLATE
from glassbiome.study.config import ConfigProblems, complete_config
from glassbiome.study.schema import merge_schemas
from glassbiome.tables.text import read_rows

SCHEMA = merge_schemas((Path(__file__).parents[2] / "config" / "schemas").glob("*.yaml"))


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def draft(*arguments, files=()):
    for name in files:
        Path("study", name).parent.mkdir(parents=True, exist_ok=True)
        Path("study", name).touch()
    main(["init", "study", *map(str, arguments)])
    header, *rows = read_rows("study/samples.tsv")
    return [{name: row.cell(index) for index, name in enumerate(header.cells)} for row in rows]


def config_problems(text):
    problems = ConfigProblems()
    complete_config(yaml.safe_load(text), SCHEMA, problems, check_files=False)
    return problems.messages


@pytest.mark.parametrize(("files", "source"), [([], "tables"), (["a.fq"], "references")])
def test_the_config_is_valid_and_suits_the_input(files, source):
    draft(files=files)
    text = Path("study/config.yaml").read_text()
    assert yaml.safe_load(text).keys() == {"samples", "case", "control", source}
    assert not config_problems(text)


def test_every_commented_key_of_the_template_is_valid():
    lines = [line.removeprefix("# ") for line in TEMPLATE.read_text().splitlines()]
    text = "\n".join(line for line in lines if line.split(":")[0] in SCHEMA["properties"] or line.startswith("  "))
    assert len(yaml.safe_load(text)) > 12
    assert not config_problems(text)


@pytest.mark.parametrize(
    ("files", "runs"),
    [
        (["007_1.fastq.gz", "007_2.fastq.gz"], [("007", "007_1.fastq.gz", "007_2.fastq.gz")]),
        (["a b.R1.fq.bz2", "a b.R2.fq.bz2"], [("a b", "a b.R1.fq.bz2", "a b.R2.fq.bz2")]),
        (["p_1.fq", "p_2.fq", "p_3.fq"], [(f"p_{n}", f"p_{n}.fq", "") for n in "123"]),
        (
            ["x.pair.1.fq", "x.pair.2.fq", "x.singles.fq"],
            [("x", "x.pair.1.fq", "x.pair.2.fq"), ("x", "x.singles.fq", "")],
        ),
        (["a/reads.fq", "b/reads.fq"], [("a_reads", "a/reads.fq", ""), ("b_reads", "b/reads.fq", "")]),
        (["=a.fq", "._a.fq", "results/a.fq", "Undetermined_S0_R1_001.fq"], [("=a", "=a.fq", "")]),
        (
            [f"A_S7_L00{lane}_{read}_001.fq" for lane in "12" for read in ("R1", "R2", "I1")],
            [("A", f"A_S7_L00{lane}_R1_001.fq", f"A_S7_L00{lane}_R2_001.fq") for lane in "12"],
        ),
    ],
)
def test_fastq_names_become_runs(files, runs):
    assert [(row["sample"], row["fq1"], row["fq2"]) for row in draft(files=files)] == runs
    assert "\n=" not in Path("study/samples.tsv").read_text()


@pytest.mark.parametrize(
    ("files", "arguments", "words"),
    [
        (["a_R2.fq"], [], "first mates is missing"),
        (["a.fq", "a.fq.gz"], [], "copies of one file"),
        ([], ["--fastq", "nowhere"], "holds no FASTQ files"),
        ([], ["--runs", "nowhere.tsv"], "does not exist"),
        (["samples.tsv", "config.yaml"], [], "already exists"),
    ],
)
def test_init_stops_with_a_message_and_writes_nothing(files, arguments, words):
    with pytest.raises(SystemExit, match=words):
        draft(*arguments, files=files)
    assert not any(path.stat().st_size for path in Path().glob("study/*"))


def test_runs_of_one_sample_share_a_row_and_amplicons_are_left_out():
    Path("runs.csv").write_text(
        "Run,Assay Type,BioProject,BioSample,Sample Name,Bases,disease\n"
        "SRR000001,WGS,P1,SAMN1,one,5,CRC\nSRR000002,WGS,P1,SAMN1,one,6,CRC\n"
        "SRR000003,AMPLICON,P1,SAMN2,two,7,none\nSRR000004,WGS,P1,SAMN2,two,8,none\n"
    )
    assert [list(row.values()) for row in draft("--runs", "runs.csv")] == [
        ["one", "", "P1", "", "SRR000001;SRR000002", "SAMN1", "CRC"],
        ["two", "", "P1", "", "SRR000004", "SAMN2", "none"],
    ]


def test_a_comma_in_a_column_name_shifts_no_column():
    Path("runs.csv").write_text("Run,place_(country,region),sex\nSRR000001,FR,male\nSRR000002,DE,female\n")
    assert [(row["place_(country,region)"], row["sex"]) for row in draft("--runs", "runs.csv")] == [
        ("FR", "male"),
        ("DE", "female"),
    ]


def test_every_real_run_table_keeps_each_shotgun_run_once(public_data):
    tables = [*(public_data / "formats").glob("SraRun*"), *(public_data / "formats").glob("ena_*")]
    assert len(tables) == 9
    for table in tables:
        shotgun = [row for row in read_rows(table)[1:] if "AMPLICON" not in row.cells]
        rows = draft("--runs", table)
        runs = [run for row in rows for run in row["run_accessions"].split(";")]
        assert len(runs) == len(set(runs)) == len(shotgun)
        assert len({row["sample"] for row in rows}) == len(rows)
        Path("study/samples.tsv").unlink()


def test_help_loads_no_heavy_library():
    program = "import sys, glassbiome.launcher.cli; print({'snakemake', 'numpy', 'yaml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"

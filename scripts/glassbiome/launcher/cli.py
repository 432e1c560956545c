"""The `glassbiome` command. Each subcommand imports what it needs, so that help comes at once."""

import argparse
import logging
import os
import sys
from pathlib import Path

from glassbiome import __version__
from glassbiome.errors import UserError

RUN_HELP = """\
Run the workflow. Every argument goes to Snakemake; `snakemake --help` lists them all.

  glassbiome run --cores 4                             the simulated demo, in this folder
  glassbiome run --cores 4 --configfile config.yaml    your study, in this folder
  glassbiome run --cores 4 --directory my-study --configfile my-study/config.yaml

Add --dry-run to check the config and sheet and list the jobs, --sdm conda to give each
step its pinned conda env, or --workflow-profile slurm to submit the jobs to Slurm.
"""


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] == ["run"] and not {"-h", "--help"} & set(arguments):
        os.execv(sys.executable, [sys.executable, "-m", "snakemake", "--snakefile", snakefile(), *arguments[1:]])
    options = _parser().parse_args(arguments)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("glassbiome").setLevel(logging.INFO)
    try:
        options.action(options)
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")


def snakefile() -> str:
    """The Snakefile inside an installed package or, for an editable install, of its checkout."""
    package = Path(__file__).parents[1]
    packaged = package / "workflow" / "Snakefile"
    return str(packaged if packaged.is_file() else package.parents[1] / "Snakefile")


def _init(options: argparse.Namespace) -> None:
    from glassbiome.launcher.init import init_study

    init_study(options.directory, options.fastq, options.runs)


def _predict(options: argparse.Namespace) -> None:
    from glassbiome.scoring.predict import predict_files

    choices = {key: getattr(options, key) for key in ("specificity", "prevalence", "total")}
    predict_files(options.model, options.tables, options.output, options.samples, **choices)


def _share(text: str) -> float:
    """A number such as 0.9 or 90%."""
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share, such as 0.9 or 90%") from None


def _prevalence(text: str) -> float | dict[str, float]:
    if "=" not in text:
        return _share(text)
    pairs = [each.rpartition("=") for each in text.split(",")]
    return {name.strip(): _share(share.strip()) for name, _, share in pairs}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="glassbiome", description="From shotgun reads to glass-box disease models, validated across cohorts."
    )
    parser.add_argument("--version", action="version", version=f"glassbiome {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    summary = "write a commented config and a draft sample sheet"
    init = commands.add_parser("init", help=summary, description=f"{summary.capitalize()}. No file is overwritten.")
    init.add_argument("directory", metavar="DIR", type=Path, help="the study's folder; it is made if need be")
    source = init.add_mutually_exclusive_group()
    source.add_argument("--fastq", metavar="FOLDER", type=Path, help="list these FASTQ files (default: those in DIR)")
    source.add_argument("--runs", metavar="TABLE", type=Path, help="list the runs of an ENA or SRA run table")
    init.set_defaults(action=_init)

    commands.add_parser(
        "run",
        help="run the workflow, with Snakemake's arguments",
        usage="glassbiome run [SNAKEMAKE ARGUMENTS]",
        description=RUN_HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )

    summary = "score new samples with a saved model"
    predict = commands.add_parser("predict", help=summary, description=f"{summary.capitalize()}.")
    predict.add_argument("model", metavar="MODEL_DIR", type=Path, help="a folder such as results/models/species/ebm")
    predict.add_argument(
        "tables",
        metavar="TABLE",
        type=Path,
        nargs="*",
        help="a merged table, or one per sample; NAME=TABLE for each profile of a combination",
    )
    predict.add_argument("--samples", metavar="SHEET", type=Path, help="the sheet, if the model has clinical columns")
    predict.add_argument(
        "-o", "--output", metavar="FILE", type=Path, required=True, help="the TSV of predictions and contributions"
    )
    predict.add_argument(
        "--specificity", metavar="SHARE", type=_share, help="call each sample at the threshold for 0.9 or 0.95"
    )
    predict.add_argument(
        "--prevalence",
        metavar="SHARE",
        type=_prevalence,
        help="give probabilities and predictive values at this share of cases; for classes, as in UC=0.02,CD=0.01",
    )
    predict.add_argument(
        "--total", metavar="N", type=float, help="the table has only the model's markers, as parts of N, such as 100"
    )
    predict.set_defaults(action=_predict)
    return parser

"""The report: one page that holds its own figures, styles, script and data."""

import base64
import json
import logging
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from glassbiome.notes import Note, read_notes
from glassbiome.report import picker, quality, wording
from glassbiome.report.doubts import duplicate_pairs, find_doubts
from glassbiome.report.headline import ALPHA, Headline
from glassbiome.report.results import Results, is_ebm, records

log = logging.getLogger(__name__)

PAGE = Path(__file__).parent / "templates/page.html"
_FILTERS = (
    *(
        wording.number,
        wording.percent,
        wording.p_value,
        wording.interval,
        wording.estimate,
        wording.step_range,
    ),
    *(wording.count, wording.factor_name, wording.listed, wording.stability_band, records, picker.pack),
)


def write_report(results: Results, figures: str | Path, krona: Iterable[str], path: str | Path) -> None:
    """Write the page. `krona` lists the folders of Krona charts, which stay files of their own."""
    run = json.loads((results.folder / "run.json").read_bytes())
    config = run["config"]
    headline = Headline.of(results, config["primary"])
    profiles = sorted(results.profiles, key=headline.profile.__ne__)
    models = sorted(results.models, key=headline.model.__ne__)
    held_out = picker.held_out_probabilities(results)
    templates = Environment(loader=FileSystemLoader(PAGE.parent), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {function.__name__: function for function in _FILTERS}
    templates.tests |= {"known": wording.defined, "ebm": is_ebm}
    templates.globals |= {
        "results": results,
        "run": run,
        "config": config,
        "headline": headline,
        "doubts": find_doubts(headline),
        "profiles": profiles,
        "models": models,
        "saved": [model for model in models if model in results.saved],
        "cohorts": quality.cohort_sizes(results),
        "reads": _reads(results, config["profiles"]),
        "duplicates": duplicate_pairs(results),
        "charts": sorted(file.relative_to(results.folder) for folder in krona for file in Path(folder).glob("[!.]*")),
        "image": partial(_image, Path(figures)),
        "roster": picker.roster(results),
        "explain": partial(picker.explain, results, held_out=held_out),
        "notes": _notes(results, config["samples"]),
        "ALPHA": ALPHA,
        **{name: getattr(wording, name) for name in ("MODELS", "SCHEMES", "STABILITY_BANDS")},
    }
    page = templates.get_template(PAGE.name).render().encode()
    Path(path).write_bytes(page)
    log.info("Wrote %.1f MB. %s %s", len(page) / 1e6, headline.verdict.answer, headline.verdict.reason)


def _notes(results: Results, sheet: str) -> dict[Note, list[str]]:
    """Each note, with the profiles that it holds for."""
    profiles: dict[Note, list[str]] = {}
    for each in read_notes([results.folder / "notes.tsv"]):
        # The page is sent to others, who have no use for the folder of the sheet.
        shared = each._replace(profile="", note=each.note.replace(sheet, Path(sheet).name))
        profiles.setdefault(shared, []).extend(filter(None, [each.profile]))
    return profiles


def _reads(results: Results, profiles: list[str]) -> dict[str, Any]:
    if not profiles:
        return {}
    qc = results.read("qc/samples.tsv")
    return {"steps": quality.read_steps(qc, profiles), "exclusions": quality.exclusions(results, qc)}


def _image(folder: Path, name: str) -> dict[str, Any]:
    """A figure as a data address, with its size in points; nothing if it was not drawn."""
    path = folder / f"{name}.svg"
    if not path.exists():
        return {}
    svg = path.read_bytes()
    width, height = map(float, re.findall(rb'viewBox="0 0 ([\d.]+) ([\d.]+)"', svg)[0])
    return {"source": "data:image/svg+xml;base64," + base64.b64encode(svg).decode(), "width": width, "height": height}

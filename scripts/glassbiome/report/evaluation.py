"""The short page of `glassbiome evaluate`, with the report's own figures."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from glassbiome.models.saved import SavedModel
from glassbiome.models.scoring.scored import Scored
from glassbiome.report import wording
from glassbiome.report.attachments import image
from glassbiome.report.figures import canvas, curves
from glassbiome.report.patient import model_title, templates
from glassbiome.report.results import Results, records

PAGE = Path(__file__).parent / "templates/evaluation.html"
FIGURES = ("roc", "confusion", "predicted", "calibration")


def write_evaluation(saved: SavedModel, scored: Scored, profile: str, notes: Sequence[str], folder: Path) -> str:
    """Draw figures/ and write report.html from the tables in `folder`, and return the result as a sentence."""
    question = {"kind": saved.outcome.kind, "names": saved.outcome.names}
    results = Results(folder, question, {profile: [[profile], []]}, [saved.name], [], [])
    figures = {}
    with canvas.style():
        drawings = [draw(results, profile, saved.name) for draw in (curves.roc, curves.confusion, curves.predicted)]
        for kind, drawing in zip(FIGURES, [*drawings, curves.calibration(results, profile)], strict=True):
            if drawing:
                canvas.save(drawing, folder / "figures" / kind)
                figures[kind] = image(folder / "figures" / f"{kind}.svg")
    summary, judged = results.row("summary"), int(results.outcome.known.sum())
    sentence = (
        f"{results.words.metric} {wording.estimate(summary)} in {wording.count(judged, 'sample')}"
        f"{', as the mean over cohorts' if summary['tests'] > 1 else ''}."
    )
    content = {
        "title": model_title(saved),
        "words": results.words,
        "outcome": results.outcome,
        "training": saved.about.get("training", {}),
        "sentence": sentence,
        "summary": summary,
        "measures": [wording.MEASURES[name] for name in saved.outcome.statistic_names[1:]],
        "cohorts": records(results.table("metrics")),
        "classes": records(results.table("auroc_by_class", test="")),
        "thresholds": records(results.table("thresholds", test="")),
        "flags": [(reason, each.sum(), (each & scored.withheld).sum()) for reason, each in scored.by_reason().items()],
        "flagged": pd.Series(scored.flags).ne("").sum(),
        "samples": len(scored.names),
        "figures": figures,
        "notes": notes,
        "wording": wording,
    }
    (folder / "report.html").write_text(templates().get_template(PAGE.name).render(content), encoding="utf-8")
    return sentence

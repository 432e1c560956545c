"""Read QC, for every sample."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter

from glassbiome.report.figures import canvas
from glassbiome.report.quality import MEASURES, sample_measures
from glassbiome.report.results import Results

MOST_NAMED = 3  # in one panel; the page lists all


def read_quality(results: Results) -> canvas.Drawing | None:
    """A panel for each measure, with the samples side by side, cohort after cohort."""
    if not (results.folder / "qc/samples.tsv").exists():
        return None
    table = sample_measures(results)
    cohorts = list(table["cohort"].unique())
    colours = {cohort: canvas.COHORTS[at % len(canvas.COHORTS)] for at, cohort in enumerate(cohorts)}
    places = {sample: at for at, sample in enumerate(table["sample"].unique())}
    several = 1 < len(cohorts) <= len(canvas.COHORTS)
    legend = canvas.dot_legend(colours.values(), map(canvas.clip, cohorts)) if several else ()
    panels = {name: rows for name in MEASURES if len(rows := table[table["measure"] == name])}
    margins = canvas.Margins(left=0.5, below=0.1, above=0.2)
    figure, grid = canvas.new_panels("Read QC of each sample", 0.85, margins, legend, len(panels), 2, 2 * canvas.WIDTH)
    for axes, (name, rows) in zip(grid, panels.items(), strict=True):
        rows = rows.assign(place=rows["sample"].map(places))
        axes.scatter(rows["place"], rows["value"], s=6, c=rows["cohort"].map(colours), linewidths=0, clip_on=False)
        axes.set(title=MEASURES[name].title, xticks=[], xlim=(-1, len(places)))
        if MEASURES[name].is_count:
            axes.set_ylim(0, 1.1 * rows["value"].max() or 1)
            axes.yaxis.set_major_formatter(EngFormatter(sep=""))
        else:
            axes.ticklabel_format(axis="y", useOffset=False)
        axes.grid(axis="y")
        _name_outliers(axes, rows[rows["outlier"]], len(places))
    return canvas.Drawing(figure, table)


def _name_outliers(axes: Axes, outliers: pd.DataFrame, samples: int) -> None:
    axes.scatter(outliers["place"], outliers["value"], s=30, facecolors="none", edgecolors=canvas.INK, linewidths=0.6)
    furthest = (outliers["value"] - outliers["median"]).abs().nlargest(MOST_NAMED).index
    for sample, place, value in outliers.loc[furthest, ["sample", "place", "value"]].itertuples(index=False):
        offset, side = (5, "left") if place < samples / 2 else (-5, "right")
        position = {"textcoords": "offset points", "horizontalalignment": side, "verticalalignment": "center"}
        axes.annotate(canvas.clip(sample), (place, value), (offset, 0), size=6.5, **position)  # type: ignore[arg-type]

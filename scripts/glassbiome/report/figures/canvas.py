"""What all figures share: their style, their colours, and the plot of estimates in labelled rows."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from glassbiome.report.wording import MODELS, UNDEFINED

WIDTH = 3.7  # inches
DPI = 300
INK, MUTED, FAINT, WASH = "#1f2933", "#66707a", "#e4e7eb", "#f3f4f6"
CASE, CONTROL = "#d55e00", "#0072b2"
# Okabe and Ito's and Tol's colours, which stay apart under colour blindness. A model also has a marker of its own.
COHORTS = ("#332288", "#88ccee", "#44aa99", "#117733", "#ddaa33", "#cc6677", "#882255", "#999999")
_LOOKS = {
    "ebm": ("#009e73", "o"),
    "ebm_panel": ("#332288", "h"),
    "ebm_paper": ("#88ccee", "v"),
    "deepcoda": ("#882255", "D"),
    "deepcoda_linear": ("#cc79a7", "P"),
    "deepcoda_paper": ("#ddaa33", "^"),
    "forest": ("#8a9199", "s"),
    "lasso": (INK, "X"),
}
GUIDE: dict[str, Any] = {"color": MUTED, "linewidth": 0.6, "linestyle": (0, (4, 3)), "zorder": 1}
STYLE: dict[Any, Any] = {
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],  # the first comes with matplotlib
    "font.size": 7.5,
    "text.parse_math": False,  # a dollar sign in a user's label is a dollar sign
    "text.hinting": "no_hinting",  # so that a label is as wide in the SVG as in the layout
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 7.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.axisbelow": True,
    "figure.titlesize": 8.5,
    "figure.titleweight": "bold",
    "figure.labelsize": 7.5,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.2,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "hatch.linewidth": 0.5,
    **{f"{axis}tick.color": MUTED for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "glassbiome",  # or else the IDs in an SVG are random
}


def look(model: str) -> dict[str, Any]:
    colour, marker = _LOOKS[model]
    return {"color": colour, "marker": marker}


def clip(text: object, most: int = 22) -> str:
    """A label on one line, cut in the middle, since the names of cohorts often differ only at their ends."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(text))
    tail = most // 3
    return line if len(line) <= most else f"{line[: most - tail - 1]}…{line[-tail:]}"


def new_figure(title: str, height: float, width: float = WIDTH) -> Figure:
    figure = Figure((width, height), DPI, layout="constrained")
    figure.suptitle(clip(title, 50), x=0.04 / width, horizontalalignment="left")
    return figure


def message(title: str, text: str) -> Figure:
    """A figure that says why it has nothing to show."""
    figure = new_figure(title, 1)
    axes = figure.add_subplot()
    axes.set_axis_off()
    axes.text(0.5, 0.5, text, horizontalalignment="center", verticalalignment="center", color=MUTED)
    return figure


def add_legend(figure: Figure, entries: Iterable[tuple[Artist, str]]) -> None:
    handles, labels = zip(*entries, strict=True)
    figure.legend(handles, labels, loc="outside lower center", ncols=3 if max(map(len, labels)) < 15 else 2)


def add_model_legend(figure: Figure, models: Iterable[str]) -> None:
    add_legend(figure, [(Line2D([], [], **look(model)), MODELS[model]) for model in models])


def label_rows(axes: Axes, rows: Mapping[int, str], headings: Mapping[int, str]) -> None:
    """Name the rows, which run from 0 at the top."""
    axes.set_yticks(list(rows), list(rows.values()))
    axes.set_ylim(max(rows) + 0.6, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    for at, heading in headings.items():
        axes.axhspan(at - 0.5, at + 0.5, color="white", zorder=2.5)
        place = {"xycoords": ("figure fraction", "data"), "verticalalignment": "center", "in_layout": False}
        axes.annotate(heading, (0.012, at + 0.1), fontweight="bold", color=MUTED, **place)  # type: ignore[arg-type]


def plot_estimates(
    title: str, table: pd.DataFrame, columns: tuple[str, str, str], label: str, guides: Iterable[float], least: float
) -> Figure:
    """A marker and an interval for each `model` of `table`, by its `group` and `row`. The axis ends at 1.

    `columns` names the estimate and its two limits. The axis starts at `least`, unless the data go lower.
    """
    value, low, high = columns
    models = list(table["model"].unique())
    places: dict[tuple[str, str], int] = {}
    headings: dict[int, str] = {}
    for group, rows in table.groupby("group", sort=False)["row"]:
        headings[first := len(places) + len(headings)] = clip(group, 50)
        places |= {(str(group), row): at for at, row in enumerate(rows.unique(), first + 1)}
    pitch = 0.09 + 0.06 * len(models)  # the height of a row, in inches
    figure = new_figure(title, 0.95 + 0.15 * (len(models) // 4) + pitch * (len(places) + len(headings)))
    axes = figure.add_subplot(xlabel=label)
    start = min(least, *table[[value, low]].min().fillna(least)) - 0.02
    for order, model in enumerate(models):
        own = table[table["model"] == model]
        y = np.array([places[key] for key in zip(own["group"], own["row"], strict=True)], float)
        y += (order - (len(models) - 1) / 2) * 0.8 / len(models)
        axes.hlines(y, own[low], own[high], color=look(model)["color"], zorder=3)
        axes.plot(own[value], y, linestyle="none", zorder=3, **look(model))
        for at in y[own[value].isna()]:
            axes.text(start + 0.01, at, UNDEFINED, color=look(model)["color"], size=6, style="italic", va="center")
    for at in list(places.values())[::2] if len(models) > 1 else []:
        axes.axhspan(at - 0.5, at + 0.5, color=WASH, linewidth=0, zorder=0)
    for guide in guides:
        axes.axvline(guide, **GUIDE)
    axes.set_xlim(start, 1.02)
    axes.grid(axis="x")
    label_rows(axes, {at: clip(row) for (_, row), at in places.items()}, headings)
    add_model_legend(figure, models)
    return figure


def save(figure: Figure, stem: Path) -> None:
    """Write `stem`.png and `stem`.svg, with nothing in them that changes from run to run."""
    layout = figure.get_layout_engine()
    assert layout
    layout.execute(figure)
    figure.set_layout_engine(None)  # or each format would be laid out again
    figure.savefig(f"{stem}.svg", metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
    figure.savefig(f"{stem}.png", metadata={"Software": None}, pil_kwargs={"compress_level": 3})

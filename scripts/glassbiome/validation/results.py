"""What the runner gives for one profile and model, and the files in which jobs hand it to the analyses."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from glassbiome.tables.tsv import write_tsv

_FRAMES = ("fits", "scores", "relevances")


@dataclass(frozen=True)
class Results:
    """Three tables, joined by `split`."""

    profile: str
    model: str
    term_count: int  # how many terms the model could have selected
    fits: pd.DataFrame  # split, scheme, cohort, repeat, fold, n_train, n_test, selected, passed
    scores: pd.DataFrame  # split, row (in the roster), label, score
    relevances: pd.DataFrame  # split, term (its position), feature (its name), relevance, direction

    @property
    def key(self) -> dict[str, str]:
        """The first columns of every result table."""
        return {"profile": self.profile, "model": self.model}

    def only(self, scheme: str, **where: object) -> Self:
        """The fits of one scheme, or those of them with the given cohort or repeat."""
        fits = self.fits[self.fits["scheme"] == scheme]
        for column, value in where.items():
            fits = fits[fits[column] == value]
        scores, relevances = (frame[frame["split"].isin(fits["split"])] for frame in (self.scores, self.relevances))
        return replace(self, fits=fits, scores=scores, relevances=relevances)

    def save(self, path: str | Path) -> None:
        """Write plain arrays. Text is stored as codes and their distinct values."""
        arrays = {"key": np.array([self.profile, self.model]), "term_count": np.array(self.term_count)}
        for name in _FRAMES:
            for column, values in getattr(self, name).items():
                if not pd.api.types.is_numeric_dtype(values):
                    values, distinct = pd.factorize(values)
                    arrays[f"text/{name}/{column}"] = np.array(distinct.tolist(), str)
                arrays[f"{name}/{column}"] = np.asarray(values)
        np.savez(path, allow_pickle=False, **arrays)


def load_results(paths: Iterable[str | Path]) -> list[Results]:
    """Join the jobs' files by profile and model, in the order of the splits."""
    parts = defaultdict(list)
    for part in map(_load, paths):
        parts[part.profile, part.model].append(part)
    return [Results(*key, same[0].term_count, *(_join(same, name) for name in _FRAMES)) for key, same in parts.items()]


def write_analysis(rows: Iterable[dict] | Iterable[pd.DataFrame], columns: Sequence[str], path: str | Path) -> None:
    """Write an analysis's rows, or frames. The header stands even if there are none; an undefined value is empty."""
    listed: list = list(rows)
    frame = pd.concat(listed) if listed and isinstance(listed[0], pd.DataFrame) else pd.DataFrame(listed)
    write_tsv(frame.reindex(columns=list(columns)), path, "%.6g")


def _load(path: str | Path) -> Results:
    frames: dict[str, dict[str, np.ndarray]] = {name: {} for name in _FRAMES}
    with np.load(path) as arrays:
        for key in arrays:
            name, _, column = key.partition("/")
            if name in frames:
                text = arrays.get(f"text/{key}")
                frames[name][column] = arrays[key] if text is None else text.astype(object)[arrays[key]]
        profile, model = arrays["key"].tolist()
        return Results(profile, model, int(arrays["term_count"]), *map(pd.DataFrame, frames.values()))


def _join(parts: list[Results], name: str) -> pd.DataFrame:
    frames = [getattr(part, name) for part in parts]
    joined = pd.concat([frame for frame in frames if len(frame)] or frames[:1])
    return joined.sort_values("split", kind="stable", ignore_index=True)

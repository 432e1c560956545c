"""What the page's sample picker needs: each sample's largest contributions, packed so that the page stays small."""

import base64
import csv
import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glassbiome.report.results import Results, is_ebm
from glassbiome.tables.tsv import read_tsv
from glassbiome.tables.writing import unprotected

MOST_TERMS = 10
UNIT = 1000  # numbers travel as whole thousandths
_INTERCEPT = 5  # its column in explanations.tsv.gz. Terms follow, and may bear the name of an earlier column.
_CELLS = 2**21
_HELD_OUT = ("lopo", "cv")  # the first that scored a sample is shown


def pack(content: object) -> str:
    """JSON, deflated, in base 64. No user's text can then be taken for markup."""
    return base64.b64encode(zlib.compress(json.dumps(content, separators=(",", ":")).encode())).decode()


def roster(results: Results) -> dict[str, list[str]]:
    """Every list of `explain` follows this order."""
    return {column: results.samples[column].tolist() for column in ("sample", "condition", "cohort")}


def held_out_probabilities(results: Results) -> pd.Series:
    """By profile, model, scheme and sample: the mean over the fits that did not train on the sample."""
    key = ["profile", "model", "scheme", "sample"]
    with pd.read_csv(
        results.folder / "validation/predictions.tsv.gz",
        sep="\t",
        usecols=[*key, "probability"],
        dtype=dict.fromkeys(key, "category") | {"probability": "float64"},
        na_filter=False,
        chunksize=_CELLS // len(key),
    ) as chunks:
        sums = pd.concat(
            chunk[chunk["scheme"].isin(_HELD_OUT)].groupby(key)["probability"].agg(["sum", "size"]) for chunk in chunks
        )
    sums = sums.groupby(key).sum()
    return (sums["sum"] / sums["size"]).rename(unprotected)


def explain(results: Results, profile: str, model: str, held_out: pd.Series) -> dict[str, Any]:
    """A saved model's terms, and a list with an entry for each sample: null if it has no score."""
    folder = results.folder / "models" / profile / model
    with gzip.open(folder / "explanations.tsv.gz", "rt", encoding="utf-8", newline="") as lines:
        rows = csv.reader(lines, delimiter="\t")
        terms, intercept = list(map(unprotected, next(rows)[_INTERCEPT + 1 :])), float(next(rows)[_INTERCEPT])
    entries = dict(_largest(folder / "explanations.tsv.gz", len(terms)))

    scores = results.model_table(profile, model, "scores").set_index("sample").loc[list(entries)]
    subjects = results.samples.set_index("sample")["subject"].loc[scores.index]
    known = subjects.isin(subjects[scores["trained"]])
    seen = np.where(scores["trained"], "sample", np.where(known, "subject", "no"))
    for sample, probability, how in zip(scores.index, _whole(scores["probability"]), seen.tolist(), strict=True):
        entries[sample] |= {"probability": probability, "seen": how}
    for scheme in _HELD_OUT:
        if (profile, model, scheme) in held_out.index:
            means = held_out.xs((profile, model, scheme)).loc[lambda each: each.index.isin(entries)]
            for sample, probability in zip(means.index, _whole(means), strict=True):
                entries[sample].setdefault("heldOut", [scheme, probability])
    if terms and not is_ebm(model):
        levels = read_tsv(folder / "weights.tsv.gz")
        for column in ("weight", "value"):
            table = levels.pivot(index="sample", columns="term", values=column).loc[scores.index, terms]
            for sample, row in zip(table.index, _whole(table), strict=True):
                entries[sample][column] = [row[term] for term in entries[sample]["terms"]]
    return {
        "intercept": _whole(intercept),
        "terms": [str(results.name(term)) for term in terms],
        "samples": [entries.get(sample) for sample in results.samples["sample"]],
    }


def _largest(path: Path, terms: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each sample's largest contributions, and the sum of the others."""
    options: dict[str, Any] = {"sep": "\t", "header": None, "skiprows": 1, "dtype": {0: str}, "na_filter": False}
    with pd.read_csv(path, chunksize=_CELLS // (terms + _INTERCEPT), **options) as chunks:
        for chunk in (each[each[1] != ""] for each in chunks):  # too little coverage leaves no probability
            values = chunk.iloc[:, _INTERCEPT + 1 :].to_numpy(float)
            order = np.argsort(-np.abs(values), axis=1, kind="stable")[:, :MOST_TERMS]
            largest = np.take_along_axis(values, order, axis=1)
            others = _whole(values.sum(axis=1) - largest.sum(axis=1))
            for sample, which, sizes, rest in zip(chunk[0], order.tolist(), _whole(largest), others, strict=True):
                yield unprotected(sample), {"terms": which, "contributions": sizes, "others": rest}


def _whole(values: Any) -> Any:
    return np.rint(np.asarray(values, float) * UNIT).astype(int).tolist()

"""KEGG's own files, which users fetch themselves, and the metabolites of a signature of KOs."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from glassbiome.errors import UserError
from glassbiome.tables.text import open_text, read_rows

Branch = tuple[str, ...]

KO = re.compile(r"(?:ko:)?(K\d{5})(?!\d)")
ENTRIES = {"K": "KOs", "R": "reactions", "C": "compounds"}
METABOLITE_COLUMNS = ["compound", "name", "score", "kos"]


def by_ko(signature: Mapping[str, float]) -> dict[str, float]:
    """The signature of each KO, whatever prefix or description its features carry."""
    scores: dict[str, float] = defaultdict(float)
    for feature, score in signature.items():
        if match := KO.match(feature):
            scores[match[1]] += score
    return dict(scores)


def read_hierarchy(path: str) -> dict[str, list[Branch]]:
    """Each KO's places in a BRITE hierarchy such as ko00001, from the top level down to its own label."""
    with open_text(path) as lines:
        text = "".join(lines).strip()
    try:
        branches = list(_json_branches(json.loads(text)) if text.startswith("{") else _keg_branches(text.splitlines()))
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is not a whole KEGG hierarchy in JSON ({error}). Download it again.") from None
    places = defaultdict(list)
    for branch in dict.fromkeys(branches):
        if match := KO.match(branch[-1]):
            places[match[1]].append(branch)
    if not places:
        raise UserError(f"{path} lists no KO. Give `kegg.hierarchy` KEGG's ko00001, as a .keg or JSON file.")
    return dict(places)


def _json_branches(node: dict[str, Any], above: Branch = ()) -> Iterator[Branch]:
    for child in node.get("children", []):
        branch = (*above, _label(child["name"]))
        yield branch
        yield from _json_branches(child, branch)


def _keg_branches(lines: Iterable[str]) -> Iterator[Branch]:
    """A line's first letter is its depth."""
    branch: Branch = ()
    for line in lines:
        if "A" <= line[:1] <= "Z" and (label := _label(line[1:])):
            branch = (*branch[: ord(line[0]) - ord("A")], label)
            yield branch


def _label(text: str) -> str:
    return " ".join(re.sub(r"</?b>|\[(PATH|BR|EC):.*?\]", "", text).split())


def read_links(path: str, source: str, target: str) -> dict[str, set[str]]:
    """A reply of KEGG's `link`, in either direction. `source` and `target` are the entries' first letters."""
    links = defaultdict(set)
    for row in read_rows(path):
        entries = {entry[0]: entry for entry in re.findall(r"\b[A-Z]\d{5}\b", " ".join(row.cells))}
        if source in entries and target in entries:
            links[entries[source]].add(entries[target])
    if not links:
        raise UserError(
            f"{path} links no {ENTRIES[source]} to {ENTRIES[target]}. "
            f"Give KEGG's `link` reply, with rows such as {source}00001 and {target}00001."
        )
    return dict(links)


def read_compound_names(path: str) -> dict[str, str]:
    """The first name of each compound in a reply of KEGG's `list`."""
    names = {row.cells[0].removeprefix("cpd:"): row.cell(1).split("; ")[0] for row in read_rows(path)}
    if not any(re.fullmatch(r"C\d{5}", compound) and name for compound, name in names.items()):
        raise UserError(f"{path} names no compound. Give `kegg.names` the reply of KEGG's list/compound.")
    return names


def score_metabolites(
    scores: Mapping[str, float],
    reactions: Mapping[str, set[str]],
    compounds: Mapping[str, set[str]],
    names: Mapping[str, str],
) -> pd.DataFrame:
    """Each compound on either side of a KO's reactions, scored by the sum of its distinct KOs' signatures."""
    kos = defaultdict(list)
    for ko in sorted(scores):
        for compound in {each for reaction in reactions.get(ko, ()) for each in compounds.get(reaction, ())}:
            kos[compound].append(ko)
    rows = [(each, names.get(each, ""), sum(scores[ko] for ko in its), ",".join(its)) for each, its in kos.items()]
    return pd.DataFrame(sorted(rows, key=lambda row: (-row[2], row[0])), columns=METABOLITE_COLUMNS)

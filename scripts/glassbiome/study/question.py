"""What a study predicts, and from what: the config's outcome and its combinations. Plain Python, for the Snakefile."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from glassbiome.spelling import listing
from glassbiome.study.config import PROFILE_NAME
from glassbiome.study.schema import Keys

OUTCOME_KEYS = ("case", "classes", "outcome")


class Combination(NamedTuple):
    """The inputs of a model. A profile by itself is a combination of one."""

    profiles: list[str]
    columns: list[str]


def describe_outcome(config: Mapping[str, Any]) -> dict[str, Any]:
    """The outcome's kind and names, as `make_outcome` takes them."""
    if config["outcome"]:
        return {"kind": "number", "names": [config["outcome"]]}
    if config["classes"]:
        return {"kind": "classes", "names": config["classes"]}
    return {"kind": "two classes", "names": [" or ".join(config[role]) for role in ("control", "case")]}


def trained_labels(config: Mapping[str, Any]) -> list[tuple[str, list[str]]]:
    """For each class, from the reference on: the config's key for it, and its labels."""
    if config["case"]:
        return [(role, config[role]) for role in ("control", "case")]
    return [("classes", [label]) for label in config["classes"]]


def role_of(condition: str, config: Mapping[str, Any]) -> str:
    """ "case" or "control"; "labelled" for one of `classes` or a number; "other" for a sample that is only scored."""
    if condition and (config["outcome"] or condition in config["classes"]):
        return "labelled"
    return next((role for role in ("case", "control") if condition in config[role]), "other")


def model_inputs(config: Mapping[str, Any]) -> dict[str, Combination]:
    """All that is modelled, by its name in the results' `profile` column: each profile, then each combination."""
    profiles = [*config["profiles"], *config["tables"]]
    return {name: Combination([name], []) for name in profiles} | {
        name: Combination([part for part in parts if part in profiles], [p for p in parts if p not in profiles])
        for name, parts in config["combinations"].items()
    }


def modelled_columns(config: Mapping[str, Any]) -> list[str]:
    """The sheet's columns that some combination holds."""
    return list(dict.fromkeys(column for each in model_inputs(config).values() for column in each.columns))


def question_problems(config: Mapping[str, Any]) -> Iterator[tuple[Keys, str]]:
    """Each problem that the schema cannot see, and its place in the config."""
    given = [key for key in OUTCOME_KEYS if config[key] or (key == "case" and config["control"])]
    if len(given) > 1:
        yield (given[-1],), f"{' and '.join(f'`{key}`' for key in given)} each say what to predict. Keep one."
    elif given == ["case"]:
        for key, example in (("case", "CRC"), ("control", "control")):
            if not config[key]:
                yield (key,), f"`{key}` is missing. Add it, as in `{key}: {example}`."
        if both := [label for label in config["case"] if label in config["control"]]:
            yield ("case",), f"{listing(both)} is both `case` and `control`. Keep it in one."
    elif not given and config["models"]:
        choices = "`case: CRC` with `control: control`, or `classes: [control, UC, CD]`, or `outcome: age` for a number"
        yield ("case",), f"`case` is missing. Say what to predict: {choices}."
    elif config["stages"]:
        yield ("stages",), "`stages` follows one score from `control` to `case`, so it needs those keys. Remove it."
    if 0 < len(config["classes"]) < 3:
        yield ("classes",), "`classes` needs three labels or more. Give two as `case` and `control`."
    taken = [name.lower() for name in (*config["profiles"], *config["tables"])]
    for name in config["combinations"]:
        if not PROFILE_NAME.fullmatch(name):
            yield ("combinations", name), f"{name!r} will name files. Use only letters, digits, _ and -."
        if name.lower() in taken:
            yield ("combinations", name), f"a profile or combination is already called {name!r}. Rename this one."
        taken.append(name.lower())

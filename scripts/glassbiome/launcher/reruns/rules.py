"""Snakemake's rules as jobs. A rule needs nothing special; docs/reruns.md says what it must keep to."""

import inspect
import json
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from snakemake.io import apply_wildcards
from snakemake.iocontainers import Wildcards

from glassbiome.fingerprints import digest
from glassbiome.launcher.reruns.records import Job

# Snakemake's own convention: a param that is a function of one of these is derived from the job, and is no setting.
DERIVED_FROM = {"input", "output", "threads", "resources"}


class Step:
    """A rule with a script, and its version: a number that a person raises, or else a hash of its code."""

    def __init__(self, rule: Any, version: int | str) -> None:
        self.rule, self.version, self.params = rule, version, dict(rule.params.items())
        self.settings = {
            name: value
            for name, value in self.params.items()
            if name != "shared" and not (callable(value) and DERIVED_FROM & inspect.signature(value).parameters.keys())
        }
        self.logs = [*rule.log, *([rule.benchmark] if rule.benchmark else [])]
        self._prefixes = tuple(output.constant_prefix() for output in rule.output)

    def match(self, path: str) -> dict[str, str] | None:
        """The wildcards with which this step makes a file."""
        if path.startswith(self._prefixes):
            for output in self.rule.output:
                if found := output.match(path):
                    return found.groupdict()
        return None

    def name(self, wildcards: Mapping[str, str]) -> str:
        """After its log, since a workflow that uses ours as a module renames the rules."""
        return apply_wildcards(self.logs[0], wildcards).removeprefix("results/logs/").removesuffix(".log")

    def job(self, wildcards: Mapping[str, str], inputs: Any) -> Job:
        return Job(
            name=self.name(wildcards),
            version=self.version,
            settings=partial(self._settings, wildcards, inputs),
            inputs=list(map(str, inputs)),
            outputs=[apply_wildcards(path, wildcards) for path in self.rule.output],
            logs=[apply_wildcards(path, wildcards) for path in self.logs],
            sample=wildcards.get("sample") if isinstance(self.version, int) else None,
            raw=_paths(inputs.get("fastq", [])),
            shared=_value(self.params.get("shared"), wildcards),
        )

    def _settings(self, wildcards: Mapping[str, str], inputs: Any) -> Any:
        """In full for a step with its own version. For others, which may be given a whole sheet, only their digest."""
        settings = {name: _value(value, wildcards) for name, value in self.settings.items()}
        plain = json.loads(json.dumps(settings, default=_as_json), parse_float=_number)
        if isinstance(self.version, int):
            return _without_paths(plain, {str(path): f"input {number}" for number, path in enumerate(inputs, 1)})
        return digest([plain, {name: _names(_paths(paths)) for name, paths in inputs.items()}])


def _value(param: Any, wildcards: Mapping[str, str]) -> Any:
    return param(Wildcards(fromdict=wildcards)) if callable(param) else param


def _paths(paths: Any) -> list[str]:
    return [str(paths)] if isinstance(paths, str) else list(map(str, paths))


def _names(paths: list[str]) -> list[str]:
    """What a step can learn from its inputs' paths. A user's tables may be named after samples, wherever they lie."""
    if all(path.startswith("results/") for path in paths):
        return paths
    absolute = [Path(path).absolute() for path in paths]
    common = os.path.commonpath(absolute)
    return [str(path.relative_to(common)) for path in absolute]


def _without_paths(value: Any, places: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _without_paths(item, places) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_paths(item, places) for item in value]
    return places.get(value, value)


def _as_json(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value)
    return str(value) if isinstance(value, Path) else vars(value)


def _number(text: str) -> float:
    """So that 20.0 is the setting 20."""
    return int(float(text)) if float(text).is_integer() else float(text)

"""Matching the sample names in tables and file names to those of the sheet."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

log = logging.getLogger(__name__)

TOOLS = r"kraken2?|k2|bracken|centrifuge|metaphlan\d?|mpa|motus?\d?|humann\d?|ngless"
ADDED = (
    rf"{TOOLS}|gz|bz2|xz|txt|tsv|tab|csv|xlsx|out|sam|bam|fq|fastq|k?report2?|k2report|breport|profiled?|species"
    "|bugs_list|abundances?|counts?|genefamilies|pathabundance|rpks?|cpm|relab"
)
SUFFIX = re.compile(rf"[._-]({ADDED})$", re.I)
PREFIX = re.compile(rf"^({TOOLS}|profiled?)[._-]", re.I)
NO_NAME = re.compile(rf"{ADDED}|output|results?", re.I)


@lru_cache(maxsize=1 << 16)
def shorter_names(name: str) -> tuple[str, ...]:
    """`name`, then what is left as each piece that a tool or file format added is taken off."""
    names = [name]
    for affix in (SUFFIX, PREFIX):
        while (shorter := affix.sub("", names[-1])) not in ("", names[-1]):
            names.append(shorter)
    return tuple(names)


def name_samples(columns: Sequence[tuple[Path, str, bool]], sheet: Collection[str]) -> list[str]:
    """The sample of each column, given as its file, its title and whether it is alone in that file."""
    names = []
    for path, title, alone in columns:
        in_file = shorter_names(path.name) if alone else ()
        if alone and len(columns) > 1 and NO_NAME.fullmatch(in_file[-1]):
            in_file += shorter_names(path.absolute().parent.name)
        otherwise = in_file[-1] if title == path.name else title
        names.append(next((name for name in [*shorter_names(title), *in_file] if name in sheet), otherwise))
    if sheet and len(names) > 1 and not any(name in sheet for name in names):
        names = _without_shared_suffix(names, sheet)
    for (path, title, _), name in zip(columns, names, strict=True):
        if title != name:
            log.info("%s: took '%s' as the sample '%s'", path, title, name)
    return names


def _without_shared_suffix(names: list[str], sheet: Collection[str]) -> list[str]:
    for separator in reversed(list(re.finditer(r"[._-]", names[0]))):
        suffix = names[0][separator.start() :]
        shorter = [name.removesuffix(suffix) for name in names]
        if all(name.endswith(suffix) for name in names) and any(name in sheet for name in shorter):
            return shorter
    return names


@lru_cache(maxsize=1 << 16)
def likeness(name: str) -> tuple[str, ...]:
    """What is left of an ID after R, a spreadsheet or a typist has changed its case, punctuation or zeros."""
    if re.fullmatch(r"\d+(\.\d+)?[eE]\+?\d{1,2}|\d+\.0+", name):
        name = f"{Decimal(name).normalize():f}"
    pieces = re.findall(r"\d+|[^\W\d_]+", re.sub(r"^X(?=\d)", "", name).casefold())
    return tuple(piece.lstrip("0") for piece in pieces)


def count_alike(names: Iterable[str], sheet: Collection[str]) -> int:
    """How many of `names` are, or nearly are, samples of the sheet."""
    if not sheet:
        return 0
    keys = set(map(likeness, sheet))
    return sum(name in sheet or likeness(shorter_names(name)[-1]) in keys for name in names)


def near_misses(missing: Iterable[str], extra: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pairs of a sheet's ID that no table has, and a table's ID that is the same but for its spelling."""
    spare = {likeness(short): name for name in extra for short in shorter_names(name)}
    return ((name, spare[likeness(name)]) for name in missing if likeness(name) in spare)

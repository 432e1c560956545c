"""The output of NGLess's `count` and `collect`: a plain table whose row `-1` holds the unassigned reads."""

import re
from collections import defaultdict
from dataclasses import replace

from glassbiome.notes import note
from glassbiome.spelling import listing
from glassbiome.tables.formats.plain import read_plain
from glassbiome.tables.formats.table import COUNTED_TWICE, Source, Table
from glassbiome.tables.profiles import profile_kind
from glassbiome.tables.text import Row

TYPED = re.compile(r"([A-Za-z_]+):(\S.*)")


def ngless_header(source: Source) -> Row | None:
    """The header has an empty first cell. Rows are named `type:name` when several types were counted at once."""
    header, *body = [row for row in source.head if not row.cells[0].startswith("#")] or source.head
    if header.cells[0] or not body:
        return None
    return header if body[0].cells[0] == "-1" or all(TYPED.fullmatch(row.cells[0]) for row in body) else None


def read_ngless(source: Source, header: Row) -> Table:
    """Of several types of feature, `kind` picks one. NGLess counts whatever its functional map names, even `NA`."""
    table = read_plain(source)
    types = defaultdict(list)
    for match in filter(None, map(TYPED.fullmatch, table.features)):
        types[match[1]].append(match[2])
    if len(types) < 2:
        return replace(table, certain={"NA"})
    kinds = {profile_kind(set(names) - {"-1"}): each for each, names in reversed(types.items())}
    chosen = None if source.options.kind == "other" else kinds.get(source.options.kind or "")
    if not chosen or any(name in source.options.features for name in table.features):
        note(
            f"{source.path.name} holds the feature types {listing(types)}, which count the same reads, and all were "
            "kept. Set `kind` to kegg or eggnog to take one, and use `combinations` to model several."
        )
        return replace(table, certain={f"{each}:{name}" for each in types for name in types[each] if name != "-1"})
    others = [row for row, name in enumerate(table.features) if not name.startswith(f"{chosen}:")]
    return replace(table.drop(others, COUNTED_TWICE).renamed(types[chosen]), certain={"NA"})

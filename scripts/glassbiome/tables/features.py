"""Which rows of a user's table are features: not the unmapped reads, the host, or anything counted twice."""

import logging
import re
from collections.abc import Collection

from glassbiome.errors import UserError
from glassbiome.spelling import listing
from glassbiome.tables.formats.table import Table
from glassbiome.tables.lineages import has_rank, names_at_rank, split_lineage
from glassbiome.tables.profiles import profile_kind

log = logging.getLogger(__name__)

NOT_FEATURES = {
    "reads that were not assigned": re.compile(
        r"((\w+:)?-1|unmapped|ungrouped|unintegrated|unclassified|unassigned|unknown|reads_unmapped)(\|.*)?", re.I
    ),
    "the host": re.compile(r"(.*__)?(Chordata(\W.*)?|Homo|Homo[_ ]sapiens\b.*)"),
    "totals or sample metadata": re.compile(
        r"(grand )?totals?|sum|age|bmi|sex|gender|label|class|group|condition|disease|diagnosis|status|cohort|study"
        r"|batch|(subject|patient)(.?id)?|depth|number.reads",
        re.I,
    ),
}
STRATUM = re.compile(r"\|(unclassified|g__[^|]*\.s__[^|]*|s__[^|]*\.t__[^|]*)$")


def select_features(table: Table, rank: str, kind: str | None, expected: Collection[str]) -> Table:
    """Leave out, and log, every row that is not a feature at the wanted rank."""
    for what, form in NOT_FEATURES.items():
        table = _drop(table, [name for name in table.features if form.fullmatch(name) and name not in expected], what)
    listed = set(table.features)
    strata = [name for name in table.features if (match := STRATUM.search(name)) and name[: match.start()] in listed]
    table = _drop(table, strata, "per-species parts of other rows")
    table = _drop(table, _inner_paths(table.features), "rows that are the sum of other rows")
    if not listed.intersection(expected):
        table = _one_feature_type(table, kind)
    return _one_rank(table, rank)


def _drop(table: Table, names: list[str], what: str) -> Table:
    if not names:
        return table
    log.info("%s: left out %s: %s", table.path, what, listing(names))
    dropped = set(names)
    return table.regroup([None if name in dropped else name for name in table.features])


def _inner_paths(names: list[str]) -> list[str]:
    """Of lineages without ranks (`Bacteria|Bacillota`), those that have others below them."""
    others = [name for name in names if not split_lineage(name)]
    parents = {name.rpartition(mark)[0] for name in others for mark in "|;"}
    return [name for name in others if name in parents]


def _one_feature_type(table: Table, kind: str | None) -> Table:
    """NGLess writes `type:name` when it counts several types of feature at once; `kind` picks one."""
    if not all(re.match(r"[A-Za-z_]+:\S", name) for name in table.features):
        return table
    types: dict[str, list[str]] = {}
    for name in table.features:
        prefix, _, rest = name.partition(":")
        types.setdefault(prefix, []).append(rest)
    if len(types) < 2:
        return table
    chosen = next((prefix for prefix, names in types.items() if profile_kind(names) == kind != "other"), None)
    if chosen is None:
        log.warning(
            "%s: kept all the feature types %s, which count the same reads. `kind: kegg` or `kind: eggnog` picks one",
            table.path,
            listing(types),
        )
        return table
    log.info("%s: kept the feature type '%s' of %s", table.path, chosen, listing(types))
    return table.regroup([n.partition(":")[2] if n.startswith(f"{chosen}:") else None for n in table.features])


def _one_rank(table: Table, rank: str) -> Table:
    if table.features and rank not in ("species", "strain") and not has_rank(table.features, rank):
        raise UserError(
            f"{table.path}: names such as '{table.features[0]}' do not give their {rank}. "
            "Remove `rank` from the config, or give a table with lineages."
        )
    names = names_at_rank(table.features, rank)
    if names == table.features:
        return table
    tops = [row for row, name in enumerate(table.features) if len(split_lineage(name)) == 1 and name[0] in "dk"]
    whole, rows = table.values[tops].sum(), len(names)
    table = table.regroup(names)
    share = f", which hold {table.values.sum() / whole:.1%} of the classified abundance" if whole else ""
    log.info("%s: %d rows gave %d taxa at %s rank%s", table.path, rows, len(table.features), rank, share)
    return table

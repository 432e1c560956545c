"""From the rows of a user's table to its features: nothing unassigned, no metadata, no host, nothing counted twice."""

import re
from collections.abc import Callable, Mapping, Sequence

from glassbiome.errors import UserError
from glassbiome.tables.formats.table import COUNTED_TWICE, HOST, IGNORED, UNASSIGNED, Options, Table
from glassbiome.tables.lineages import CLADE, ROOT, Lineage, is_lineage, otu_lineage
from glassbiome.tables.metadata import without_metadata
from glassbiome.tables.names import is_host, is_unassigned
from glassbiome.tables.ranks import cut_at, without_nested_clades

STRATUM = re.compile(r"\|(unclassified|g__[^|]*\.s__[^|]*|s__[^|]*\.t__[^|]*)$")


def select_features(table: Table, options: Options, taxonomy: Mapping[str, Lineage]) -> Table:
    """The features at the wanted rank. `taxonomy` has the lineages of IDs, from a file of its own."""

    def drop(table: Table, test: Callable[[str], bool], why: str) -> Table:
        named = enumerate(table.features)
        return table.drop([row for row, name in named if test(name) and not _is_vouched(name, table, options)], why)

    # A model that was trained on IDs, or on bare lineages as they stood, gets them as they stand.
    as_they_stand = any(name in options.features and not CLADE.match(name) for name in table.features)
    as_they_stand &= not any(map(CLADE.match, options.features))
    table = table.drop([row for row, name in enumerate(table.features) if options.ignores(name)], IGNORED)
    table = table.drop(_counted_twice(table.features, as_they_stand), COUNTED_TWICE)
    table = drop(table, lambda name: is_unassigned(name) and not is_lineage(name), UNASSIGNED)
    table = drop(table, lambda name: is_host(name) and not is_lineage(name), HOST)
    table = without_metadata(table, options).checked()
    if as_they_stand:
        return drop(table, is_unassigned, UNASSIGNED).summed()

    if taxonomy := table.taxonomy or taxonomy:
        if unknown := [name for name in table.features if name not in taxonomy]:
            raise UserError(
                f"{table.path}: {len(unknown):,} features such as '{unknown[0]}' are not in the taxonomy. "
                "Give the taxonomy that was made for this table."
            )
        table = table.renamed(otu_lineage(name, taxonomy[name]) for name in table.features)
    if not any(map(is_lineage, table.features)) and options.rank in ("species", "strain"):
        return table.summed()
    table, letter = without_nested_clades(table, options.rank)
    table = drop(table, lambda name: is_unassigned(name) and cut_at(name, letter) not in options.features, UNASSIGNED)
    table = drop(table, is_host, HOST)
    return table.renamed(name if name in options.features else cut_at(name, letter) for name in table.features).summed()


def _is_vouched(name: str, table: Table, options: Options) -> bool:
    """A pattern under `keep` does not bring back the unassigned reads or the host; their own names do."""
    return name in options.features or name in options.keep or (name in table.certain and not is_lineage(name))


def _counted_twice(names: Sequence[str], with_lineages: bool) -> list[int]:
    """The root, HUMAnN's per-species parts of listed rows, and paths such as `Metabolism|Energy` that have parts."""
    listed = set(names)
    strata = {name for name in names if "|" in name and (end := STRATUM.search(name)) and name[: end.start()] in listed}
    paths = [
        name for name in listed - strata if ("|" in name or ";" in name) and (with_lineages or not is_lineage(name))
    ]
    parents = {name.rpartition(mark)[0] for name in paths for mark in "|;"}
    return [row for row, name in enumerate(names) if name in strata or name in parents or ROOT.fullmatch(name)]

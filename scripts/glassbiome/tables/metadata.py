"""Rows that are unlike a table's features, such as a label or an age, and that a model must never see.

A row is left out where that is certain: the sheet has it, the other names all have one fixed form, or both its name
and its values stand out. Where only one of them does, the user is asked.
"""

import re
from collections import Counter
from collections.abc import Sequence

from glassbiome.errors import UserError
from glassbiome.spelling import TOTAL, fold, listing
from glassbiome.tables.formats.table import COUNTED_TWICE, METADATA, Options, Table, refuse
from glassbiome.tables.lineages import is_lineage
from glassbiome.tables.names import TAXA, feature_kind
from glassbiome.tables.odd_values import odd_values, sums_of_the_rest

SHEET_WORDS = re.compile(
    r"age|bmi|sex|gender|label|class|group|condition|disease|diagnosis|status|outcome|cohort|study|batch"
    r"|(subject|patient)(id)?|depth|numberreads"
)
LATIN = re.compile(
    r"(?<![A-Za-z])[A-Z][a-z]+(a|ae|ue|us|um|is|es|as|er|o|i|on|[aeiy]x|oc|ns|ys|ps|ece|tor|men)(?![a-z])"
)
PLACEHOLDER = re.compile(
    r"(?i:uncultured|unclassified|metagenome|bacterium|archaeon|virus|phage|symbiont|chloroplast|candidat|clade)"
    r"|[ _.](group|sp)(?![a-z])|^Gp"
)
CODE = re.compile(r"[A-Z]{2}.*\d\d|\d.*-|-.*\d")  # UBA1819, UCG-002, rc4-4
ACCESSION = re.compile(r"\d{3}|^\d")
FAMILY = 3  # this many names of one form are no accident
MOST_LEFT_OUT = 20
ADVICE = "If it is not an abundance, list it under the table's `ignore`; if it is one, under `keep`."


def without_metadata(table: Table, options: Options) -> Table:
    """The table with only its features, or a UserError that names the rows in doubt."""

    def is_open(name: str) -> bool:
        return not (name in table.certain or options.keeps(name))

    kind_of = {name: feature_kind(name) for name in table.features}

    def loose_rows() -> list[int]:
        return [row for row, name in enumerate(table.features) if not kind_of[name] and is_open(name)]

    table = table.drop(
        [row for row in _of_the_sheet(table.features, options) if is_open(table.features[row])], METADATA
    )
    totals = [row for row in loose_rows() if TOTAL.fullmatch(table.features[row])]
    table = table.drop(totals or sums_of_the_rest(table.values, loose_rows()), COUNTED_TWICE)

    names = table.features
    kinds = [kind_of[name] for name in names]
    _check_one_kind(table, [kind if is_open(name) else None for name, kind in zip(names, kinds, strict=True)])
    foreign, unusual = ({row for row in rows if is_open(names[row])} for rows in _odd_names(names, kinds))
    by_values = odd_values(table.values, [row for row in loose_rows() if row not in foreign], foreign)
    certain = foreign | (unusual & by_values.keys())
    doubts = dict.fromkeys(sorted(unusual), "its name has another form than theirs") | by_values
    if options.features:  # a saved model uses no other feature, so there is nothing to ask
        return table.drop(certain, METADATA)
    if len(unusual) > MOST_LEFT_OUT:
        shown = listing(names[row] for row in sorted(unusual))
        raise UserError(
            f"{table.path}: {len(unusual):,} names are unlike the others: {shown}. "
            "If they are another kind of feature, give each kind a table of its own and model them together with "
            "`combinations`. Otherwise list them under the table's `ignore` or `keep`, where * stands for any text."
        )
    refuse(
        f"{table.path}: '{names[row]}' is unlike the other features: {why}. {ADVICE}"
        for row, why in doubts.items()
        if row not in certain
    )
    return table.drop(certain, METADATA)


def _of_the_sheet(names: Sequence[str], options: Options) -> list[int]:
    """The rows that are named as the sheet's columns are, or as those of most sheets."""
    folded, titles = list(map(fold, names)), set(map(fold, options.sheet_columns)) - {""}
    if 2 * sum(name in titles for name in folded) > len(names):  # one file serves as both the sheet and the table
        titles = set()
    return [row for row, name in enumerate(folded) if name in titles or SHEET_WORDS.fullmatch(name)]


def _check_one_kind(table: Table, kinds: Sequence[str | None]) -> None:
    counts = {kind: count for kind, count in Counter(filter(None, kinds)).most_common() if count >= FAMILY}
    if len(counts) > 1:
        found = [f"{count:,} {kind} such as '{table.features[kinds.index(kind)]}'" for kind, count in counts.items()]
        raise UserError(
            f"{table.path} mixes {' and '.join(found)}. Their shares of one total would mean nothing. Give each kind "
            "a table of its own under `tables`, and model them together with `combinations`."
        )


def _odd_names(names: Sequence[str], kinds: Sequence[str | None]) -> tuple[list[int], list[int]]:
    """The rows whose names cannot be those of this table's features, and the rows whose names are only unusual."""
    rows = range(len(names))
    kind, count = next(iter(Counter(filter(None, kinds)).most_common(1)), (None, 0))
    latin = {row for row in rows if not kinds[row] and LATIN.search(names[row])}
    mostly_lineages = kind == TAXA and 2 * sum(map(is_lineage, names)) >= len(names)
    if kind in (None, TAXA) and len(latin) >= max(FAMILY, len(names) / 5) and not mostly_lineages:
        return [], _unlike_taxa(names, [row for row in rows if not kinds[row] and row not in latin])
    if count >= FAMILY or 2 * count >= max(len(names), 3):
        others = [row for row in rows if kinds[row] != kind]
        if len(others) > min(MOST_LEFT_OUT, count):
            return [], others
        possible = {row for row in others if ACCESSION.search(names[row]) or (kind == TAXA and row in latin)}
        return [row for row in others if row not in possible], sorted(possible)
    return _outside_series(names, kinds)


def _unlike_taxa(names: Sequence[str], rows: list[int]) -> list[int]:
    """Of the rows without a Latin name, those without one of the placeholders that taxonomies use either."""
    rows = [row for row in rows if not PLACEHOLDER.search(names[row])]
    numbered = {row for row in rows if re.search(r"\d", names[row])}
    codes = numbered if len(numbered) >= FAMILY else {row for row in numbered if CODE.search(names[row])}
    return [row for row in rows if row not in codes]


def _outside_series(names: Sequence[str], kinds: Sequence[str | None]) -> tuple[list[int], list[int]]:
    """Where nearly all names are numbered, as in gene_1 and gene_2, the rows that belong to no such series."""
    stems = [re.sub(r"[^A-Za-z].*", "", name) if re.search(r"\d", name) else None for name in names]
    sizes = Counter(stem for stem in stems if stem is not None)
    others = [row for row, stem in enumerate(stems) if not kinds[row] and (stem is None or sizes[stem] < FAMILY)]
    if len(others) > max(len(names) / 5, min(2, len(names) - FAMILY)):
        return [], []
    is_one_series = sum(size >= FAMILY for size in sizes.values()) == 1 and len(others) <= MOST_LEFT_OUT
    return (others, []) if is_one_series else ([], others)

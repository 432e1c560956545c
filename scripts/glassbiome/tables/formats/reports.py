"""The reports of Kraken2, Bracken and Centrifuge."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np

from glassbiome.errors import UserError
from glassbiome.spelling import fold
from glassbiome.tables.formats.cells import CellReader, parse_value
from glassbiome.tables.formats.table import Table
from glassbiome.tables.lineages import RANKS, clade
from glassbiome.tables.text import Row, iter_rows

log = logging.getLogger(__name__)

RANK_CODE = re.compile(r"[URDKPCOFGS]\d*|-")
DOMAIN_TAXIDS = ("2", "2157", "2759", "10239")  # since 2025 NCBI ranks these so that Kraken2 codes them R1 or R2
BELOW_SPECIES = ("leaf", "strain", "subspecies", "serotype", "serogroup", "varietas", "forma", "isolate")
BINOMIAL = re.compile(r"(Candidatus )?\S+ (?!sp\.|bacterium|archaeon|\S*phage|\S*virus)[a-z]\S+")


def is_kraken_report(head: list[Row]) -> bool:
    """Whether the rows are: percent, clade's reads, taxon's reads, [two minimizer counts,] rank, taxid, name."""
    return any(map(_is_kraken_row, head[:5]))


def _is_kraken_row(row: Row) -> bool:
    cells = [cell.strip() for cell in row.cells]
    return (
        len(cells) in (6, 8)
        and parse_value(cells[0]) is not None
        and cells[-2].isdigit()
        and bool(RANK_CODE.fullmatch(cells[-3]))
    )


def read_kraken_report(path: Path, rank: str) -> Table:
    """Each clade's reads at one rank, named by the lineage that the report's indentation shows."""
    counts: dict[str, float] = defaultdict(float)
    above = [(-1, "", "")]  # indent, lineage and last rank of each taxon above this row
    classified = unclassified = 0
    for row in iter_rows(path, keep_indent=True):
        cells = row.cells
        if len(cells) not in (6, 8) or not (cells[1].strip().isdigit() and cells[2].strip().isdigit()):
            if len(above) == 1 and not _is_kraken_row(row):
                continue  # a title or header
            raise UserError(f"{path}, row {row.number} is not a whole row of a Kraken report. Make the report again.")
        code, taxid, name = cells[-3].strip(), cells[-2].strip(), cells[-1].lstrip()
        if code == "U":
            unclassified += int(cells[1])
            continue
        classified += int(cells[2])
        indent = len(cells[-1]) - len(name)
        while above[-1][0] >= indent:
            above.pop()
        _, lineage, last = above[-1]
        letter = _rank_letter(code, taxid, last)
        if letter:
            lineage, last = f"{lineage}|{clade(letter, name)}".removeprefix("|"), letter
            if letter == RANKS[rank]:
                counts[lineage] += int(cells[1])
        above.append((indent, lineage, last))
    kept = int(sum(counts.values()))
    log.info(
        f"{path}: a Kraken-style report; kept {kept:,} reads at {rank} rank, "
        f"and left out {classified - kept:,} placed elsewhere and {unclassified:,} unclassified"
    )
    return Table.of_one_sample(path, counts)


def _rank_letter(code: str, taxid: str, last: str) -> str:
    """The letter that a row adds to a lineage that ends at the rank `last`; none for ranks in between."""
    if last in ("s", "t"):
        return "t" if last == "s" else ""
    if code in ("D", "K") or taxid in DOMAIN_TAXIDS:
        return "" if last else "k"
    return code.lower() if code in ("P", "C", "O", "F", "G", "S") and code.lower() != last else ""


def find_titles(head: list[Row], titles: Collection[str]) -> Row | None:
    """The row that holds all of these folded column titles."""
    return next((row for row in head[:10] if set(titles) <= set(map(fold, row.cells[:10]))), None)


def read_bracken(path: Path, header: Row, rows: Iterable[Row]) -> Table:
    """Bracken's estimated reads, for one sample or as combine_bracken_outputs.py merges them."""
    titles = list(map(fold, header.cells))
    if "newestreads" in titles:
        columns = {titles.index("newestreads"): path.name}
    else:
        columns = {at: title.removesuffix("_num") for at, title in enumerate(header.cells) if title.endswith("_num")}
    if not columns:
        raise UserError(f"{path} is Bracken's, but has no new_est_reads or *_num column. Give it as Bracken wrote it.")
    body, values = _read_columns(path, header, rows, list(columns))
    name, level = titles.index("name"), titles.index("taxonomylvl")
    letters = {"D": "k", "S1": "t"}
    names = [clade(letters.get(row.cell(level), row.cell(level)[:1].lower()), row.cell(name)) for row in body]
    log.info("%s: a Bracken table; took its estimated reads", path)
    return Table(path, names, list(columns.values()), values).regroup(names)


def read_centrifuge(path: Path, header: Row, rows: Iterable[Row], rank: str) -> Table:
    """Each taxon's unique reads, summed to one rank.

    `abundance` counts only perfect matches, and `numReads` counts a read once per hit, so neither is used.
    The report holds no tree, so a strain's species and a species' genus are read from their names.
    """
    if rank not in ("genus", "species", "strain"):
        raise UserError(f"{path}: a Centrifuge report has no lineages to give a {rank}. Use centrifuge-kreport's.")
    titles = list(map(fold, header.cells))
    body, values = _read_columns(path, header, rows, [titles.index("numuniquereads")])
    taxa = [(row.cell(titles.index("name")), row.cell(titles.index("taxrank")).lower()) for row in body]
    species = {name for name, level in taxa if level == "species"}
    total = values.sum()
    names = [_centrifuge_lineage(name, level, species, rank) for name, level in taxa]
    table = Table(path, [name for name, _ in taxa], [path.name], values).regroup(names)
    kept = table.values.sum()
    log.info(
        f"{path}: a Centrifuge report; kept {kept:,.0f} unique reads at {rank} rank, "
        f"and left out {total - kept:,.0f} placed higher"
    )
    return table


def _centrifuge_lineage(name: str, level: str, known_species: set[str], rank: str) -> str | None:
    words = name.split()
    lineage = [clade("g", " ".join(words[: 1 + name.startswith("Candidatus ")]))]
    if level == "species":
        lineage.append(clade("s", name))
    elif level in BELOW_SPECIES:
        starts = (" ".join(words[:count]) for count in range(len(words), 1, -1))
        binomial = BINOMIAL.match(name)
        species = next((start for start in starts if start in known_species), binomial[0] if binomial else name)
        lineage += [clade("s", species), clade("t", name)]
    elif level != "genus":
        return None
    depth = "gst".index(RANKS[rank]) + 1
    return "|".join(lineage[:depth]) if len(lineage) >= depth else None


def _read_columns(path: Path, header: Row, rows: Iterable[Row], columns: list[int]) -> tuple[list[Row], np.ndarray]:
    body = [row for row in rows if row.number > header.number and not row.cells[0].startswith("#")]
    reader = CellReader(path, header.cells, columns)
    values = np.array([reader.read(row) for row in body]).reshape(-1, len(columns))
    reader.finish()
    return body, values

"""The taxonomy and genome lengths that a Centrifuge index holds."""

import json
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from glassbiome.reads.files import write_json
from glassbiome.reads.programs import output_of
from glassbiome.tables.lineages import clade

log = logging.getLogger(__name__)

PREFIXES = {"phylum": "p", "class": "c", "order": "o", "family": "f", "genus": "g", "species": "s"}
DOMAINS = ("Bacteria", "Archaea", "Viruses", "Eukaryota")
GTDB_PREFIX = re.compile(r"^[dkpcofgs]__")


class Node(NamedTuple):
    parent: int
    rank: str
    name: str
    length: int  # of the genome filed under this very taxon; 0 if there is none


@dataclass(frozen=True)
class Taxonomy:
    nodes: dict[int, Node]

    @classmethod
    def load(cls, path: Path) -> "Taxonomy":
        return cls({int(taxid): Node(*node) for taxid, node in json.loads(path.read_text(encoding="utf-8")).items()})

    def path(self, taxid: int) -> list[int]:
        """The taxa from the top of the tree down to `taxid`."""
        upward: list[int] = []
        while taxid in self.nodes and taxid not in upward:
            upward.append(taxid)
            taxid = self.nodes[taxid].parent
        return upward[::-1]

    def species(self, taxid: int) -> int | None:
        return next((each for each in self.path(taxid) if self.nodes[each].rank == "species"), None)

    def domain(self, taxid: int) -> str | None:
        """Known by name, since NCBI has renamed the rank; and the topmost, since Bacteria is also an insect genus."""
        return next((name for each in self.path(taxid) if (name := self.nodes[each].name) in DOMAINS), None)

    def lineage(self, taxid: int) -> str:
        """In MetaPhlAn's style, down to the species. Ranks that the taxon lacks are left out."""
        nodes = (self.nodes[each] for each in self.path(taxid))
        levels = [clade(PREFIXES[node.rank], node.name) for node in nodes if node.rank in PREFIXES]
        return "|".join([clade("k", self.domain(taxid) or "unclassified"), *levels])


def extract_taxonomy(index: Path, output: Path) -> None:
    """Read the tree, names and lengths out of an index, so that a prebuilt one needs no other file."""

    def table(name: str) -> Iterator[list[str]]:
        with output_of(["centrifuge-inspect-bin", f"--{name}", index]) as lines:
            yield from (line.decode(errors="replace").rstrip("\n").split("\t") for line in lines)

    names = {row[0]: GTDB_PREFIX.sub("", row[1]) for row in table("name-table")}
    sequenced = {row[1] for row in table("conversion-table")}
    lengths = {row[0]: int(row[1]) for row in table("size-table") if row[0] in sequenced}  # the others are averages
    nodes = {
        taxid: Node(int(parent), rank, names.get(taxid, f"taxid {taxid}"), lengths.get(taxid, 0))
        for taxid, _, parent, _, rank in table("taxonomy-tree")
    }
    log.info("%d taxa, of which %d have a genome", len(nodes), len(lengths))
    if unsized := sorted(taxid for taxid in sequenced if not lengths.get(taxid)):
        log.warning("These taxids have sequences but no length, so they cannot be counted: %s", " ".join(unsized))
    write_json(nodes, output)

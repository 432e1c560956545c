"""A sample's stored alignment to the catalogue: how many fragments hit each set of genes."""

import zlib
from array import array
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glassbiome.errors import UserError
from glassbiome.reads.files import whole

FORMAT = 1


def catalog_fingerprint(gene_lengths: ArrayLike) -> int:
    """Genes are stored by their position in the catalogue; this tells whether two lists of positions agree."""
    return zlib.crc32(np.asarray(gene_lengths, "<i4").tobytes())


@dataclass(frozen=True)
class GeneHits:
    """`fragments[i]` fragments hit the genes `genes[offsets[i] : offsets[i + 1]]` and no other."""

    genes: NDArray[np.int32]
    offsets: NDArray[np.int64]
    fragments: NDArray[np.int64]
    catalog: int

    @classmethod
    def tally(cls, gene_sets: Iterable[Collection[int]], catalog: int) -> "GeneHits":
        """Count one set of genes per fragment. Memory follows the number of distinct sets, not of fragments."""
        counts = Counter(array("i", sorted(genes)).tobytes() for genes in gene_sets)
        sizes = np.fromiter(map(len, counts), np.int64, len(counts)) // 4
        fragments = np.fromiter(counts.values(), np.int64, len(counts))
        return cls(np.frombuffer(b"".join(counts), np.int32), np.append(0, sizes.cumsum()), fragments, catalog)

    def save(self, path: Path) -> None:
        with whole(path) as draft:
            np.savez_compressed(
                draft,
                format=FORMAT,
                genes=self.genes,
                sizes=np.diff(self.offsets).astype(np.int32),
                fragments=self.fragments,
                catalog=self.catalog,
            )

    @classmethod
    def load(cls, path: Path) -> "GeneHits":
        with np.load(path) as stored:
            if stored["format"] > FORMAT:
                raise UserError(f"{path} has format {stored['format']}, from a later release. Upgrade glassbiome.")
            offsets = np.append(0, stored["sizes"].cumsum(dtype=np.int64))
            return cls(stored["genes"], offsets, stored["fragments"], int(stored["catalog"]))

"""Where each reference and index lies, and which must be made. Plain Python, for the Snakefile."""

import glob
import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

BWA_FILES = (".bwt", ".sa", ".pac", ".ann", ".amb")
CENTRIFUGE_FILES = (".1.cf", ".2.cf", ".3.cf")
ARCHIVES = (".tar.gz", ".tgz", ".tar")
FILE_KEYS = ("seqid_map", "nodes", "names", "taxonomy", "database")
INDEXES_OF = {
    "host": ("host", "host_screen"),
    "catalog": ("catalog",),
    "annotations": ("gene_map",),
    "centrifuge": ("centrifuge", "taxonomy"),
    "sylph": ("sylph",),
}
LAYOUT = 1  # part of every index folder's name: raise it when an index of this release would be wrong for the next


@dataclass(frozen=True)
class Index:
    """`prefix` is what the program is told. `sources` are the files to build it from; none if it is used as it is."""

    prefix: str
    endings: Sequence[str] = ("",)
    sources: Sequence[str] = ()

    @property
    def files(self) -> list[str]:
        return [self.prefix + ending for ending in self.endings]

    def exists(self) -> bool:
        return all(Path(file).is_file() for file in self.files)


def is_url(source: str) -> bool:
    return "://" in source


class References:
    """The indexes that a config calls for."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.given, self.settings = config["references"], config["reads"]
        self.directory = Path(self.given["directory"]).expanduser()
        self.downloads: dict[str, str] = {}  # the URL of each file that must be fetched into downloads/

    def file(self, source: str) -> str:
        """The local file of a path or URL."""
        if not is_url(source):
            return os.path.expanduser(source)  # noqa: PTH111
        name = re.sub(r"[^\w.-]", "_", Path(unquote(urlsplit(source).path)).name)
        download = f"{_digest([source])}-{name}"
        path = str(self.directory / "downloads" / download)
        if not self._is_shared(Index(path), []):
            self.downloads[download] = source
        return path

    @cached_property
    def host(self) -> Index:
        return self._bwa("host")

    @cached_property
    def host_screen(self) -> Index | None:
        """None if the screen is off, or if the host is a bare BWA index with no FASTA file to build a screen from."""
        if self.settings["host_screen"] and self.has_fasta("host"):
            return self._built("host", "screen.seeds", [self.given["host"]])
        return None

    @cached_property
    def aligner(self) -> str:
        """A catalogue that is a bare index decides its own aligner."""
        if self.has_fasta("catalog"):
            return self.settings["aligner"]
        return "minimap2" if self.given["catalog"].endswith(".mmi") else "bwa"

    @cached_property
    def catalog(self) -> Index:
        if self.aligner == "bwa":
            return self._bwa("catalog")
        if not self.has_fasta("catalog"):
            return Index(self.file(self.given["catalog"]))
        stem = "genes.seeds" if self.aligner == "seeds" else "minimap2.mmi"
        return self._built("catalog", stem, [self.given["catalog"]])

    @cached_property
    def gene_map(self) -> Index:
        bare_bwa = self.aligner == "bwa" and not self.has_fasta("catalog")
        genes = self.given["catalog"] + (".ann" if bare_bwa else "")
        return self._built("annotations", "genes.npz", [genes, self.given["annotations"]])

    @cached_property
    def centrifuge(self) -> Index:
        sources = self.sources("centrifuge")
        if self.is_centrifuge_prefix():
            return Index(self.file(sources[0]).removesuffix(".1.cf"), CENTRIFUGE_FILES)
        return self._built("centrifuge", "index", sources, CENTRIFUGE_FILES)

    @cached_property
    def taxonomy(self) -> Index:
        index = Index(str(self._folder("centrifuge", self.sources("centrifuge")) / "taxonomy.json"))
        if self.centrifuge.sources:
            return replace(index, sources=self.centrifuge.files)
        return self._unless_shared(index, self.centrifuge.files)

    @cached_property
    def sylph(self) -> Index:
        _, *sources = self.sources("sylph")
        if "database" in self.given["sylph"]:
            return Index(self.file(sources[0]))
        return self._built("sylph", "genomes.syldb", sources)

    def indexes(self, used: Sequence[str]) -> dict[str, Index]:
        """Every index that is made from the references `used`."""
        return {name: index for key in used for name in INDEXES_OF[key] if (index := getattr(self, name))}

    def sources(self, name: str) -> list[str]:
        """What the config gives for a reference; for one of several files, the taxonomy and then the genomes."""
        given = self.given[name]
        if isinstance(given, str):
            return [given]
        patterns = given.get("genomes", [])
        genomes = [path for each in patterns for path in sorted(glob.glob(each)) or [each]]  # noqa: PTH207
        return [*(given[key] for key in FILE_KEYS if key in given), *genomes]

    def identity(self, name: str) -> list[str]:
        """The files whose checksums say which reference this is."""
        if name == "centrifuge" and self.is_centrifuge_prefix():
            return self.centrifuge.files[-1:]  # the names, taxa and lengths of all its sequences
        if name in ("host", "catalog") and self._is_bare_bwa(name):
            return [self.file(self.given[name]) + ".pac"]
        return [self.file(source) for source in self.sources(name)]

    def has_fasta(self, name: str) -> bool:
        return not (self.given[name].endswith(".mmi") or self._is_bare_bwa(name))

    def is_centrifuge_prefix(self) -> bool:
        given = self.given["centrifuge"]
        return isinstance(given, str) and not is_url(given) and not given.endswith(ARCHIVES)

    def _is_bare_bwa(self, name: str) -> bool:
        path = self.file(self.given[name])
        return not Path(path).is_file() and Index(path, BWA_FILES).exists()

    def _bwa(self, name: str) -> Index:
        prebuilt = Index(self.file(self.given[name]), BWA_FILES)
        return prebuilt if prebuilt.exists() else self._built(name, "bwa", [self.given[name]], BWA_FILES)

    def _built(self, name: str, stem: str, sources: list[str], endings: Sequence[str] = ("",)) -> Index:
        index = Index(str(self._folder(name, sources) / stem), endings)
        return self._unless_shared(index, [self.file(source) for source in sources])

    def _unless_shared(self, index: Index, sources: list[str]) -> Index:
        return index if self._is_shared(index, sources) else replace(index, sources=sources)

    def _is_shared(self, index: Index, sources: list[str]) -> bool:
        """A finished index that is not this study's own has no rule, so that nothing here can delete or rebuild it."""
        if not index.exists():
            return False
        if self.directory.resolve().is_relative_to(Path.cwd()) and os.access(self.directory, os.W_OK):
            return False
        built = min(Path(file).stat().st_mtime for file in index.files)
        return all(Path(source).stat().st_mtime <= built for source in sources if Path(source).exists())

    def _folder(self, name: str, sources: list[str]) -> Path:
        """Named after its sources: alike for every study that shares the directory, and after a move of both."""
        home = self.directory.resolve().parent
        paths = [source if is_url(source) else Path(self.file(source)).resolve() for source in sources]
        places = [
            each.relative_to(home) if isinstance(each, Path) and each.is_relative_to(home) else each for each in paths
        ]
        return self.directory / f"{name}-{_digest([str(LAYOUT), *map(str, places)])}"


def _digest(parts: list[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:10]


def references_used(config: Mapping[str, Any]) -> list[str]:
    """The keys of `references` that the study's profiles need."""
    profiles = set(config["profiles"])
    return [
        *(["host"] if profiles and config["reads"]["remove_host"] else []),
        *(["catalog", "annotations"] if profiles & {"kegg", "eggnog"} else []),
        *(["centrifuge"] if "taxa" in profiles else []),
        *(["sylph"] if "sylph" in profiles else []),
    ]

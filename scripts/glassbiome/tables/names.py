"""What a name in a table stands for, by its form."""

import re
from functools import lru_cache

from glassbiome.spelling import is_missing
from glassbiome.tables.lineages import is_lineage, is_nameless, read_lineage
from glassbiome.tables.profiles import KINDS

TAXA = "taxa"
# The kinds of feature whose names have a fixed form, in the words that messages use for them.
FORMS = {
    "KEGG orthologs": KINDS["kegg"],
    "orthologous groups": re.compile(rf"{KINDS['eggnog'].pattern}|[a-z]+NOG\d"),
    "KEGG pathways": re.compile(r"(path:)?(ko|map)\d{5}\b|X\d{5}\.\w.*[a-z]"),
    "KEGG modules": re.compile(r"(md:)?M0\d{4}\b"),
    "enzymes": re.compile(r"(EC[:. ]?)?[1-7](\.[\dn-]+){3}($|[: |])"),
    "CAZy families": re.compile(r"(GH|GT|PL|CE|AA|CBM)\d+(_\d+)?$|(cohesin|dockerin|SLH)$"),
    "Pfam families": re.compile(r"PF\d{5}\b"),
    "GO terms": re.compile(r"GO[:.]\d{7}\b"),
    "UniRef clusters": re.compile(r"UniRef\d+_"),
    "MetaCyc pathways": re.compile(r"\S*PWY|(GLYCOLYSIS|GLYOXYLATE-|TCA\b|REDCITCYC|NAD-BIOSYNTHESIS)"),
    # Taxa with no name: numbered OTUs and genomes, mOTUs, amplicon sequences and QIIME's hashes of them.
    TAXA: re.compile(
        r"(?i:z?otu|asv|esv|denovo|phylo|ncbi|taxid|sgb|mag|bin|gc[af])[ ._-]?\d|.*mOTU_?v"
        r"|[ACGTN]{20,}$|X?[0-9a-f]{32}$"
    ),
}
NOT_ASSIGNED = re.compile(
    r"(\w+:)?-1|others?|no[ _](blast[ _])?(hits?|taxonomy)|not[ _](assigned|classified)|cannot be assigned.*"
    r"|(reads[ _]|mOTUv[\d.]+_|UniRef\d+_)?"
    r"un(assigned|classified|mapped|grouped|integrated|known|annotated|identified|aligned|binned)"
    r"([ _](reads|sequences))?",
    re.IGNORECASE,
)
HOST = re.compile(r"(Chordata|Vertebrata|Mammalia|Primates|Hominidae|Homo|Mus[ _.]musculus)([\W_].*)?|(?i:human|host)")


@lru_cache(maxsize=1 << 16)
def feature_kind(name: str) -> str | None:
    """The kind of feature that a name shows, if it has a fixed form."""
    if is_lineage(name):
        return TAXA
    return next((kind for kind, form in FORMS.items() if form.match(name)), None)


@lru_cache(maxsize=1 << 16)
def is_unassigned(name: str) -> bool:
    """Whether a name stands for the reads that were given no feature, as a lineage without one named rank does."""
    if is_lineage(name):
        return all(is_nameless(step[3:].lstrip("_")) for step in read_lineage(name) if step[0] != "t")
    return bool(NOT_ASSIGNED.fullmatch(name.partition("|")[0].partition(": ")[0])) or is_missing(name)


@lru_cache(maxsize=1 << 16)
def is_host(name: str) -> bool:
    return any(map(HOST.fullmatch, [step[3:] for step in read_lineage(name)] if is_lineage(name) else [name]))

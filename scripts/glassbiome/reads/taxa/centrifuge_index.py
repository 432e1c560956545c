"""Making a Centrifuge index: from genomes and NCBI's taxonomy files, or out of a published archive."""

import re
import shutil
import tarfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from xopen import xopen

from glassbiome.errors import UserError
from glassbiome.reads.files import publish, scratch_beside
from glassbiome.reads.programs import output_of, run
from glassbiome.reads.sequences.fasta import read_fasta
from glassbiome.reads.taxa.genome_copies import taxid_of

INDEX_FILE = re.compile(r"[^.].*(\.\d\.cf)")


def index_centrifuge(sources: Sequence[Path], prefix: Path, threads: int) -> None:
    """`sources` is one tar archive; or a table of sequence IDs and taxids, nodes.dmp, names.dmp and FASTA files."""
    with scratch_beside(prefix) as folder:
        if len(sources) == 1:
            _unpack(sources[0], folder)
        else:
            _build(sources[0], sources[1], sources[2], sources[3:], folder, threads)
        for file in sorted(folder.glob("index.*"), reverse=True):
            publish(file, prefix.parent / (prefix.name + file.name.removeprefix("index")))


def _unpack(archive: Path, folder: Path) -> None:
    endings = []
    try:
        with tarfile.open(archive, "r|*") as members:
            for member in members:
                part = INDEX_FILE.fullmatch(Path(member.name).name)
                if part and member.isfile() and (content := members.extractfile(member)):
                    endings.append(part[1])
                    with (folder / f"index{part[1]}").open("wb") as file:
                        shutil.copyfileobj(content, file)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise UserError(f"{archive} is not a whole tar archive ({error}). Download it again.") from None
    if [endings.count(f".{part}.cf") for part in "123"] != [1, 1, 1]:
        raise UserError(f"{archive} does not hold exactly one Centrifuge index (.1.cf, .2.cf and .3.cf).")


def _build(seqid_map: Path, nodes: Path, names: Path, genomes: Sequence[Path], folder: Path, threads: int) -> None:
    for source, name in ((nodes, "nodes"), (names, "names")):
        with xopen(source, "rb", threads=0) as stream, (folder / name).open("wb") as copy:
            shutil.copyfileobj(stream, copy)
    with (folder / "nodes").open(encoding="utf-8") as lines:
        known = {line.partition("|")[0].strip() for line in lines}
    with xopen(seqid_map, "rt", threads=0, encoding="utf-8-sig") as rows:
        taxids = {fields[0]: fields[1] for fields in map(str.split, rows) if len(fields) > 1}

    # Centrifuge adds up a taxon's sequences. But two files of one taxon are two genomes, so we give it the mean.
    sizes = defaultdict(list)
    with (folder / "sequences").open("w") as fasta, (folder / "taxids").open("w") as conversions:
        for file_number, path in enumerate(genomes):
            lengths: Counter[str] = Counter()
            for number, record in enumerate(read_fasta(path)):
                taxid = taxid_of(record.id, taxids)
                if taxid is None:
                    raise UserError(f"{path}: {record.id} is not in {seqid_map}. Add its ID and taxid there.")
                if taxid not in known:
                    raise UserError(f"{seqid_map}: taxid {taxid} of {record.id} is not in {nodes}. Correct or add it.")
                fasta.write(f">{file_number}_{number}\n{record.sequence}\n")
                conversions.write(f"{file_number}_{number}\t{taxid}\n")
                lengths[taxid] += len(record.sequence)
            for taxid, length in lengths.items():
                sizes[taxid].append(length)
    (folder / "sizes").write_text("".join(f"{taxid}\t{round(fmean(each))}\n" for taxid, each in sizes.items()))
    tables = ["--conversion-table", "taxids", "--taxonomy-tree", "nodes", "--name-table", "names"]
    run(["centrifuge-build-bin", "-p", threads, *tables, "--size-table", "sizes", "sequences", "index"], folder)

    # Centrifuge does not notice a full disk while it writes the .3.cf file, whose last part is the size table.
    with output_of(["centrifuge-inspect-bin", "--size-table", "index"], folder=folder) as table:
        stored = {line.split()[0].decode() for line in table}
    if not sizes.keys() <= stored:
        raise UserError(f"Centrifuge did not write its whole index in {folder.parent}. Is the disk full?")

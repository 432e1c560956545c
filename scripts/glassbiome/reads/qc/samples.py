"""What became of each sample's reads, and which samples are fit to use."""

import csv
import hashlib
import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from glassbiome.reads.counts import load_labels
from glassbiome.reads.files import sha256, whole, write_json

log = logging.getLogger(__name__)

FIRST_COLUMNS = ("sample", "reads_raw", "reads_trimmed", "reads_host", "reads_clean", "excluded", "left_out")
# A sample is excluded for the first of these counts that is zero.
EMPTY_READS = {
    "reads_raw": "no reads",
    "reads_trimmed": "no read survived quality trimming",
    "reads_clean": "every read was the host's",
}
# A sample with nothing in one profile is left out of that profile alone.
EMPTY_PROFILES = {
    "taxa": "no read was classified to a species",
    "kegg": "no read matched a gene with a KEGG group",
    "eggnog": "no read matched a gene with an eggNOG group",
}


def verdict(tally: Mapping[str, int], min_reads: int) -> dict[str, str]:
    """Why a sample is `excluded` from the study, or else why it is `left_out` of some of its profiles."""
    reasons = [reason for column, reason in EMPTY_READS.items() if tally[column] == 0]
    if tally["reads_clean"] < min_reads:
        reasons.append(f"too shallow: {tally['reads_clean']} clean reads, and reads.min_reads is {min_reads}")
    counted = {profile: tally[f"reads_{profile}"] for profile in EMPTY_PROFILES if f"reads_{profile}" in tally}
    empty = [profile for profile, count in counted.items() if not count]
    if len(empty) == len(counted):
        reasons.append("; ".join(EMPTY_PROFILES[profile] for profile in empty))
    if reasons:
        return {"excluded": reasons[0], "left_out": ""}
    return {"excluded": "", "left_out": "; ".join(f"{profile}: {EMPTY_PROFILES[profile]}" for profile in empty)}


def check_samples(
    tallies: Mapping[str, Sequence[Path]], counts: Sequence[Path], min_reads: int, output: Path, checksums: Path
) -> None:
    """Join each sample's `tallies`, from trimming and host removal, to those of each profile's `counts`."""
    profiles = [load_labels(path)[1] for path in counts]
    rows, files = [], []
    for sample, paths in tallies.items():
        row: dict[str, Any] = {"sample": sample, "reads_host": 0}
        for part in [*(json.loads(path.read_bytes()) for path in paths), *(profile[sample] for profile in profiles)]:
            row |= part
        files += [(sample, *item) for item in row.pop("sha256").items()]
        row["reads_clean"] = row["reads_trimmed"] - row["reads_host"]
        for column, reason in verdict(row, min_reads).items():
            row[column] = reason
            if reason:
                log.warning("%s is %s: %s", sample, column.replace("_", " "), reason)
        rows.append(row)
    columns = list(dict.fromkeys([*FIRST_COLUMNS, *rows[0]]))
    _write([columns, *([row[column] for column in columns] for row in rows)], output)
    _write([("sample", "file", "sha256"), *files], checksums)


def usable_samples(qc: Path) -> set[str]:
    with qc.open(encoding="utf-8", newline="") as file:
        return {row["sample"] for row in csv.DictReader(file, delimiter="\t") if not row["excluded"]}


def record_references(sources: Mapping[str, str], files: Mapping[str, Sequence[Path]], output: Path) -> None:
    """Write each reference's source and checksum. That of several files is the checksum of their checksums."""
    record = {}
    for name, paths in files.items():
        sums = [sha256(path) for path in paths]
        joint = sums[0] if len(sums) == 1 else hashlib.sha256("".join(sums).encode()).hexdigest()
        record[name] = {"source": sources[name], "sha256": joint, "size": sum(path.stat().st_size for path in paths)}
    write_json(record, output)


def _write(rows: Iterable[Iterable[object]], path: Path) -> None:
    with whole(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)

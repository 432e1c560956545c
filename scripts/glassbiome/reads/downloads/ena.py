"""The FASTQ files of a sequencing run, from the European Nucleotide Archive."""

import csv
import re
import tempfile
from pathlib import Path, PurePosixPath
from urllib.parse import urlencode, urlsplit

from glassbiome.errors import UserError
from glassbiome.reads.downloads.curl import fetch

FIELDS = ("run_accession", "fastq_ftp", "fastq_md5")


def download_run(accession: str, directory: str | Path, api_url: str) -> None:
    """Leave a run's FASTQ files in `directory`, each checked against ENA's MD5."""
    for name, (url, md5) in _list_files(accession, api_url).items():
        fetch(url, Path(directory, name), md5)


def run_files(directory: str | Path) -> list[tuple[Path, Path | None]]:
    """A downloaded run's pair of files, if it has one, and then its file of unpaired reads, if it has one."""
    files = sorted(Path(directory).glob("*.fastq.gz"))
    mates = [path for path in files if path.name.endswith(("_1.fastq.gz", "_2.fastq.gz"))]
    if len(mates) != 2:
        return [(path, None) for path in files]
    return [(mates[0], mates[1]), *((path, None) for path in files if path not in mates)]


def _list_files(accession: str, api_url: str) -> dict[str, tuple[str, str]]:
    """Each file's name, address and MD5."""
    if not re.fullmatch(r"[DES]RR\d+", accession):
        raise UserError(f"'{accession}' is not a run accession, such as ERR688505. `glassbiome init` reads run tables.")
    query = urlencode({"accession": accession, "result": "read_run", "fields": ",".join(FIELDS), "format": "tsv"})
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.tsv")
        fetch(f"{api_url.rstrip('/')}/filereport?{query}", report)
        rows = csv.DictReader(report.read_text(errors="replace").splitlines(), delimiter="\t", restval="")
    if rows.fieldnames and not set(FIELDS) <= set(rows.fieldnames):
        raise UserError(
            f"{api_url} did not answer with a file report for {accession}. Try later, or check the address."
        )
    row = next((row for row in rows if row["run_accession"] == accession), None)
    if row is None:
        raise UserError(f"ENA has no public run {accession}. Check the sheet's run_accessions.")
    if not row["fastq_ftp"]:
        raise UserError(
            f"ENA has no FASTQ files for {accession}. Convert it with the SRA Toolkit and give fq1 and fq2."
        )

    addresses, sums = row["fastq_ftp"].split(";"), row["fastq_md5"].split(";")
    names = [PurePosixPath(address).name for address in addresses]
    if len(sums) != len(names) or not all(sums):
        raise UserError(f"ENA lists no checksum for a file of {accession}. Try later, or give fq1 and fq2.")
    if not all(re.fullmatch(rf"{accession}(_[12]|_subreads|_consensus)?\.fastq\.gz", name) for name in names):
        raise UserError(
            f"ENA lists {', '.join(names)} for {accession}, which are not plain mates. "
            "Download the files that hold the reads, and give them as fq1 and fq2."
        )
    # The report gives no scheme. ENA's file server answers HTTPS too, which firewalls pass more often than FTP.
    urls = [address if "://" in address else f"{urlsplit(api_url).scheme}://{address}" for address in addresses]
    return dict(zip(names, zip(urls, sums, strict=True), strict=True))

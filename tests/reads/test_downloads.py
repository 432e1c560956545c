"""Downloads, against a loopback server that answers as ENA's portal and file server do."""

import hashlib
import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from glassbiome.errors import UserError
from glassbiome.reads.downloads import curl
from glassbiome.reads.downloads.curl import fetch
from glassbiome.reads.downloads.ena import download_run, run_files

DATA = random.Random(0).randbytes(9000)


def md5(data):
    return hashlib.md5(data).hexdigest()


class Archive(BaseHTTPRequestHandler):
    """Each request takes the next of `server.faults`: a status to fail with, "cut", "garble" or None."""

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        server.requests.append((url.path, self.headers["Range"]))
        fault = server.faults.pop(0) if server.faults else None
        data = self.file_report(parse_qs(url.query)) if url.path == "/api/filereport" else server.files.get(url.path)
        if isinstance(fault, int) or data is None:
            return self.send_error(fault or 404)
        tag, start = f'"{md5(data)}"', 0
        if server.resumes and self.headers["Range"] and self.headers.get("If-Range", tag) == tag:
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        self.send_response(206 if start else 200)
        self.send_header("ETag", tag)
        self.send_header("Content-Length", len(data) - start)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
        self.end_headers()
        return self.wfile.write({"cut": data[start:][:1000], "garble": data[::-1]}.get(fault, data[start:]))

    def file_report(self, query):
        assert query["result"] == ["read_run"]
        (run,), fields = query["accession"], query["fields"][0].split(",")
        files = {path: data for path, data in self.server.files.items() if f"/{run}/" in path}
        row = {
            "run_accession": run,
            "fastq_ftp": ";".join(self.headers["Host"] + path for path in files),
            "fastq_md5": ";".join(map(md5, files.values())),
        }
        rows = [fields, [row[field] for field in fields]] if run != "ERR404" else [fields]
        return "".join("\t".join(cells) + "\n" for cells in rows).encode()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(curl, "RETRIES", 1)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Archive) as server:
        server.files, server.faults, server.requests, server.resumes = {"/f": DATA}, [], [], True
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_download_goes_on_after_each_break(server, tmp_path):
    server.faults = [503, "cut", "cut", 429, "cut", "cut"]
    fetch(f"{server.url}/f", tmp_path / "a b" / "f", md5(DATA))
    assert [path.read_bytes() for path in (tmp_path / "a b").iterdir()] == [DATA]
    assert [start for _, start in server.requests] == [None, None, *(f"bytes={n}000-" for n in (1, 2, 2, 3, 4))]


@pytest.mark.parametrize("change", ["nothing", "the file", "no resuming"])
def test_a_later_call_resumes_only_the_same_file(server, tmp_path, change):
    server.faults = ["cut", 503, 503]
    with pytest.raises(UserError, match=r"cannot be downloaded.*503"):
        fetch(f"{server.url}/f", tmp_path / "f")
    assert not (tmp_path / "f").exists()
    server.files["/f"] = DATA[::-1] if change == "the file" else DATA
    server.resumes = change != "no resuming"
    fetch(f"{server.url}/f", tmp_path / "f")
    assert (tmp_path / "f").read_bytes() == server.files["/f"]
    assert server.requests[-1][1] == ("bytes=1000-" if change == "nothing" else None)


def test_a_wrong_checksum_gets_one_more_try(server, tmp_path):
    server.faults = ["garble"] * 3
    with pytest.raises(UserError, match="MD5"):
        fetch(f"{server.url}/f", tmp_path / "f", md5(DATA))
    assert not list(tmp_path.iterdir())
    fetch(f"{server.url}/f", tmp_path / "f", md5(DATA))
    assert (tmp_path / "f").read_bytes() == DATA


def test_a_missing_file_fails_at_once(server, tmp_path):
    with pytest.raises(UserError, match=r"/gone cannot be downloaded.*404"):
        fetch(f"{server.url}/gone", tmp_path / "f")
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "runs", [[("_1", "_2")], [("", None)], [("_1", None)], [("_1", "_2"), ("", None)]], ids=lambda runs: str(runs)
)
def test_a_run_is_fetched_once_and_its_mates_paired(server, tmp_path, runs):
    names = [tuple(end if end is None else f"ERR000001{end}.fastq.gz" for end in run) for run in runs]
    files = {name: name.encode() for run in names for name in run if name}
    server.files = {f"/vol1/fastq/ERR000/ERR000001/{name}": data for name, data in files.items()}
    server.faults = [500]
    for _ in range(2):
        download_run("ERR000001", tmp_path, f"{server.url}/api/")
    assert run_files(tmp_path) == [tuple(name and tmp_path / name for name in run) for run in names]
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files
    assert sum(path.startswith("/vol1") for path, _ in server.requests) == len(files)


@pytest.mark.parametrize(
    ("accession", "message"),
    [
        ("ERR404", "no public run ERR404"),
        ("ERR1", "no FASTQ files for ERR1"),
        ("ERR3", "ERR3_3.fastq.gz for ERR3, which are not plain mates"),
        ("PRJEB6070", "not a run accession"),
    ],
)
def test_a_run_that_cannot_be_had_is_named(server, tmp_path, accession, message):
    server.files = {"/ERR3/ERR3_3.fastq.gz": DATA}
    with pytest.raises(UserError, match=message):
        download_run(accession, tmp_path, f"{server.url}/api")

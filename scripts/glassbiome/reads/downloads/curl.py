"""Downloads through curl: resumed after a break, and under their final name only when whole."""

import hashlib
import logging
import re
import shutil
import subprocess
from pathlib import Path

from glassbiome.errors import UserError

log = logging.getLogger(__name__)

RETRIES = 8  # curl waits 1 s before the first and twice as long before each next, or as long as the server asks
PROGRESS_SECONDS = 60
PROTOCOLS = "=https,http,ftp,ftps"
OPTIONS = ["--disable", "--silent", "--show-error", "--fail", "--location", "--globoff", "--continue-at", "-"]
LIMITS = ["--proto", PROTOCOLS, "--proto-redir", PROTOCOLS, "--connect-timeout", "60", "--speed-time", "120"]

# curl's exit codes
CANNOT_RESUME = (33, 36)
CUT_SHORT = (18, 28, 56, 92)


def fetch(url: str, path: Path, md5: str | None = None) -> None:
    """Download `url` to `path`. What has arrived is kept beside it, so that a later call goes on from there."""
    if md5 and path.is_file() and _has_md5(path, md5):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f"{path.name}.{hashlib.sha256(url.encode()).hexdigest()[:8]}.part")
    headers = part.with_suffix(".headers")
    for _ in range(2):
        _transfer(url, part, headers)
        headers.unlink(missing_ok=True)
        if not md5 or _has_md5(part, md5):
            part.replace(path)
            log.info("Downloaded %s (%.1f MB)", url, _size(path) / 1e6)
            return
        log.warning("%s arrived with the wrong checksum", url)
        part.unlink()
    raise UserError(f"{url} arrived twice without its published MD5 checksum, {md5}. Try later, or tell its keeper.")


def _transfer(url: str, part: Path, headers: Path) -> None:
    """curl retries after a refusal or a timeout. It does not go on after a broken transfer, so it is called again."""
    furthest = _size(part)
    while True:
        code, status, message = _curl(url, part, headers)
        if code in CANNOT_RESUME or status == "416":
            part.unlink(missing_ok=True)
            code, status, message = _curl(url, part, headers)
        if code == 0:
            part.touch()
            return
        if code not in CUT_SHORT or _size(part) <= furthest:
            raise UserError(f"{url} cannot be downloaded to {part.parent}: {message}. Check it, and run again.")
        furthest = _size(part)
        log.warning("%s: %s. Going on from byte %d", url, message, furthest)


def _curl(url: str, part: Path, headers: Path) -> tuple[int, str, str]:
    """One call: curl's exit code, the server's status and the reason for a failure."""
    if not shutil.which("curl"):
        raise UserError("Downloads need curl. Install it, or run with `--sdm conda`.")
    command = ["curl", *OPTIONS, *LIMITS, "--write-out", "%{http_code}", "--dump-header", str(headers.absolute())]
    command += ["--retry", str(RETRIES), "--retry-connrefused"]
    if _size(part) and (version := _version(headers)):
        command += ["--header", f"If-Range: {version}"]  # never join the halves of two versions of a file
    command += ["--output", str(part.absolute()), "--url", url]
    earlier = headers.read_bytes() if headers.exists() else b""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as curl:
        while True:
            try:
                status, message = curl.communicate(timeout=PROGRESS_SECONDS)
                break
            except subprocess.TimeoutExpired:
                log.info("%s: %.0f MB so far", url, _size(part) / 1e6)
    if status not in ("200", "206"):
        headers.write_bytes(earlier)  # an error page's headers say nothing of the file
    return curl.returncode, status, message.strip().rpartition("\n")[2]


def _version(headers: Path) -> str | None:
    """How the server named the version that it last sent."""
    last_reply = headers.read_text("latin-1").strip().split("\n\n")[-1] if headers.exists() else ""
    found = re.search(r'(?im)^etag: *(".*")', last_reply) or re.search(r"(?im)^last-modified: *(.+)", last_reply)
    return found[1] if found else None


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _has_md5(path: Path, md5: str) -> bool:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest() == md5.lower()

"""The figures and files that travel inside the page, so that one mailed file is enough."""

import base64
import gzip
import html
import json
import re
import zlib
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import quote

MOST_BYTES = 3_000_000  # of one file, compressed
FIRST_ROWS = 15_000  # what travels of a larger table


class Attachment(NamedTuple):
    """A file, deflated and in base 64. `rows` is None if that is all of it."""

    packed: str
    rows: int | None


@dataclass
class Attachments:
    """The files under `folder` that the page has asked for so far, by their paths there."""

    folder: Path
    files: dict[str, Attachment] = field(default_factory=dict)

    def attach(self, name: str) -> Attachment:
        if name not in self.files:
            with (gzip.open if name.endswith(".gz") else open)(self.folder / name, "rb") as stream:
                self.files[name] = _attach(stream, may_cut=".tsv" in name)  # type: ignore[arg-type]
        return self.files[name]


def pack(content: object) -> str:
    """JSON, deflated, in base 64. No user's text can then be taken for markup."""
    return _text(zlib.compress(json.dumps(content, separators=(",", ":")).encode()))


def image(path: Path) -> dict[str, Any]:
    """An SVG figure as a data address, with its title and its size in points; nothing if it was not drawn."""
    if not path.exists():
        return {}
    svg = path.read_text(encoding="utf-8")
    svg = re.sub(r"<metadata>.*?</metadata>", "", svg[svg.index("<svg") :], count=1, flags=re.DOTALL)
    svg = re.sub(r"\s*\n\s*", " ", re.sub(r'(?<=<g) id="[^"]*"', "", svg))
    svg = re.sub(r'(?<= d=")[^"]*', lambda path: re.sub(r"(\.\d\d)\d+", r"\1", path[0]), svg)
    width, height = map(float, re.findall(r'viewBox="0 0 ([\d.]+) ([\d.]+)"', svg)[0])
    title = html.unescape(re.findall(r"<title>(.*?)</title>", svg)[0])
    # Single quotes and ampersands are escaped, so the address can stand as it is between single quotes.
    source = "data:image/svg+xml;charset=utf-8," + quote(svg, safe=' "<>=/:;,()+')
    return {"source": source, "width": width, "height": height, "title": title}


def _attach(stream: IO[bytes], may_cut: bool) -> Attachment:
    compressor, packed = zlib.compressobj(), b""
    while block := stream.read(2**20):
        packed += compressor.compress(block)
        if may_cut and len(packed) > MOST_BYTES:
            stream.seek(0)
            lines = list(islice(stream, 1 + FIRST_ROWS))
            return Attachment(_text(zlib.compress(b"".join(lines))), len(lines) - 1 if stream.read(1) else None)
    return Attachment(_text(packed + compressor.flush()), None)


def _text(content: bytes) -> str:
    return base64.b64encode(content).decode()

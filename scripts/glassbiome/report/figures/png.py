"""A figure as a PNG file. Pillow, which matplotlib calls, would spend ten times as long to compress it as much."""

import struct
from pathlib import Path

import numpy as np
from isal import isal_zlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_INCHES_IN_A_METRE = 1 / 0.0254


def write_png(figure: Figure, path: Path) -> None:
    """Eight bits each of red, green, blue and alpha, at the figure's own resolution (https://www.w3.org/TR/png/)."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())
    height, width, _ = pixels.shape
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # the zero before a row says that it is not filtered
    dots = round(figure.dpi * _INCHES_IN_A_METRE)
    chunks = (
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 6, 0, 0, 0),
        b"pHYs" + struct.pack(">2IB", dots, dots, 1),
        b"IDAT" + isal_zlib.compress(rows.tobytes(), 2),
        b"IEND",
    )
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", isal_zlib.crc32(chunk)) for chunk in chunks)
    path.write_bytes(_SIGNATURE + b"".join(framed))

"""Decoding one region of a PNG, several times faster than the whole picture.

Undoing a PNG's row filters takes far longer than inflating it. A filter reads only pixels above and
to the left, so the rest can be cut off before Pillow sees them. All rows are still inflated and
checked, so damage outside the region does not pass.
"""

import io
import struct

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from zlib_ng import zlib_ng  # It inflates screenshots about six times faster than zlib.

from site_builder.images.derived import Region

START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
HEADER_END = 33
CHANNELS_OF_COLOUR_TYPE = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
SUB_FILTER, LAST_FILTER = 1, 4
"""Filters up to Sub do not read the row above."""


def png_region(content: bytes, region: Region) -> Image.Image | None:
    """The region's pixels, or None unless the file is a flawless, still, 8-bit PNG in row order."""
    if not content.startswith(START):
        return None
    width, height, depth, colour, *methods = struct.unpack_from(">II5B", content, len(START))
    before, packed, after = _split_at_pixels(content)
    if depth != 8 or any(methods) or colour not in CHANNELS_OF_COLOUR_TYPE:
        return None
    if b"acTL" in before or b"fcTL" in before or b"IHDR" in before:
        return None
    channels = CHANNELS_OF_COLOUR_TYPE[colour]
    rows = _filtered_rows(packed, height, 1 + width * channels)
    if rows is None:
        return None
    top = int(np.flatnonzero(rows[: region.top + 1, 0] <= SUB_FILTER).max(initial=0))
    needed = np.ascontiguousarray(rows[top : region.bottom, : 1 + region.right * channels])
    header = struct.pack(">II5B", region.right, len(needed), depth, colour, *methods)
    pixels = _chunk(b"IDAT", zlib_ng.compress(needed.data, level=0))
    smaller = b"".join([content[:8], _chunk(b"IHDR", header), before, pixels, after])
    image = Image.open(io.BytesIO(smaller), formats=["PNG"])
    return image.crop((region.left, region.top - top, region.right, len(needed)))


def _split_at_pixels(content: bytes) -> tuple[bytes, bytes, bytes]:
    """The chunks between the header and the pixels, the compressed pixels, and what follows."""
    parts: list[bytes] = []
    start = at = HEADER_END
    while at + 8 <= len(content):
        length, kind = struct.unpack_from(">I4s", content, at)
        if kind == b"IDAT":
            parts.append(content[at + 8 : at + 8 + length])
        elif parts:
            break
        at += length + 12
        if not parts:
            start = at
    return content[HEADER_END:start], b"".join(parts), content[at:]


def _filtered_rows(packed: bytes, height: int, row_bytes: int) -> NDArray[np.uint8] | None:
    """Each row begins with its filter's number."""
    inflater = zlib_ng.decompressobj()
    try:
        inflated = inflater.decompress(packed, height * row_bytes + 1)
    except zlib_ng.error:  # type: ignore[misc]  # Its stub calls the class an instance.
        return None
    if not inflater.eof or len(inflated) != height * row_bytes:
        return None
    rows = np.frombuffer(inflated, np.uint8).reshape(height, row_bytes)
    return rows if rows[:, 0].max() <= LAST_FILTER else None


def _chunk(kind: bytes, body: bytes) -> bytes:
    checksum = zlib_ng.crc32(body, zlib_ng.crc32(kind))
    return b"".join([len(body).to_bytes(4), kind, body, checksum.to_bytes(4)])

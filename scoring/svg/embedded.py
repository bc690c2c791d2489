"""Files embedded in a drawing: decode a data URI, and strip an image of all but its picture.

Parts are copied, never re-encoded, so the pixels stay the same. A damaged image stays damaged.
"""

import base64
import binascii
import re
import struct
import zlib
from urllib.parse import unquote_to_bytes

_DATA_URI = re.compile(r"data:([^,;]*+)([^,]*+),", re.IGNORECASE)
_PNG = b"\x89PNG\r\n\x1a\n"
_PNG_PICTURE = re.compile(b"IHDR|PLTE|IDAT|tRNS|gAMA|cHRM|sRGB|cICP|sBIT|acTL|fcTL|fdAT")
_JPEG_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")
_JPEG_COLOUR = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe")
_WEBP_PICTURE = (b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF", b"ICCP")
_KEPT_WHOLE = {
    "image/bmp": re.compile(rb"BM....\0\0\0\0", re.DOTALL),
    "image/x-icon": re.compile(rb"\0\0\x01\0"),
    "image/avif": re.compile(rb"\0...ftypavi[fs]", re.DOTALL),
    "font/woff": re.compile(rb"wOF[F2]"),
    "font/ttf": re.compile(rb"\0\x01\0\0|OTTO\0|true\0|ttcf\0"),
}


def decode_data_uri(uri: str) -> tuple[bytes, str] | None:
    """The body and the declared type, or None if a browser would find no file here."""
    header = _DATA_URI.match(uri)
    if header is None:
        return None
    body = unquote_to_bytes(uri[header.end() :].encode(errors="replace"))
    if header[2].lower().replace(" ", "").endswith(";base64"):
        digits = b"".join(body.split()).rstrip(b"=")
        try:
            body = base64.b64decode(digits + b"=" * (-len(digits) % 4), validate=True)
        except binascii.Error:
            return None
    return body, header[1].strip().lower()


def encode_data_uri(body: bytes, content_type: str) -> str:
    return f"data:{content_type};base64,{base64.b64encode(body).decode()}"


def without_metadata(body: bytes) -> tuple[bytes, str] | None:
    """A bitmap or a font, with its true type: like a browser, this goes by the first bytes."""
    if body.startswith(_PNG):
        return _png(body), "image/png"
    if body.startswith(b"\xff\xd8\xff"):
        return _jpeg(body), "image/jpeg"
    if body.startswith((b"GIF87a", b"GIF89a")) and len(body) > 13:
        return _gif(body), "image/gif"
    if body.startswith(b"RIFF") and body[8:12] == b"WEBP":
        return _webp(body), "image/webp"
    return next(((body, kind) for kind, magic in _KEPT_WHOLE.items() if magic.match(body)), None)


def _png(body: bytes) -> bytes:
    kept, position = [_PNG], len(_PNG)
    while header := body[position : position + 8]:
        kind, end = header[4:], position + 12 + int.from_bytes(header[:4])
        data = body[position + 8 : end - 4]
        if _PNG_PICTURE.fullmatch(kind):
            kept.append(body[position:end])
        elif kind == b"iCCP":  # A colour profile, which begins with a free-text name.
            kept.append(_png_chunk(kind, b"icc\0" + data.partition(b"\0")[2]))
        elif kind == b"eXIf":
            kept.append(_png_chunk(kind, _orientation_only(data)))
        elif kind == b"IEND":
            kept.append(_png_chunk(kind, b""))
            break
        position = end
    return b"".join(kept)


def _png_chunk(kind: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)


def _jpeg(body: bytes) -> bytes:
    kept, position, in_scan = [body[:2]], 2, False
    while marker := _JPEG_MARKER.search(body, position):
        start, kind = marker.start(), marker[0][1]
        if in_scan:
            kept.append(body[position:start])
        if kind == 0xD9:  # The end of the image.
            return b"".join(kept) + marker[0]
        position = start + 2 + int.from_bytes(body[start + 2 : start + 4])
        data, in_scan = body[start + 4 : position], kind == 0xDA
        if kind < 0xE0 or (kind != 0xFE and data.startswith(_JPEG_COLOUR)):
            kept.append(body[start:position])
        elif kind == 0xE1 and data.startswith(b"Exif\0\0"):
            exif = data[:6] + _orientation_only(data[6:])
            kept.append(marker[0] + (len(exif) + 2).to_bytes(2) + exif)
    return b"".join(kept) + (body[position:] if in_scan else b"")


def _orientation_only(exif: bytes) -> bytes:
    """EXIF that holds nothing but the orientation, by which browsers turn a photo."""
    order = "<" if exif.startswith(b"II") else ">"
    _, found, rest = exif.partition(struct.pack(f"{order}HHI", 0x0112, 3, 1))
    value = struct.unpack_from(f"{order}H", rest)[0] if found and len(rest) >= 2 else 1
    return b"MM" + struct.pack(">HIHHHIHHI", 42, 8, 1, 0x0112, 3, 1, value, 0, 0)


def _gif(body: bytes) -> bytes:
    position = 13 + _gif_palette_size(body[10])
    kept = [body[:position]]
    while len(block := body[position : position + 14]) >= 10 and block[0] in b",!":
        is_frame = block.startswith(b",")
        end = position + (11 + _gif_palette_size(block[9]) if is_frame else 2)
        while end < len(body) and body[end]:
            end += body[end] + 1
        # Of the extensions, keep a frame's timing and transparency, and the loop count.
        if is_frame or block[1] == 0xF9 or block.endswith(b"NETSCAPE2.0"):
            kept.append(body[position : end + 1])
        position = end + 1
    return b"".join(kept) + b";"


def _gif_palette_size(flags: int) -> int:
    return 3 * (2 << (flags & 7)) if flags & 0x80 else 0


def _webp(body: bytes) -> bytes:
    kept, position = bytearray(b"WEBP"), 12
    while header := body[position : position + 8]:
        size = int.from_bytes(header[4:], "little")
        end = position + 8 + size + size % 2
        if header.startswith(_WEBP_PICTURE):
            kept += body[position:end]
        position = end
    if kept[4:8] == b"VP8X" and len(kept) > 12:
        kept[12] &= ~0b1100  # The flags that announce EXIF and XMP.
    return b"RIFF" + len(kept).to_bytes(4, "little") + kept

"""The append-only file that holds a tournament's only state.

One JSON object a line. The first gives the format's version. Each ends with a CRC-32 of the bytes
before it, so damage is found even when it leaves valid JSON. A last line that was cut short is no
damage: its game was never reported, and it is removed before the next record is written.

An older journal is continued by raising the version in its first line, which keeps its length, and
appending to it.
"""

import json
import zlib
from typing import Any

VERSION = 3
NAME = "journal.jsonl"
MAX_LINE = 64 << 20
_CRC_SIZE = len(',"crc":"00000000"}')
_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False)


def encode(fields: dict[str, Any]) -> bytes:
    body = _ENCODER.encode(fields).encode()[:-1]
    return body + _seal(body) + b"\n"


def _seal(body: bytes) -> bytes:
    return b',"crc":"%08x"}' % zlib.crc32(body)


def _header(version: int) -> bytes:
    return encode({"type": "header", "format": "tourney-journal", "version": version}).strip()


HEADERS = [_header(version) for version in range(1, VERSION + 1)]


def is_sealed(line: bytes) -> bool:
    """Whether a line, without its line break, ends with its own checksum."""
    return line[-_CRC_SIZE:] == _seal(line[:-_CRC_SIZE])

"""What a worker process and its parent say to each other: pickled values over two pipes.

The parent sends the arguments of `Worker`, and then requests `(number, method, arguments)`. The
worker answers each with `(number, result or exception)`, in any order. A request with no method
cancels the one of the same number, and None ends the conversation.
"""

import asyncio
import pickle
import struct
from collections.abc import Callable
from typing import Any

from tourney.engines.process.child import READ_SIZE

_LENGTH = struct.Struct("<I")


class Link(asyncio.Protocol):
    def __init__(self, receive: Callable[[Any], None], lost: Callable[[], None]) -> None:
        self._receive, self._lost = receive, lost
        self._reader: asyncio.BaseTransport | None = None
        self._writer: asyncio.WriteTransport | None = None
        self._unsent: list[bytes] = []
        self._unread = bytearray()

    async def connect(self, reading: object, writing: object) -> None:
        """The arguments are ends of pipes from `system.open_pipe`."""
        loop = asyncio.get_running_loop()
        self._writer, _ = await loop.connect_write_pipe(asyncio.Protocol, writing)
        self._writer.write(b"".join(self._unsent))
        self._unsent.clear()
        self._reader, _ = await loop.connect_read_pipe(lambda: self, reading)
        self._reader.max_size = READ_SIZE  # type: ignore[attr-defined]

    def send(self, message: object) -> None:
        """May be called before the connection is made, and after it is lost."""
        body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        data = _LENGTH.pack(len(body)) + body
        if not self._writer:
            self._unsent.append(data)
        elif not self._writer.is_closing():
            self._writer.write(data)

    def abort(self) -> None:
        if self._writer and not self._writer.is_closing():
            self._writer.abort()
        if self._reader:
            self._reader.close()

    def data_received(self, data: bytes) -> None:
        unread = self._unread
        unread += data
        while len(unread) >= _LENGTH.size:
            end = _LENGTH.size + _LENGTH.unpack_from(unread)[0]
            if len(unread) < end:
                return
            message = pickle.loads(unread[_LENGTH.size : end])
            del unread[:end]
            self._receive(message)

    def connection_lost(self, exc: Exception | None) -> None:
        self._lost()

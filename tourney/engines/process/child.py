"""An engine's process and pipes: send lines, and wait for the line that starts with a given word.

Output is not split into lines as it arrives. Only a bounded tail is kept, and searched for the word
being awaited, so a flood or an endless line costs little time and no memory.
"""

import asyncio
import codecs
import contextlib
import math
import os
import re
import subprocess
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from time import perf_counter

from tourney import system
from tourney.engines.masking import Mask
from tourney.engines.process.reaper import Reaper
from tourney.engines.process.stopwatch import Stopwatch
from tourney.engines.process.wrapper import Wrapped
from tourney.games.rules import Reason

KEPT_OUTPUT = 1 << 18
_KEPT_STDERR = 1 << 12
_KEPT_LINES = 20
_SHOWN_COMMANDS = 4
_KEPT_COMMANDS = 6  # a secret that is shown may have begun in the output before
_LINE_WIDTH = 300
READ_SIZE = 1 << 15  # a larger buffer, such as asyncio's, is mapped and unmapped for each read
_TURNS_TO_READ = 2  # of the event loop, in which it finds what its pipes hold and hands that on
_READABLE = 1  # POLLIN
_PLAIN_LINE = re.compile(rb"^(\w+) [ -~]*\r?\n", re.MULTILINE)
_ANSI = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]")

# Takes the process id; ">" sent, "<" received or "!" stderr; and the bytes, or none at the end.
Tap = Callable[[int, str, bytes], None]
Awaited = bytes | re.Pattern[bytes]


class EngineFault(Exception):
    """The engine died or fell silent."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


def decode(data: bytes) -> str:
    return (_ANSI.sub(b"", data) if b"\x1b" in data else data).decode(errors="replace")


def _last_lines(text: str, prefix: str = "", width: float = _LINE_WIDTH) -> list[str]:
    lines = [line.strip() for line in text.splitlines()]
    half = _LINE_WIDTH // 2
    return [
        prefix + (line if len(line) <= width else f"{line[:half]} … {line[-half:]}")
        for line in [line for line in lines if line][-_KEPT_LINES:]
    ]


def _masked_outputs(outputs: Sequence[bytes], mask: Mask) -> list[str]:
    decoder = codecs.getincrementaldecoder("utf-8")("replace")  # a character may be split too
    texts = []
    for output in outputs:
        if len(output) < KEPT_OUTPUT:
            texts.append(decoder.decode(_ANSI.sub(b"", output)))
            continue
        if texts:  # what followed it has been trimmed away
            texts[-1] = mask.before_cut(texts[-1])
        texts.append(_after_cut(output, mask))
    return mask.pieces(texts)


def _after_cut(data: bytes, mask: Mask) -> str:
    return mask.after_cut(decode(data).lstrip("\ufffd"))


class _Stderr(asyncio.Protocol):
    def __init__(self, pid: int, tap: Tap | None) -> None:
        self.tail = b""
        self._pid, self._tap = pid, tap

    def data_received(self, data: bytes) -> None:
        self.tail = (self.tail + data)[-_KEPT_STDERR:]
        if self._tap:
            self._tap(self._pid, "!", data)


class Process(asyncio.Protocol):
    _stdin: asyncio.WriteTransport

    def __init__(
        self, child: "subprocess.Popen[bytes]", reaper: Reaper, watch: Stopwatch, tap: Tap | None
    ) -> None:
        self.pid = child.pid
        self.inherited = reaper.environ
        self.output = b""  # since the last command that cleared it
        self.answered_at = 0.0
        self._child, self._reaper, self._watch, self._tap = child, reaper, watch, tap
        self._loop = asyncio.get_running_loop()
        self._stderr = _Stderr(child.pid, tap)
        self._pipes: list[asyncio.BaseTransport] = []
        # Output, then a command.
        self._history: deque[tuple[bytes, bytes]] = deque(maxlen=_KEPT_COMMANDS)
        self._waiter: asyncio.Future[list[str]] | None = None
        self._word: Awaited = b""
        self._scanned = 0
        self._deadline = 0.0
        self._ended = False
        self._killed = False
        self._wrapped: Wrapped | None = None
        self._wait: system.Wait | None = None
        self._readable: list[tuple[int, int]] = []  # what `_wait` returns when only we have output

    @classmethod
    async def start(
        cls,
        argv: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        reaper: Reaper,
        watch: Stopwatch,
        tap: Tap | None,
    ) -> "Process":
        child = reaper.spawn(argv, cwd, env)
        self = cls(child, reaper, watch, tap)
        loop = self._loop
        try:
            self._stdin, _ = await loop.connect_write_pipe(asyncio.Protocol, child.stdin)
            self._pipes.append((await loop.connect_read_pipe(lambda: self, child.stdout))[0])
            self._pipes.append(
                (await loop.connect_read_pipe(lambda: self._stderr, child.stderr))[0]
            )
        except BaseException:
            self.kill()
            raise
        for pipe in self._pipes:
            pipe.max_size = READ_SIZE  # type: ignore[attr-defined]
        watch.watchers.add(self._check_alive)
        return self

    @property
    def exit_status(self) -> int | None:
        """None while it runs. Negative for the signal that ended it."""
        return self._child.poll()

    @staticmethod
    @contextlib.contextmanager
    def reading_directly(processes: Sequence["Process"], others: Sequence[int]) -> Iterator[None]:
        """Lets `ask` hold up the event loop, which must have no other game to play.

        All of the pipes are watched, so that what an engine says out of turn is still read and
        thrown away before its next search. So are `others`, the loop's own pipes.
        """
        pipes = [pipe for each in processes for pipe in (each._child.stdout, each._child.stderr)]
        if any(each._tap for each in processes) or any(getattr(p, "closed", True) for p in pipes):
            yield
            return
        numbers = [pipe.fileno() for pipe in pipes if pipe]
        with system.waiting_directly([*numbers, *others]) as wait:
            for each, stdout in zip(processes, numbers[::2], strict=True):
                each._wait, each._readable = wait, [(stdout, _READABLE)]
            try:
                yield
            finally:
                for each in processes:
                    each._wait = None

    def send(self, text: str, *, clear: bool = True) -> None:
        """Sends whole lines. With `clear`, nothing said before them can pass for their answer."""
        data = text.encode(errors="surrogateescape")
        self._history.append((self.output if clear else b"", data))
        if clear:
            self.output = b""
        if self._tap:
            self._tap(self.pid, ">", data)
        if not self._stdin.is_closing():
            self._stdin.write(data)

    def expect(self, word: Awaited, deadline: float) -> "asyncio.Future[list[str]]":
        """The words of the first line that starts with `word` or matches it, or an EngineFault."""
        self._waiter = waiter = self._loop.create_future()
        self._word, self._scanned, self._deadline = word, 0, deadline
        if self.output:
            self._scan()
        if self._ended:
            self._fail_dead()
        return waiter

    async def ask(self, text: str, word: bytes, deadline: float) -> list[str]:
        """`send`, and then `expect`. Inside `reading_directly` no line needs the event loop."""
        if not self._wait:
            self.send(text)
            return await self.expect(word, deadline)
        self._send_directly(text.encode())
        while True:
            at = self._read_until(word)
            line = _PLAIN_LINE.match(self.output, at) if at >= 0 else None
            if line and line[1] == word:
                self._note_answer()
                return line[0].decode().split()
            is_usual = at < 0 and len(self.output) <= KEPT_OUTPUT and self.exit_status is None
            if not is_usual or self._ended or self._wrapped or self._watch.now() > deadline:
                return await self.expect(word, deadline)
            self._watch.tick_now()
            for _ in range(_TURNS_TO_READ):
                await asyncio.sleep(0)

    def note_children(self) -> None:
        """Call once the engine has spoken, when a wrapper must have started it."""
        wrapped = Wrapped(self.pid)
        self._wrapped = wrapped if wrapped.children else None

    def conversation(self, mask: Mask) -> tuple[str, ...]:
        """The last lines. Ours are whole, so that they can be pasted into the engine."""
        outputs, commands = zip(*self._history, (self.output, b""), strict=True)
        turns = list(zip(_masked_outputs(outputs, mask), commands, strict=True))
        lines: list[str] = []
        for output, command in turns[-_SHOWN_COMMANDS - 1 :]:
            lines += _last_lines(output, "< ")[-_KEPT_LINES // 2 :]
            lines += _last_lines(mask.sent(decode(command)), "> ", math.inf)
        return tuple(lines[-_KEPT_LINES:])

    def stderr(self, mask: Mask) -> tuple[str, ...]:
        tail = self._stderr.tail
        text = _after_cut(tail, mask) if len(tail) >= _KEPT_STDERR else decode(tail)
        return tuple(_last_lines(mask.pieces([text])[0]))

    async def finish(self, grace: float) -> None:
        """Gives the process `grace` seconds to exit, then kills all that is left of it."""
        try:
            deadline = self._loop.time() + grace
            while not self._ended and self._loop.time() < deadline:
                await asyncio.sleep(0.005)
        finally:
            self.kill()
        while self._child.poll() is None:
            await asyncio.sleep(0.005)

    def kill(self) -> None:
        if self._killed:
            return
        self._killed = True
        self._watch.watchers.discard(self._check_alive)
        self._reaper.kill(self._child)
        if hasattr(self, "_stdin") and not self._stdin.is_closing():
            self._stdin.abort()
        for pipe in self._pipes:
            pipe.close()
        if self._tap:
            self._tap(self.pid, "<", b"")
            self._tap(self.pid, "!", b"")

    def data_received(self, data: bytes) -> None:
        if self._tap:
            self._tap(self.pid, "<", data)
        self.output += data
        if self._waiter:
            self._scan()
        if len(self.output) > 2 * KEPT_OUTPUT:
            self._trim()

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended = True
        self._fail_dead()

    def _send_directly(self, data: bytes) -> None:
        self._history.append((self.output, data))
        self.output = b""
        try:
            written = self._child.stdin.write(data) or 0  # type: ignore[union-attr]
        except (OSError, ValueError):
            return  # it has exited, as `expect` will find
        if written < len(data):
            self._stdin.write(data[written:])

    def _read_until(self, word: bytes) -> int:
        """Where the output has it. -1 if the loop is needed first, for a tick or another pipe."""
        wait, readable, output = self._wait, self._readable, self.output
        assert wait
        until, pipe = self._watch.free_until, readable[0][0]
        while word not in output and len(output) <= KEPT_OUTPUT:
            seconds = until - perf_counter()
            if seconds <= 0 or wait(seconds, 2) != readable:
                break
            output += os.read(pipe, READ_SIZE)
        self.output = output
        return output.find(word)

    def _trim(self) -> None:
        self._scanned = max(0, self._scanned - (len(self.output) - KEPT_OUTPUT))
        self.output = self.output[-KEPT_OUTPUT:]

    def _scan(self) -> None:
        output, word = self.output, self._word
        if not isinstance(word, bytes):
            self._scan_lines(word)
            return
        while (found := output.find(word, self._scanned)) >= 0:
            end = output.find(b"\n", found)
            if end < 0:
                return
            self._scanned = end
            words = decode(output[output.rfind(b"\n", 0, found) + 1 : end]).split()
            if words and words[0].encode() == word:
                self._answer(words)
                return

    def _scan_lines(self, pattern: re.Pattern[bytes]) -> None:
        while (end := self.output.find(b"\n", self._scanned)) >= 0:
            line = _ANSI.sub(b"", self.output[self._scanned : end]).strip()
            self._scanned = end + 1
            if pattern.match(line):
                self._answer(decode(line).split())
                return

    def _note_answer(self) -> None:
        self.answered_at = self._watch.now()
        if self._wrapped:
            self._wrapped.answered()

    def _answer(self, words: list[str]) -> None:
        self._note_answer()
        if waiter := self._take_waiter():
            waiter.set_result(words)

    def _take_waiter(self) -> "asyncio.Future[list[str]] | None":
        waiter, self._waiter = self._waiter, None
        return waiter if waiter and not waiter.done() else None

    def _fail_dead(self) -> None:
        if waiter := self._take_waiter():
            status = self._child.poll()
            how = "" if status is None else f" with status {status}"
            waiter.set_exception(EngineFault(Reason.CRASH, f"the engine exited{how}"))

    def _check_alive(self, now: float) -> None:
        if not self._waiter:
            return
        if self._ended:
            self._fail_dead()
        elif self._child.poll() is not None or (self._wrapped and self._wrapped.gone(now)):
            # Something else holds the pipe open. Its last output is read before the next check.
            self._ended = True
        elif now > self._deadline and (waiter := self._take_waiter()):
            awaited = self._word.decode() if isinstance(self._word, bytes) else "answer"
            waiter.set_exception(EngineFault(Reason.HANG, f"no {awaited} in time"))

"""The conversation that UCI and USI have in common."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from tourney.engines.engine import STOP_TIMEOUT, Engine, SearchResult
from tourney.engines.limits import Clock, OwnClockLimits
from tourney.engines.options import Option
from tourney.engines.process.child import EngineFault
from tourney.engines.protocols.uci_text import highest, parse_option, read_search, readings
from tourney.games.registry import start_position
from tourney.games.rules import Claim, Ending, Reason, Side

# What engines of other protocols say to `uci` or `usi`.
_REFUSAL = rb".*(?i:unknown|unrecogni[sz]ed|illegal|no such)[ a-zA-Z)]{0,20}: *'?%b\b"
_WAIT_AFTER_REFUSAL = 3.0  # seconds
EMPTY = "<empty>"  # stands for an empty value


def milliseconds(seconds: float) -> int:
    return max(0, round(seconds * 1000))


class UciFamilyEngine(Engine):
    greeting: ClassVar[str]
    other_protocols: ClassVar[str]  # how to enter an engine that does not answer the greeting
    position_word: ClassVar[str]  # comes before a FEN or SFEN
    ponder_option: ClassVar[str]
    legacy_encodings: ClassVar[tuple[str, ...]]  # the likeliest first
    claims: ClassVar[Mapping[str, Claim]] = {}  # words that `bestmove` may give for a move

    _position = ""  # the `position` line, which holds the game's first `_known` moves
    _known = 0
    _limit = ""  # what followed the last `go`
    _untimed: Clock | None = None  # the clock of that search, if its limit is always the same
    _expected: str | None = None  # the reply that it is pondering on

    @classmethod
    @abstractmethod
    def _time_words(cls, own: Clock, first: Clock, second: Clock) -> str: ...

    @abstractmethod
    def _implied_options(self, start: str) -> dict[str, str]:
        """Values that follow from the rules. The config's own options override them."""

    @classmethod
    def limit_words(cls, side: Side, clocks: Sequence[Clock]) -> str:
        """What follows `go`."""
        own = clocks[side]
        limits, words = own.limits, ""
        if limits.timed:
            # Some engines plan from both clocks, so an opponent without one is shown with ours.
            shows_both = clocks[1 - side].limits.tc and not isinstance(limits, OwnClockLimits)
            first, second = clocks if shows_both else (own, own)
            words = " " + cls._time_words(own, first, second)
        if limits.nodes:
            words += f" nodes {limits.nodes}"
        if limits.depth:
            words += f" depth {limits.depth}"
        return words[1:]

    async def start(self) -> None:
        await self._greet()
        self.process.note_children()
        for raw in self.process.output.splitlines():
            for line, encoding in readings(raw, self.legacy_encodings):
                if option := parse_option(line):
                    self.options.add(replace(option, encoding=encoding))
                elif line.split()[:2] == ["id", "name"]:
                    self.title = self.mask(line.partition("name")[2].strip())
                    break

    async def search(
        self, moves: Sequence[str], side: Side, clocks: Sequence[Clock], timeout: float
    ) -> SearchResult:
        process = self.process
        if self._expected and self._expected != moves[-1]:
            await self.stop()
        if self._expected:
            self._expected = None
            began = self._now()
            process.send("ponderhit\n", clear=False)
            words = await process.expect(b"bestmove", began + timeout)
        else:
            if clocks[side] is not self._untimed:
                self._limit = self.limit_words(side, clocks)
                self._untimed = None if clocks[side].limits.timed else clocks[side]
            command = f"{self._position_after(moves)}\ngo {self._limit}\n"
            began = self._now()
            words = await process.ask(command, b"bestmove", began + timeout)
        seconds = process.answered_at - began
        millis = round(seconds * 1000)
        move = words[1] if len(words) > 1 else ""
        read_info = partial(read_search, process.output, move, millis, self._conditions.log_pvs)
        reply = words[3] if len(words) > 3 and words[2] == "ponder" else None
        return SearchResult(move, read_info, seconds, reply, self.claims.get(move))

    def ponder(self, moves: Sequence[str], reply: str, side: Side, clocks: Sequence[Clock]) -> None:
        self._expected = reply
        limit = self.limit_words(side, clocks)
        self.process.send(f"{self._position_after(moves)} {reply}\ngo ponder {limit}\n")

    async def stop(self, timeout: float = STOP_TIMEOUT) -> None:
        self._expected = None
        self.process.send("stop\n", clear=False)
        await self.process.expect(b"bestmove", self._now() + timeout)

    async def game_over(self, ending: Ending, side: Side) -> None:
        if self._expected:
            try:
                await self.stop()
            except EngineFault:
                self.reusable = False

    def progress(self) -> tuple[int | None, int | None]:
        return highest(self.process.output, "nodes"), highest(self.process.output, "depth")

    async def _greet(self) -> None:
        greeting = self.greeting.encode()
        answer = re.compile(rb"%bok(?!\S)|%b" % (greeting, _REFUSAL % greeting))
        try:
            if (await self._ask(f"{self.greeting}\n", answer))[0] != f"{self.greeting}ok":
                await self.process.expect(greeting + b"ok", self._now() + _WAIT_AFTER_REFUSAL)
        except EngineFault as fault:
            if fault.reason is not Reason.HANG:
                raise
            hint = "" if self.spec.protocol else f". {self.other_protocols}"
            raise EngineFault(fault.reason, f"no {self.greeting}ok in time{hint}") from fault

    async def _get_ready(self, start: str, options: Mapping[str, str], commands: str) -> None:
        """`commands` follow the options, and end in `isready`."""
        settings = self._set_up(start, options)
        await self._ask(settings + commands, b"readyok")
        if settings or self.options.reply is None:
            self.options.reply = await self._reply()

    def _set_up(self, start: str, options: Mapping[str, str]) -> str:
        """Notes where the game starts, and returns the `setoption` lines that it needs."""
        rules = self._conditions.rules
        usual = start == start_position(rules) and not rules.variant
        self._position = "position " + ("startpos" if usual else f"{self.position_word} {start}")
        self._known = 0
        implied = {self.ponder_option: "false"} | self._implied_options(start)
        ponder = {self.ponder_option: "true"} if self.spec.ponder else {}
        changes = self.options.changes(implied, ponder, self.spec.options, options)
        return "".join(self._setoption(option, value) for option, value in changes)

    def _setoption(self, option: Option, value: str) -> str:
        value = value or EMPTY
        line = f"setoption name {option.name}" + f" value {value}" * (option.type != "button")
        # `Process.send` writes escaped bytes as they are.
        return line.encode(option.encoding, "replace").decode(errors="surrogateescape") + "\n"

    def _position_after(self, moves: Sequence[str]) -> str:
        new = moves[self._known :]
        if new:
            self._position += (" " if self._known else " moves ") + " ".join(new)
            self._known = len(moves)
        return self._position

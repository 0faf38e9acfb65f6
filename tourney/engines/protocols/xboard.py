"""The Chess Engine Communication Protocol of XBoard and WinBoard, versions 1 and 2.

The engine keeps the game's state, so this class keeps a board in step with it. Unless the engine
ponders, each search begins with `force` and ends with `go`: an engine that has stopped playing,
because it took the game to be over, then plays on.
"""

import asyncio
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import partial

import chess

from tourney.engines.conditions import Conditions
from tourney.engines.engine import STOP_TIMEOUT, Engine, SearchResult, Unsaid
from tourney.engines.limits import Clock, Limits
from tourney.engines.options import Option
from tourney.engines.process.child import Awaited, EngineFault, Process, decode
from tourney.engines.process.stopwatch import Stopwatch
from tourney.engines.protocols import xboard_text as text
from tourney.engines.protocols.xboard_edit import (
    Line,
    before_double_step,
    edit_commands,
    editable_line,
)
from tourney.engines.protocols.xboard_limits import clock_commands, limit_commands, move_now_after
from tourney.engines.spec import EngineSpec
from tourney.games.chess.variants import board_class, name_among, new_board
from tourney.games.record import MoveInfo
from tourney.games.rules import Claim, Ending, Reason, Side

_FIRST_LINE_WAIT = 5.0  # seconds; a version 1 engine may say nothing at all
_FEATURE_WAIT = 2.0  # seconds, as the protocol has it
_ISREADY_WAIT = 1.0  # seconds
_PAUSE_FOR_PING = 0.1  # seconds in which an engine without `ping` is taken to have caught up
_MOVE_AFTER_CLAIM_WAIT = 5.0  # seconds, for an engine with neither `ping` nor a clock
_ANY_LINE = re.compile(rb".")
_FEATURE = re.compile(rb"feature\s")
# A feature, or what an engine that has none says to `isready`.
_SIGN_OF_PROTOCOL = re.compile(rb"feature\s|readyok\b|.*\bisready\b")
_ACCEPTED = frozenset(
    {"ping", "setboard", "san", "usermove", "time", "reuse", "myname", "variants", "nps", "memory"}
    | {"smp", "egt", "option", "done", "debug", "colors", "draw", "analyze", "name", "sigterm"}
)
_OWN_BOOK = "OwnBook"
_RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}


class BookSwitch(Enum):
    """A way to turn off an engine's own book, which goes with the name that it gives itself.

    The protocol has none, and a guess can do harm: to Sjeng, `book` means "build a book".
    """

    BOOK_OFF = auto()  # the command `book off`, which lasts
    TOGGLE = auto()  # the command `book`, which is answered by `book on` or `book off`
    SETBOARD = auto()  # it has no book in a position that was set up


_BOOK_SWITCHES = {
    "HoiChess": BookSwitch.BOOK_OFF,
    "Phalanx": BookSwitch.TOGGLE,
    "Sjeng": BookSwitch.SETBOARD,
}


class XBoardEngine(Engine):
    def __init__(
        self, spec: EngineSpec, conditions: Conditions, process: Process, watch: Stopwatch
    ) -> None:
        super().__init__(spec, conditions, process, watch)
        self.features: dict[str, str] = {}
        self._commands: dict[str, str] = {}  # for options that are commands of their own, by name
        self._book_switch: BookSwitch | None = None
        self._book_is_on = True
        self._pings = 0
        self._start_deadline = 0.0
        self._is_version_1 = False  # it has shown that it reads commands, and sent no feature
        self._refuses_variant = False
        self._start = ""
        self._board: chess.Board | None = None  # None until a game's first search
        self._known = 0  # how many of the game's moves are on that board

    async def start(self) -> None:
        process = self.process
        self._start_deadline = self._now() + self._conditions.startup_timeout
        process.send("xboard\nprotover 2\n")
        if await self._heard(_ANY_LINE, min(_FIRST_LINE_WAIT, self._conditions.startup_timeout)):
            await self._negotiate()
        if not self.features:
            process.send("isready\n", clear=False)
            await self._wait_for_protocol(_ISREADY_WAIT)
        if self._needs_features():
            await self.wait_for_answer()
        await self._offer_own_book()
        process.note_children()

    async def new_game(self, start: str, options: Mapping[str, str]) -> None:
        self._accept_features()  # those of an engine that was slow to start
        changes = self.options.changes({}, self._usual_values(), self.spec.options, options)
        lines = [line for change in changes for line in self._option_commands(*change)]
        lines += ["new", *[f"variant {self._variant()}"] * (self._variant() != "normal"), "force"]
        # `easy` is a toggle in some old engines.
        lines += ["post", "hard", *["easy"] * (not self.spec.ponder)]
        self._start, self._board = start, None
        await self._tell(lines)
        if self._variant() != "normal" and text.refuses(decode(self.process.output), "variant"):
            self._refuses_variant = True
        if changes or self.options.reply is None:
            self.options.reply = await self._reply()

    async def search(
        self, moves: Sequence[str], side: Side, clocks: Sequence[Clock], timeout: float
    ) -> SearchResult:
        process, first = self.process, self._board is None
        board = self._board or await self._set_up(moves, clocks[side].limits)
        # What it said after its last move, or while the position was set up.
        earlier = decode(process.output).splitlines()
        for line in map(str.strip, earlier):
            if text.REFUSAL.match(line) if first else text.is_resignation(line, side is Side.FIRST):
                return _claim(line, "win" if first else "resign", 0)

        new_moves = self._move_commands(board, map(chess.Move.from_uci, moves[self._known :]))
        wants_times = self.features.get("time") != "0"
        times = clock_commands(clocks[side], clocks[1 - side]) if wants_times else []
        if first:
            lines = ["force", *new_moves, *times, "go"]
        elif self.spec.ponder:  # `force` would end the pondering
            lines = [*times, *new_moves]
        else:  # HoiChess ignores `time` after `force`
            lines = [*times, "force", *new_moves, "go"]
        began = self._now()
        process.send("\n".join(lines) + "\n")
        answer = await self._answer(began + timeout, move_now_after(clocks[side]))
        seconds = process.answered_at - began
        found = text.MOVE.match(answer)
        if not found:
            if text.is_resignation(answer, board.turn):
                return _claim(answer, "resign", seconds)
            left = timeout - seconds if clocks[side].limits.timed else _MOVE_AFTER_CLAIM_WAIT
            found = None if text.REFUSAL.match(answer) else await self._move_after_claim(left)
            if not found:
                return _claim(answer, "win", seconds)
            seconds = process.answered_at - began

        output, millis = decode(process.output), round(seconds * 1000)
        info = text.read_search(output, board, millis, self._conditions.log_pvs)
        if self.spec.scores_for_white and side is Side.SECOND:
            info = text.from_other_side(info)
        move = text.parse_move(board, found[1])
        if not move:
            return SearchResult(found[1], lambda: info, seconds)
        board.push(move)
        self._known = len(moves) + 1
        return SearchResult(move.uci(), lambda: info, seconds)

    def ponder(self, moves: Sequence[str], reply: str, side: Side, clocks: Sequence[Clock]) -> None:
        """After `hard`, the engine ponders by itself."""

    async def stop(self, timeout: float = STOP_TIMEOUT) -> None:
        self.process.send("?\n", clear=False)
        await self.process.expect(text.ANSWER, self._now() + timeout)

    async def game_over(self, ending: Ending, side: Side) -> None:
        self.process.send(f"result {_RESULTS[ending.score]} {{{ending.reason}}}\nforce\n")

    def progress(self) -> tuple[int | None, int | None]:
        return text.highest(decode(self.process.output))

    def missing_features(self) -> list[str]:
        missing, variant, limits = [], self._variant(), self.spec.limits
        rules = self._conditions.rules
        if rules.variant and rules.chess960:
            missing.append(f"cannot play {rules.variant} with chess960: XBoard has no name for it")
        elif self._refuses_variant:
            missing.append(f"cannot play {variant}: it answers `variant` with an error")
        elif "variants" in self.features and variant not in ("normal", *self._listed("variants")):
            missing.append(f"cannot play {variant}: its `variants` feature does not offer it")
        if limits.nodes and self.features.get("nps") == "0":
            missing.append(f"cannot keep the limit {limits}: it has the feature `nps=0`")
        elif limits.nodes and limits.timed:
            missing.append(f"cannot keep the limit {limits}: XBoard counts nodes as time")
        return missing

    async def wait_for_answer(self) -> bool:
        """Version 1 has no handshake, so only time tells it from an engine that loads slowly."""
        if not (self.features or self._is_version_1):
            await self._wait_for_protocol(self._start_deadline - self._now())
        return bool(self.features)

    def unsaid(self) -> set[Unsaid]:
        needed: dict[Unsaid, object] = {
            "nps": self.spec.limits.nodes,
            "variants": self._variant() != "normal",
        }
        return {name for name, need in needed.items() if need and name not in self.features}

    def takes_any_position(self) -> bool:
        return self._has("setboard")

    def can_play_again(self) -> bool:
        return self.features.get("reuse") != "0"

    async def _answer(self, deadline: float, move_now: float | None) -> str:
        answer = self.process.expect(text.ANSWER, deadline)
        if move_now is None:
            return " ".join(await answer)
        tell = partial(self.process.send, "?\n", clear=False)
        timer = asyncio.get_running_loop().call_later(move_now, tell)
        try:
            return " ".join(await answer)
        finally:
            timer.cancel()

    def _has(self, feature: str) -> bool:
        return self.features.get(feature) == "1"

    def _variant(self) -> str:
        rules = self._conditions.rules
        if not rules.variant:
            return "fischerandom" if rules.chess960 else "normal"
        return name_among(rules, self._listed("variants")) or str(board_class(rules).xboard_variant)

    def _listed(self, feature: str) -> list[str]:
        return self.features.get(feature, "").replace(",", " ").split()

    def _needs_features(self) -> bool:
        """Whether the config asks for something that an engine's features may decide."""
        asked = self.spec.options or self.spec.limits.nodes or self._variant() != "normal"
        return bool(asked) and not self.spec.force

    async def _wait_for_protocol(self, seconds: float) -> None:
        """After `isready`, which UCI and USI engines answer even before their handshake."""
        words = await self._heard(_SIGN_OF_PROTOCOL, seconds)
        if words[:1] == ["feature"]:
            await self._negotiate()
        elif words[:1] == ["readyok"]:
            self.process.send("uci\n")
            if await self._heard(b"uciok", _FEATURE_WAIT):
                raise EngineFault(Reason.HANG, 'it speaks UCI, so leave out protocol = "xboard"')
            raise EngineFault(Reason.HANG, "it answers `isready` as UCI and USI do, and not XBoard")
        self._is_version_1 = bool(words) and not self.features

    async def _negotiate(self) -> None:
        """Answers features as they come, since an engine may wait for that before it sends more."""
        deadline = self._now() + _FEATURE_WAIT
        while self.features.get("done") != "1":
            if self.features.get("done") == "0":
                await self.process.expect(_FEATURE, self._start_deadline)
            elif not await self._heard(_FEATURE, deadline - self._now()):
                return
            self._accept_features()

    def _accept_features(self) -> None:
        """Takes the whole lines out of the engine's output, if there is a feature among them."""
        process, replies = self.process, []
        lines, end, unfinished = process.output.rpartition(b"\n")
        said = decode(lines)
        if "feature" not in said:
            return
        for name, value in text.features(said):
            self.features[name] = value
            replies.append(self._take_feature(name, value))
        process.output = lines + end
        process.send("".join(replies))
        process.output = unfinished
        self.title = self.mask(self.features.get("myname", ""))
        commands = ["memory"] * self._has("memory") + ["cores"] * self._has("smp")
        for command in (*commands, *(f"egtpath {kind}" for kind in self._listed("egt"))):
            option = text.COMMAND_OPTIONS.get(command) or Option(command, "string")
            if not self.options.get(option.name):
                self.options.add(option)
                self._commands[option.name] = command

    def _take_feature(self, name: str, value: str) -> str:
        """Returns the reply."""
        if name != "option":
            return f"{'accepted' if name in _ACCEPTED or value == '0' else 'rejected'} {name}\n"
        option = text.parse_option(value)
        if not option:
            return f"rejected option {value}\n"
        self.options.add(option)
        return "accepted option\n"

    def _usual_values(self) -> dict[str, str]:
        """An engine that asks for `memory` or `cores` relies on being sent them."""
        own = (option for option in self.options if option.name in self._commands)
        return {option.name: option.default for option in own if option.default}

    async def _offer_own_book(self) -> None:
        """As an option with UCI's name, if there is a known way to turn the book off."""
        if self.options.get(_OWN_BOOK):
            return
        self._book_switch = _BOOK_SWITCHES.get(self.features.get("myname", "").partition(" ")[0])
        if self._book_switch is BookSwitch.TOGGLE:  # its arguments may have turned the book off
            await self._tell(["book", "book"])
            self._book_is_on = re.findall(rb"book (on|off)", self.process.output)[-1:] != [b"off"]
        if self._book_switch:
            self.options.add(Option(_OWN_BOOK, "check", str(self._book_is_on).lower()))

    def _option_commands(self, option: Option, value: str) -> list[str]:
        if self._book_switch and option.name == _OWN_BOOK:
            return self._switch_book(value == "true")
        if command := self._commands.get(option.name):
            return [f"{command} {value}"]
        if option.type == "button":
            return [f"option {option.name}"]
        return [f"option {option.name}={int(value == 'true') if option.type == 'check' else value}"]

    def _switch_book(self, on: bool) -> list[str]:
        was_on, self._book_is_on = self._book_is_on, on
        if self._book_switch is BookSwitch.TOGGLE and on != was_on:
            return ["book"]
        return ["book off"] if self._book_switch is BookSwitch.BOOK_OFF and not on else []

    async def _set_up(self, moves: Sequence[str], limits: Limits) -> chess.Board:
        """Gives the engine the game so far and its limit, off the clock."""
        self._accept_features()
        board = new_board(self._conditions.rules, self._start)
        played = [chess.Move.from_uci(move) for move in moves]
        if limits.tc and limits.tc.moves:
            # The engine would count the opening's moves towards the time control, and we do not.
            after = board.copy()
            for move in played:
                after.push(move)
            after.fullmove_number = 1
            if self.takes_any_position() or editable_line(after):
                board, played = after, []
        lines, line = self._position_commands(board)
        board = line.board
        lines += self._move_commands(board, [*line.moves, *played])
        await self._tell([*lines, *limit_commands(limits)])
        if limits.depth and text.refuses(decode(self.process.output), "sd"):
            await self._tell(["depth", str(limits.depth)], clear=False)  # as GNU Chess 4 had it
        self._board, self._known = board, len(moves)
        return board

    def _position_commands(self, board: chess.Board) -> tuple[list[str], Line]:
        """They give the position at the start of the line, which ends in `board`."""
        avoids_book = self._book_switch is BookSwitch.SETBOARD and not self._book_is_on
        if board.fen() == chess.STARTING_FEN and self._variant() == "normal" and not avoids_book:
            return [], Line(board)
        line = before_double_step(board)  # Phalanx ignores a FEN's en passant
        if self._has("setboard"):
            return [f"setboard {line.board.fen(shredder=board.chess960)}"], line
        line = editable_line(board) or line
        black_to_move = [] if line.board.turn else [chess.Move(chess.A2, chess.A3)]
        return self._move_commands(chess.Board(), black_to_move) + edit_commands(line.board), line

    def _move_commands(self, board: chess.Board, moves: Iterable[chess.Move]) -> list[str]:
        """Also makes the moves on the board."""
        commands = []
        for move in moves:
            word = move.uci()
            if self._has("san") or (board.chess960 and board.is_castling(move)):
                word = board.san(move) if self._has("san") else board.san(move).rstrip("+#")
            commands.append(f"usermove {word}" if self._has("usermove") else word)
            board.push(move)
        return commands

    async def _move_after_claim(self, wait: float) -> re.Match[str] | None:
        """A claim may be about the move that follows it, or be left over from the one before."""
        if self._has("ping"):
            self.process.send(self._ping()[0] + "\n", clear=False)
            wait = wait if self.spec.limits.timed else self._conditions.move_timeout
        words = await self._heard(text.MOVE_OR_PONG, wait)
        return text.MOVE.match(" ".join(words))

    def _ping(self) -> tuple[str, re.Pattern[bytes]]:
        self._pings += 1
        return f"ping {self._pings}", re.compile(rb".*\bpong +%d\b" % self._pings)

    async def _tell(self, lines: list[str], *, clear: bool = True) -> None:
        """Returns once the engine has carried out the commands."""
        ping, pong = self._ping()
        lines = [*lines, ping] if self._has("ping") else lines
        self.process.send("\n".join(lines) + "\n", clear=clear)
        if self._has("ping"):
            await self.process.expect(pong, self._now() + self._conditions.startup_timeout)
        else:
            await asyncio.sleep(_PAUSE_FOR_PING)
            gone = self.process.expect(pong, math.inf)
            if gone.done():
                await gone  # raises, as the engine has exited
            gone.cancel()

    async def _heard(self, awaited: Awaited, seconds: float) -> list[str]:
        """The words of the line, or none if it does not come in time."""
        try:
            return await self.process.expect(awaited, self._now() + seconds)
        except EngineFault as fault:
            if fault.reason is not Reason.HANG:
                raise
        return []


def _claim(line: str, claim: Claim, seconds: float) -> SearchResult:
    info = MoveInfo(None, None, round(seconds * 1000))
    return SearchResult(line, lambda: info, seconds, claim=claim)

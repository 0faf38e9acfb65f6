"""The conversation with one running engine."""

import asyncio
from collections.abc import Mapping

from tourney.engines.conditions import Conditions
from tourney.engines.process.child import Process, decode
from tourney.engines.process.stopwatch import Stopwatch
from tourney.engines.protocols.uci_text import DIALECTS, Option, parse_option
from tourney.engines.spec import EngineSpec

_PLY_CAP_OPTIONS = ("MaxMovesToDraw", "Draw_Ply")
_ENTERING_KING_RULES = {"27-point": "CSARule27", "24-point": "CSARule24", "try": "TryRule"}
_GAME_OVER = {1.0: "win", 0.5: "draw", 0.0: "lose"}
_STOP_TIMEOUT = 10


class Engine:
    """Waiting on any method's result may raise EngineFault."""

    def __init__(
        self, spec: EngineSpec, conditions: Conditions, process: Process, watch: Stopwatch
    ) -> None:
        self.spec = spec
        self.process = process
        self.dialect = DIALECTS[conditions.rules.game]
        self.title = ""  # what the engine calls itself
        self.options: dict[str, Option] = {}  # as advertised, by lower-case name
        self.ponder_move: str | None = None  # the move it is pondering on
        self.reusable = not spec.restart
        self._conditions, self._watch = conditions, watch
        self._values: dict[str, str] = {}  # as set, by lower-case name

    async def handshake(self) -> None:
        name = self.dialect.name
        await self._ask(f"{name}\n", f"{name}ok".encode())
        self.process.note_children()
        for line in decode(self.process.output).splitlines():
            if option := parse_option(line):
                self.options[option.name.lower()] = option
            elif line.startswith("id name "):
                self.title = line.removeprefix("id name ").strip()

    def value(self, name: str) -> str | None:
        """An option's value now, if the engine has that option."""
        option = self.options.get(name.lower())
        return self._values.get(name.lower(), option.default if option else None)

    async def new_game(self, start: str) -> None:
        """Returns once the engine is ready, when all that it said before has been thrown away."""
        await self._ask(self._settings(start) + self.dialect.new_game, b"readyok")
        if self.dialect.says_game_over:
            self.process.send("usinewgame\n")

    def search(self, position: str, limit: str, deadline: float) -> "asyncio.Future[list[str]]":
        self.process.send(f"{position}\ngo {limit}\n")
        return self.process.expect(b"bestmove", deadline)

    def ponder(self, position: str, ponder_move: str, limit: str) -> None:
        self.ponder_move = ponder_move
        self.process.send(f"{position} {ponder_move}\ngo ponder {limit}\n")

    def ponder_hit(self, deadline: float) -> "asyncio.Future[list[str]]":
        self.ponder_move = None
        self.process.send("ponderhit\n", clear=False)
        return self.process.expect(b"bestmove", deadline)

    async def stop(self, timeout: float = _STOP_TIMEOUT) -> None:
        """Ends a search and discards its move."""
        self.ponder_move = None
        self.process.send("stop\n", clear=False)
        await self.process.expect(b"bestmove", self._watch.now() + timeout)

    def game_over(self, score: float) -> None:
        if self.dialect.says_game_over:
            self.process.send(f"gameover {_GAME_OVER[score]}\n")

    async def quit(self, grace: float) -> None:
        self.process.send("quit\n")
        await self.process.finish(grace)

    async def _ask(self, text: str, answer: bytes) -> None:
        self.process.send(text)
        await self.process.expect(answer, self._watch.now() + self._conditions.startup_timeout)

    def _settings(self, start: str) -> str:
        """The `setoption` lines not yet sent. The user's own override those that rules imply."""
        chosen = {name.lower() for name in self.spec.options}
        implied = {
            name: value
            for name, value in self._implied(start).items()
            if name.lower() not in chosen
            and self.value(name) != value
            and (option := self.options.get(name.lower()))
            and not option.objection(value)
        }
        if self.spec.ponder:
            implied[self.dialect.ponder_option] = "true"
        lines = []
        for name, value in {**implied, **self.spec.options}.items():
            option = self.options.get(name.lower(), Option(name, "string"))
            if option.type in ("check", "button"):
                value = value.lower()
            value = next((c for c in option.choices if c.lower() == value.lower()), value)
            if self._values.get(name.lower()) == value:
                continue
            self._values[name.lower()] = value
            if option.type != "button":
                lines.append(f"setoption name {option.name} value {value}\n")
            elif value == "true":
                lines.append(f"setoption name {option.name}\n")
        return "".join(lines)

    def _implied(self, start: str) -> Mapping[str, str]:
        rules = self._conditions.rules
        implied = {self.dialect.ponder_option: "false"}
        if rules.game == "chess":
            return implied | {"UCI_Chess960": str(rules.chess960).lower()}
        # Engines count from the SFEN's move number, and we count from the start position.
        cap = self._conditions.max_plies + int(start.split()[3]) - 1
        implied["EnteringKingRule"] = _ENTERING_KING_RULES[rules.impasse]
        return implied | dict.fromkeys(_PLY_CAP_OPTIONS, str(cap))

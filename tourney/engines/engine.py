"""One running engine, as the game loop and the check see it. `protocols/` has the subclasses."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from tourney.engines.conditions import Conditions
from tourney.engines.limits import Clock
from tourney.engines.masking import Mask
from tourney.engines.options import EngineOptions
from tourney.engines.process.child import Awaited, Process, decode
from tourney.engines.process.stopwatch import Stopwatch
from tourney.engines.spec import EngineSpec
from tourney.games.record import MoveInfo
from tourney.games.rules import Claim, Ending, Side

STOP_TIMEOUT = 10.0
_STDERR_TURNS = 3  # of the event loop, by which stderr may be behind

Unsaid = Literal["nps", "variants"]  # XBoard's features whose absence means "try it"


@dataclass(slots=True)
class SearchResult:
    move: str  # not yet checked by a referee; the engine's own words if it gave no move
    read_info: Callable[[], MoveInfo]  # put off, because it is much quicker for many moves at once
    seconds: float  # charged to the engine's clock
    ponder_move: str | None = None
    claim: Claim | None = None  # made in place of a move


class Engine(ABC):
    """`start`, `new_game`, `search` and `stop` raise EngineFault if the engine dies or is silent.

    `moves` are all the moves since the game's start, in UCI or USI notation, and they only grow.
    `clocks` are the first side's and the second side's.
    """

    increment_first: ClassVar[bool] = False  # whether a move may spend its own increment
    has_resignation: ClassVar[bool] = True  # if not, one is believed only of a side that is behind

    def __init__(
        self, spec: EngineSpec, conditions: Conditions, process: Process, watch: Stopwatch
    ) -> None:
        self.spec = spec
        self.process = process
        self.title = ""  # what the engine calls itself
        self.options = EngineOptions()
        self.reusable = not spec.restart
        self.mask = Mask.of(spec, process.inherited)
        self._conditions, self._now = conditions, watch.now

    @abstractmethod
    async def start(self) -> None:
        """Makes the protocol's handshake, which fills in `title` and `options`."""

    @abstractmethod
    async def new_game(self, start: str, options: Mapping[str, str]) -> None:
        """Returns once the engine is ready. `options` override the config's for this game only."""

    @abstractmethod
    async def search(
        self, moves: Sequence[str], side: Side, clocks: Sequence[Clock], timeout: float
    ) -> SearchResult:
        """Asks for a move, or continues the search that `ponder` began if it guessed right."""

    @abstractmethod
    def ponder(self, moves: Sequence[str], reply: str, side: Side, clocks: Sequence[Clock]) -> None:
        """Lets the engine think on the opponent's time, expecting `reply`."""

    @abstractmethod
    async def stop(self, timeout: float = STOP_TIMEOUT) -> None:
        """Ends a search and discards its move."""

    @abstractmethod
    async def game_over(self, ending: Ending, side: Side) -> None:
        """Tells the result to the engine, which played `side`."""

    @abstractmethod
    def progress(self) -> tuple[int | None, int | None]:
        """The most nodes and the greatest depth that the latest search has reported."""

    @abstractmethod
    def missing_features(self) -> list[str]:
        """What the config needs and the engine says it cannot do. Each begins with a verb."""

    def unsaid(self) -> set[Unsaid]:
        """What the config needs, and the engine neither offers nor declines."""
        return set()

    def takes_any_position(self) -> bool:
        """If not, it takes those for which `protocols/xboard_edit.py` finds a line."""
        return True

    def takes_unadvertised(self, option: str) -> bool:
        """Whether the protocol allows this option on an engine that does not list it."""
        return False

    async def wait_for_answer(self) -> bool:
        """After `start`: whether the program shows that it speaks this protocol."""
        return True

    def can_play_again(self) -> bool:
        """Whether the protocol lets this process begin a second game."""
        return True

    def new_clock(self) -> Clock:
        return Clock(self.spec.limits, increment_first=self.increment_first)

    def last_lines(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The end of the conversation and of stderr, with secrets masked."""
        return self.process.conversation(self.mask), self.process.stderr(self.mask)

    async def quit(self, grace: float) -> None:
        self.process.send("quit\n")
        await self.process.finish(grace)

    async def _ask(self, text: str, answer: Awaited) -> list[str]:
        self.process.send(text)
        return await self.process.expect(answer, self._now() + self._conditions.startup_timeout)

    async def _reply(self) -> str:
        """What it has said to the last commands, with the end of its stderr, and masked."""
        for _ in range(_STDERR_TURNS):
            await asyncio.sleep(0)
        return "\n".join((self.mask(decode(self.process.output)), *self.process.stderr(self.mask)))

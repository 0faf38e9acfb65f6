"""The game loop, for every game and protocol. An engine's fault is a result, not an exception."""

import asyncio
import contextlib
from collections.abc import Callable

from tourney.engines.conditions import Conditions
from tourney.engines.engine import Engine, SearchResult
from tourney.engines.process.child import EngineFault
from tourney.games.record import MoveInfo
from tourney.games.registry import new_referee, read_opening
from tourney.games.rules import FORFEITS, Ending, Opening, Reason, Referee, Side
from tourney.play.adjudication import Adjudicator
from tourney.play.interference import Interference
from tourney.play.job import Forfeit, Outcome, ThinkingTime

# A search leaves the CPU's caches cold, so reading one move's output costs as much as reading six
# in a row. The output of quick moves is therefore kept until they have taken this long together.
_UNREAD_SECONDS = 0.4
_BEHIND = -100  # centipawns

Probe = Callable[[Referee], Ending | None]


class GameRunner:
    """One game between two engines that are ready for it."""

    def __init__(
        self,
        engines: tuple[Engine, Engine],
        opening: Opening,
        conditions: Conditions,
        tablebase: Probe | None = None,
    ) -> None:
        self.moves = list(opening.moves)
        self.move_infos: list[MoveInfo] = []
        self.failed: Side | None = None  # the side whose engine exited, hung or moved illegally
        self._engines, self._conditions, self._tablebase = engines, conditions, tablebase
        self._max_plies = conditions.ply_cap(opening.start)
        self._clocks = [engine.new_clock() for engine in engines]
        self._seconds = [0.0, 0.0]
        self._unread: list[Callable[[], MoveInfo]] = []
        self._detail = ""
        self._overdue = 0.0  # the seconds of a search that lost on time
        self._referee = new_referee(conditions.rules, opening.start)
        for move in opening.moves:
            self._referee.play(move)

    async def play(self) -> Outcome:
        began_by = self._referee.turn
        watches = [Interference(engine) for engine in self._engines]
        ending = await self._play_moves()
        self._read_infos()
        forfeit = None
        if ending.reason in FORFEITS:
            side = self._referee.turn
            offender = self._engines[side]
            offender.reusable = False
            await asyncio.sleep(0)  # stderr may be one turn of the event loop behind
            excuse = await watches[side].excuse(ending.reason, self._seconds[side] + self._overdue)
            forfeit = Forfeit(side, self._detail, *offender.last_lines(), excuse)
        for side, engine in zip(Side, self._engines, strict=True):
            await engine.game_over(ending, side)
        thinking = ThinkingTime(began_by, (self._seconds[0], self._seconds[1]))
        return Outcome(tuple(self.moves), tuple(self.move_infos), ending, forfeit, thinking)

    async def _play_moves(self) -> Ending:
        referee, conditions = self._referee, self._conditions
        moves, clocks, tablebase = self.moves, self._clocks, self._tablebase
        judge = Adjudicator(conditions) if conditions.resign or conditions.draw else None
        on_clock = [clock.limits.timed for clock in clocks]
        verdict, unread_seconds = None, 0.0
        while True:
            ending = referee.ending() or (tablebase and tablebase(referee)) or verdict
            if ending:
                return ending
            if len(moves) >= self._max_plies:
                return Ending.draw(Reason.MAX_PLIES)

            side = referee.turn
            engine, timed = self._engines[side], on_clock[side]
            allowed = clocks[side].allowance() if timed else conditions.move_timeout
            try:
                result = await engine.search(moves, side, clocks, allowed)
            except EngineFault as fault:
                self.failed = side
                if fault.reason is Reason.HANG and timed:
                    return self._flag(allowed, f"no move in the {allowed:.3f} s that it had")
                self._detail = str(fault)
                return Ending.loss(side, fault.reason)

            spent = result.seconds
            if timed:
                if spent > allowed:
                    return self._flag(
                        spent, f"took {spent:.3f} s of the {allowed:.3f} s that it had"
                    )
                clocks[side].spend(spent)
            move = None if result.claim else referee.play(result.move)
            if move is None:
                return self._not_a_move(engine, result)
            moves.append(move)
            self._unread.append(result.read_info)
            self._seconds[side] += spent
            unread_seconds += spent
            if judge or unread_seconds > _UNREAD_SECONDS:
                unread_seconds = 0.0
                self._read_infos()
                verdict = judge.see(side, self.move_infos[-1], len(moves)) if judge else None
            if result.ponder_move and engine.spec.ponder:
                self._ponder(engine, side, result.ponder_move)

    def _read_infos(self) -> None:
        self.move_infos += [read_info() for read_info in self._unread]
        self._unread.clear()

    def _flag(self, seconds: float, detail: str) -> Ending:
        self._overdue, self._detail = seconds, detail
        return self._referee.flag()

    def _not_a_move(self, engine: Engine, result: SearchResult) -> Ending:
        self._detail = engine.mask(result.move)[:80] or "an answer without a move"
        if result.claim == "win":
            engine.reusable = False  # gpsusi crashes in the search after a declaration
        verdict = self._referee.claim(result.claim) if result.claim else None
        if verdict and (engine.has_resignation or self._is_behind(result)):
            return verdict
        self.failed = self._referee.turn
        return Ending.loss(self.failed, Reason.ILLEGAL_MOVE)

    def _is_behind(self, result: SearchResult) -> bool:
        """Whether the side to move is, by its last two searches or by the material."""
        self._read_infos()
        leads = [info.score or 0 for info in (result.read_info(), *self.move_infos[-2:-1])]
        with contextlib.suppress(ValueError):
            lead = read_opening(self._conditions.rules, self._referee.position()).material_lead()
            leads.append(100 * (lead if self._referee.turn == Side.FIRST else -lead))
        return min(leads) <= _BEHIND

    def _ponder(self, engine: Engine, side: Side, expected: str) -> None:
        if self._referee.ending():
            return
        ahead = new_referee(self._conditions.rules, self._referee.position())
        reply = ahead.play(expected)
        if reply and not ahead.ending():
            engine.ponder(self.moves, reply, side, self._clocks)

"""The game loop, for both games. An engine's fault is a result here, never an exception."""

import asyncio
from collections.abc import Callable

from tourney.engines.conditions import Conditions
from tourney.engines.engine import Engine
from tourney.engines.limits import Clock
from tourney.engines.process.child import EngineFault
from tourney.engines.process.stopwatch import Stopwatch
from tourney.engines.protocols.uci_text import last_score
from tourney.games.record import MoveInfo
from tourney.games.registry import new_referee, start_position
from tourney.games.rules import FORFEITS, Ending, Opening, Reason, Referee, Side
from tourney.play.adjudication import Adjudicator
from tourney.play.job import Forfeit, Outcome

Probe = Callable[[Referee], Ending | None]


class GameRunner:
    """One game between two engines that are ready for it."""

    def __init__(
        self,
        engines: tuple[Engine, Engine],
        opening: Opening,
        conditions: Conditions,
        watch: Stopwatch,
        tablebase: Probe | None = None,
    ) -> None:
        self._engines, self._conditions = engines, conditions
        self._watch, self._tablebase = watch, tablebase
        self._dialect = dialect = engines[0].dialect
        self._clocks = [
            Clock(engine.spec.limits, increment_first=dialect.increment_first) for engine in engines
        ]
        self._referee = new_referee(conditions.rules, opening.start)
        self._moves: list[str] = []
        self._move_infos: list[MoveInfo] = []
        self._detail = ""
        standard = opening.start == start_position(conditions.rules)
        self._position = "position " + (
            "startpos" if standard else f"{dialect.position} {opening.start}"
        )
        for move in opening.moves:
            self._referee.play(move)
            self._record(move)

    async def play(self) -> Outcome:
        ending = await self._play_moves()
        forfeit = None
        if ending.reason in FORFEITS:
            side = self._referee.turn
            offender = self._engines[side]
            offender.reusable = False
            offender.ponder_move = None
            await asyncio.sleep(0)  # stderr may be one turn of the event loop behind
            process = offender.process
            forfeit = Forfeit(side, self._detail, process.conversation(), process.stderr())
        for engine, score in zip(self._engines, (ending.score, 1 - ending.score), strict=True):
            if engine.ponder_move:
                try:
                    await engine.stop()
                except EngineFault:
                    engine.reusable = False
            engine.game_over(score)
        return Outcome(tuple(self._moves), tuple(self._move_infos), ending, forfeit)

    async def _play_moves(self) -> Ending:
        referee, conditions, now = self._referee, self._conditions, self._watch.now
        judge = Adjudicator(conditions) if conditions.resign or conditions.draw else None
        verdict = None
        while True:
            ending = referee.ending() or (self._tablebase and self._tablebase(referee)) or verdict
            if ending:
                return ending
            if len(self._moves) >= conditions.max_plies:
                return Ending.draw(Reason.MAX_PLIES)

            side = referee.turn
            engine, clock = self._engines[side], self._clocks[side]
            timed = clock.limits.timed
            allowed = clock.allowance() if timed else conditions.move_timeout
            try:
                if engine.ponder_move and engine.ponder_move != self._moves[-1]:
                    await engine.stop()
                began = now()
                if engine.ponder_move:
                    reply = await engine.ponder_hit(began + allowed)
                else:
                    reply = await engine.search(self._position, self._limit(side), began + allowed)
            except EngineFault as fault:
                if fault.reason is Reason.HANG and timed:
                    return self._flag(f"no move in the {allowed:.3f} s that it had")
                self._detail = str(fault)
                return Ending.loss(side, fault.reason)

            spent = engine.process.answered_at - began
            if timed:
                if spent > allowed:
                    return self._flag(f"took {spent:.3f} s of the {allowed:.3f} s that it had")
                clock.spend(spent)
            word = reply[1] if len(reply) > 1 else ""
            move = referee.play(word)
            if move is None:
                return self._not_a_move(engine, word)
            self._record(move)
            score, depth = last_score(engine.process.output)
            self._move_infos.append(MoveInfo(score, depth, round(spent * 1000)))
            if judge:
                verdict = judge.see(side, score, len(self._moves))
            if engine.spec.ponder and len(reply) > 3 and reply[2] == "ponder":
                self._ponder(engine, side, reply[3])

    def _record(self, move: str) -> None:
        self._position += f" {move}" if self._moves else f" moves {move}"
        self._moves.append(move)

    def _limit(self, side: Side) -> str:
        return self._dialect.go(side, self._clocks[side], self._clocks[1 - side])

    def _flag(self, detail: str) -> Ending:
        self._detail = detail
        return self._referee.flag()

    def _not_a_move(self, engine: Engine, word: str) -> Ending:
        self._detail = word[:80] or "bestmove without a move"
        if word == "win":
            engine.reusable = False  # gpsusi crashes in the search after a declaration
        return self._referee.claim(word) or Ending.loss(self._referee.turn, Reason.ILLEGAL_MOVE)

    def _ponder(self, engine: Engine, side: Side, word: str) -> None:
        if self._referee.ending():
            return
        ahead = new_referee(self._conditions.rules, self._referee.position())
        if (ponder_move := ahead.play(word)) and not ahead.ending():
            engine.ponder(self._position, ponder_move, self._limit(side))

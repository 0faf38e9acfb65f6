"""The Universal Shogi Interface."""

from collections.abc import Mapping
from typing import ClassVar

from tourney.engines.limits import Clock
from tourney.engines.protocols.uci_family import UciFamilyEngine, milliseconds
from tourney.games.rules import Claim, Ending, Side

_PLY_CAP_OPTIONS = ("MaxMovesToDraw", "Draw_Ply")
_ENTERING_KING_RULES = {"27-point": "CSARule27", "24-point": "CSARule24", "try": "TryRule"}
_RESULTS = {1.0: "win", 0.5: "draw", 0.0: "lose"}


class UsiEngine(UciFamilyEngine):
    greeting = "usi"
    position_word = "sfen"
    ponder_option = "USI_Ponder"
    increment_first = True
    claims: ClassVar[Mapping[str, Claim]] = {"resign": "resign", "win": "win"}

    async def new_game(self, start: str, options: Mapping[str, str]) -> None:
        await self._ask(self._set_up(start, options) + "isready\n", b"readyok")
        self.process.send("usinewgame\n")

    async def game_over(self, ending: Ending, side: Side) -> None:
        await super().game_over(ending, side)
        score = ending.score if side is Side.FIRST else 1 - ending.score
        self.process.send(f"gameover {_RESULTS[score]}\n")

    def missing_features(self) -> list[str]:
        return []

    def takes_unadvertised(self, option: str) -> bool:
        return option.lower() in ("usi_hash", "usi_ponder")

    @classmethod
    def _time_words(cls, own: Clock, first: Clock, second: Clock) -> str:
        words = f"btime {milliseconds(first.left)} wtime {milliseconds(second.left)}"
        if own.control.increment:
            black, white = first.control.increment, second.control.increment
            return f"{words} binc {milliseconds(black)} winc {milliseconds(white)}"
        return f"{words} byoyomi {milliseconds(own.limits.byoyomi or own.limits.movetime or 0)}"

    def _implied_options(self, start: str) -> dict[str, str]:
        # Engines count from the SFEN's move number, and we count from the start position.
        cap = self._conditions.max_plies + int(start.split()[3]) - 1
        implied = {"EnteringKingRule": _ENTERING_KING_RULES[self._conditions.rules.impasse]}
        return implied | dict.fromkeys(_PLY_CAP_OPTIONS, str(cap))

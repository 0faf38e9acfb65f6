"""The Universal Shogi Interface."""

from collections.abc import Mapping
from typing import ClassVar

from tourney.engines.limits import Clock, Limits
from tourney.engines.options import EngineOptions
from tourney.engines.protocols.uci_family import UciFamilyEngine, milliseconds
from tourney.games.registry import game_type
from tourney.games.rules import Claim, Ending, Rules, Side
from tourney.games.shogi.referee import is_handicap

_PLY_CAP_OPTIONS = ("MaxMovesToDraw", "Draw_Ply")
_ENTERING_KING_RULES = {"27-point": "CSARule27", "24-point": "CSARule24", "try": "TryRule"}
_LATENESS = 0.05  # seconds by which an engine that uses all of its time may be late
_RESULTS = {1.0: "win", 0.5: "draw", 0.0: "lose"}


class UsiEngine(UciFamilyEngine):
    greeting = "usi"
    other_protocols = 'A chess engine needs game = "chess"'
    position_word = "sfen"
    ponder_option = "USI_Ponder"
    increment_first = True
    legacy_encodings = ("cp932", "cp1252")
    claims: ClassVar[Mapping[str, Claim]] = {"resign": "resign", "win": "win"}

    async def new_game(self, start: str, options: Mapping[str, str]) -> None:
        await self._get_ready(start, options, "isready\n")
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
        return f"{words} byoyomi {milliseconds(own.limits.per_move)}"

    def _implied_options(self, start: str) -> dict[str, str]:
        conditions = self._conditions
        # Engines always count from the SFEN's move number.
        cap = conditions.ply_cap(start) + game_type(conditions.rules).plies_before(start)
        by_rules = rule_options(
            self.options, self.spec.limits, conditions.rules, is_handicap(start)
        )
        return dict.fromkeys(_PLY_CAP_OPTIONS, str(cap)) | by_rules


def rule_options(
    offered: EngineOptions, limits: Limits, rules: Rules, handicap: bool
) -> dict[str, str]:
    """What an engine must be told of the entering-king rule and of our clock."""
    rule, option = _ENTERING_KING_RULES[rules.impasse], offered.get("EnteringKingRule")
    # With an H, the pieces of a handicap count for the side that gave them, as they do here.
    if handicap and option and f"{rule}H" in option.choices:
        rule += "H"
    # YaneuraOu's defaults suit a server that counts whole seconds, and waste a short clock.
    reserve = milliseconds(_LATENESS - limits.time_margin)
    wanted = {"NetworkDelay": 0, "NetworkDelay2": reserve, "MinimumThinkingTime": 1}
    if limits.timed:  # dlshogi keeps back a second of its clock
        wanted["Byoyomi_Margin" if limits.per_move else "Time_Margin"] = reserve
    values = {"EnteringKingRule": rule}
    for name, value in wanted.items():
        option = offered.get(name)
        if option:
            values[name] = str(max(value, option.low or 0))
    return values | {"RoundUpToFullSecond": "false"}

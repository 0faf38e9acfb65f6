"""The Universal Chess Interface."""

from collections.abc import Mapping
from typing import ClassVar

from tourney.engines.limits import Clock
from tourney.engines.protocols.uci_family import UciFamilyEngine, milliseconds
from tourney.games.chess.variants import name_among
from tourney.games.rules import Claim


class UciEngine(UciFamilyEngine):
    greeting = "uci"
    other_protocols = 'An XBoard engine needs protocol = "xboard", and a USI one game = "shogi"'
    position_word = "fen"
    ponder_option = "Ponder"
    legacy_encodings = ("cp1252", "cp932")
    claims: ClassVar[Mapping[str, Claim]] = {"resign": "resign"}
    has_resignation = False

    async def new_game(self, start: str, options: Mapping[str, str]) -> None:
        await self._get_ready(start, options, "ucinewgame\nisready\n")

    def missing_features(self) -> list[str]:
        missing = []
        if variant := self._conditions.rules.variant:
            option = self.options.get("UCI_Variant")
            if not option:
                missing.append(f"cannot play {variant}: it has no UCI_Variant option")
            elif option.objection(self._variant()):
                missing.append(f"cannot play {variant}: its UCI_Variant option does not offer it")
        if self._conditions.rules.chess960 and not self.options.get("UCI_Chess960"):
            missing.append("cannot play chess960: it has no UCI_Chess960 option")
        if self.spec.ponder and not self.options.get("Ponder"):
            missing.append("cannot ponder: it has no Ponder option")
        return missing

    @classmethod
    def _time_words(cls, own: Clock, first: Clock, second: Clock) -> str:
        if own.limits.movetime:
            return f"movetime {milliseconds(own.limits.movetime)}"
        # Many engines take a clock of 0 to mean no limit.
        words = f"wtime {milliseconds(first.left) or 1} btime {milliseconds(second.left) or 1}"
        white, black = first.control.increment, second.control.increment
        if white or black:
            words += f" winc {milliseconds(white)} binc {milliseconds(black)}"
        return f"{words} movestogo {own.moves_to_go}" if own.moves_to_go else words

    def _implied_options(self, start: str) -> dict[str, str]:
        rules = self._conditions.rules
        implied = {"UCI_Chess960": str(rules.chess960).lower()}
        return implied | {"UCI_Variant": self._variant()} if rules.variant else implied

    def _variant(self) -> str:
        rules, option = self._conditions.rules, self.options.get("UCI_Variant")
        return name_among(rules, option.choices if option else ()) or rules.variant or ""

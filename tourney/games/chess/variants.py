"""The variants of chess that python-chess knows, by their names and their boards."""

from collections.abc import Iterable

import chess
import chess.variant

from tourney.games.rules import Rules
from tourney.text.phrases import did_you_mean


def _squeezed(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


_BY_NAME = {
    _squeezed(name): board
    for board in chess.variant.VARIANTS
    for name in (*board.aliases, str(board.uci_variant))
}


def find_variant(name: str) -> str | None:
    """The variant's name in `Rules` and in UCI, or None for standard chess.

    Raises ValueError, with words for the user, if there is no such variant.
    """
    if board := _BY_NAME.get(_squeezed(name)):
        return None if board is chess.Board else board.uci_variant
    if "960" in name or "fischer" in name.lower():
        raise ValueError("for Chess960, write chess960 = true instead")
    known = [str(board.uci_variant) for board in chess.variant.VARIANTS[1:]]
    hint = did_you_mean(name, known) or f"; the variants are {', '.join(known)}"
    raise ValueError(f"no variant {name!r}{hint}")


def board_class(rules: Rules) -> type[chess.Board]:
    """Raises ValueError for a variant that this release does not know."""
    if board := _BY_NAME.get(rules.variant or "chess"):
        return board
    raise ValueError(f"no variant {rules.variant!r}")


def name_among(rules: Rules, names: Iterable[str]) -> str | None:
    """An engine's own name for the variant, if it has one among those that it offers."""
    found = [name for name in names if _BY_NAME.get(_squeezed(name)) is board_class(rules)]
    return rules.variant if rules.variant in found else next(iter(found), None)


def new_board(rules: Rules, fen: str) -> chess.Board:
    return board_class(rules)(fen, chess960=rules.chess960)


def pgn_variant(rules: Rules) -> str | None:
    """The value of a PGN's Variant tag, if it needs one."""
    if rules.variant:
        return board_class(rules).aliases[0]
    return "Chess960" if rules.chess960 else None

"""Reads players and results from PGN. A game that the fast path refuses is scanned in full."""

import re
from collections.abc import Iterator
from pathlib import Path

from tourney.games.chess.pgn_fast_path import FastPath
from tourney.games.chess.pgn_fields import LONGEST_TAIL, ending_of, round_of, summary_of
from tourney.games.chess.pgn_reader import RESULT, PgnGame, PgnScanner, score_of
from tourney.games.imported_result import ImportedResult, Omission, OmittedGame, check_names
from tourney.text.files import Blocks
from tourney.text.safe import excerpt

_MOVE = re.compile(r"[a-h][1-8]|1-0|0-1|1/2")
_CLOSING_RESULT = re.compile(rf"(?<![\w/-])(?:{RESULT.pattern})\Z")


def read_pgn_results(path: Path, blocks: Blocks) -> Iterator[ImportedResult | OmittedGame]:
    scanner = PgnScanner(path)
    fast_path = FastPath(scanner)
    for is_last in scanner.load(blocks):
        yield from fast_path.games()
        while (is_last or not fast_path.needs_more_text) and (game := scanner.next_game()):
            if game.tags or game.bad_tag or game.open_comment or _MOVE.search(game.movetext):
                yield _result(game)  # any other text is a title
            yield from fast_path.games()


def _result(game: PgnGame) -> ImportedResult | OmittedGame:
    tag = game.tags.get
    white, black = tag("white", "").strip(), tag("black", "").strip()
    verdict = check_names(game.line, white, black) or _score(game)
    # A malformed tag matters only if the game cannot do without it.
    if mistake := game.open_comment or (isinstance(verdict, OmittedGame) and game.bad_tag):
        return OmittedGame(mistake[0], Omission.UNREADABLE, mistake[1])
    if isinstance(verdict, OmittedGame):
        return verdict
    tail = game.movetext.rstrip()[-LONGEST_TAIL:]
    if closing := _CLOSING_RESULT.search(tail, max(len(tail) - 16, 0)):
        tail = tail[: closing.start()]
    return ImportedResult(
        "chess",
        white,
        black,
        verdict,
        ending_of(tail, tag("termination", ""), verdict),
        tag("date", ""),
        round_of(tag("round", ""), tag("fen", "")),
        tag("gameid", ""),
        tag("gameendtime", ""),
        tag("variant", ""),
        game.tag_text.rstrip(),
        *summary_of(game.movetext, 0, len(game.movetext)),
    )


def _score(game: PgnGame) -> float | OmittedGame:
    written = game.tags.get("result", "").strip().strip("?") or "*"
    if not (tagged := RESULT.fullmatch(written)):
        problem = f"the result {excerpt(written, 20)} is not one of PGN's"
        return OmittedGame(game.line, Omission.UNREADABLE, problem)
    closing = _CLOSING_RESULT.search(game.without_comments().rstrip()[-16:]) or tagged
    scores = {score for score in (score_of(tagged), score_of(closing)) if score is not None}
    if len(scores) > 1:
        problem = f"the Result tag says {written}, but the moves end with {closing[0]}"
        return OmittedGame(game.line, Omission.CONTRADICTORY, problem)
    return (
        scores.pop() if scores else OmittedGame(game.line, Omission.UNFINISHED, "it has no result")
    )

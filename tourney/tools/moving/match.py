"""The config that plays the match of one fastchess or cutechess-cli command.

The two share most flags, but not their defaults, nor always their meaning. Each way in which the
config plays differently gets a note.
"""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from tourney import system
from tourney.config.schema import TomlTable
from tourney.errors import InputError
from tourney.games.chess.variants import find_variant
from tourney.openings.sequences import RANDOM_PLIES
from tourney.tools.moving.engines import Folders
from tourney.tools.moving.flags import Flags, number
from tourney.tools.moving.players import player_tables

_NO_CAP = 20_000  # plies: the most that a config may give, and more than a game can have
_LONGEST_OPENING = 200  # plies
_QUICK = (
    ("-rounds", "25000"),
    ("-draw", "movenumber=30", "movecount=8", "score=8"),
    ("-concurrency", "-2"),
)


def match_table(flags: Flags, folders: Folders, script: Path) -> TomlTable:
    """Leaves the notes in `flags`."""
    _spell_out_quick(flags)
    engines = list(player_tables(flags, folders, script))
    if len(engines) < 2:
        raise InputError("the command has fewer than two engines")
    openings = _openings(flags, folders)
    table = _variant(flags) | _machine(flags)
    table["ranking"] = _ranking(flags, len(engines), "swap" not in openings)
    table["limits"] = _shared_limits(engines)
    table["openings"] = openings
    table["adjudication"] = _adjudication(flags, folders, openings)
    table["timeouts"] = _timeouts(flags)
    table["each"] = _shared_options(engines)
    flags.notes += [
        "where no option sets them, engines get even hash and threads, and their own books are off",
        'a crash or a loss on time is no evidence for the opponent, unless forfeits = "count"',
    ]
    return {key: value for key, value in table.items() if value != {}} | {"engine": engines}


def _spell_out_quick(flags: Flags) -> None:
    for _, words in flags.take_each("-quick"):
        for word in reversed(words):
            if word.startswith("book="):
                flags.add("-openings", word.replace("book=", "file=", 1), "order=random")
            else:
                flags.add("-engine", word, "tc=10+0.1")
        for flag in _QUICK:
            flags.add(*flag)


def _variant(flags: Flags) -> TomlTable:
    name = flags.text("-variant") or "standard"
    if name == "fischerandom":
        return {"chess960": True}
    try:
        variant = find_variant(name)
    except ValueError as error:
        raise InputError(f"-variant: {error}") from error
    return {"variant": variant} if variant else {}


def _machine(flags: Flags) -> TomlTable:
    table: TomlTable = {}
    text = flags.text("-concurrency")
    concurrency = 1 if text is None else number(int, "-concurrency", text or "0")
    if concurrency > 0:
        table["concurrency"] = concurrency
    else:
        flags.notes.append("tourney chooses the concurrency")
    cpus = flags.text("-use-affinity") if system.CAN_PIN else None
    if cpus is not None:
        table["affinity"] = True
    if cpus:
        flags.notes.append(f"left out the CPUs of -use-affinity {cpus}: tourney chooses them")
    seed = flags.integer("-srand")
    if seed is not None:
        table["seed"] = seed % 2**63
        flags.notes.append("the seed of -srand picks other openings here")
    return table


def _timeouts(flags: Flags) -> TomlTable:
    """One of ours stands for all three, of which the longest is a minute by default."""
    given = [flags.integer(name) for name in ("-startup-ms", "-ucinewgame-ms", "-ping-ms")]
    return {"startup": max(60_000, *filter(None, given)) / 1000} if any(given) else {}


def _openings(flags: Flags, folders: Folders) -> TomlTable:
    tell, table = flags.notes.append, dict[str, object]()
    book = flags.pairs("-openings", "file", "format", "order", "plies", "start", "policy") or {}
    if "file" in book:
        table["file"] = folders.written(book["file"])
        if book.get("order") != "random":
            tell("the book is played in a shuffled order, not with order=sequential")
        if book.get("start", "1") != "1":
            tell(f"left out start={book['start']}: all of the book's lines are used")
        if book.get("policy", "default") != "default" and not flags.is_fastchess:
            tell(f"left out policy={book['policy']}: each round has an opening of its own")
        plies = number(int, "plies", book.get("plies", "-1"))
        if plies >= 0:
            table["plies"] = min(plies, _LONGEST_OPENING)
        tell("a book that runs out is extended by random moves, and not played again")
    else:
        tell(f"with no book, each round begins with {RANDOM_PLIES} random plies, so games differ")
    if flags.has("-noswap"):
        table["swap"] = False
    if flags.has("-reverse") and "swap" in table:
        tell("left out -reverse: the engine that is listed first has White")
    return table


def _ranking(flags: Flags, engines: int, swaps: bool) -> TomlTable:
    tell = flags.notes.append
    games, uses = _games_of_fastchess(flags) if flags.is_fastchess else _games_of_cutechess(flags)
    rounds = math.ceil(games / 2)
    if games % 2:
        tell(f"a pair plays {2 * rounds:,} games and not {games:,}, since a round has two")
    if uses != 1 + swaps:
        ours = "twice, with colours swapped" if swaps else "once"
        tell(f"each opening is played {ours}, where the command has {uses} for each")
    kind = flags.text("-tournament") or "round-robin"
    seeds = flags.integer("-seeds") or 1
    test = _sprt(flags) if engines == 2 else None
    if test:
        return test | {"max_games": 2 * rounds}
    if flags.has("-sprt"):
        tell("left out -sprt, which tests two engines")
    if kind == "gauntlet" and seeds == 1:
        return {"sorter": "gauntlet", "rounds": rounds}
    if kind not in ("round-robin", "roundrobin"):
        seeded = f" -seeds {seeds}" * (seeds > 1)
        tell(f"left out -tournament {kind}{seeded}: every engine meets every other")
    return {"sorter": "round-robin", "rounds": rounds}


def _games_of_fastchess(flags: Flags) -> tuple[int, int]:
    """The games of each pair, and of each opening. `-repeat` is another name for `-games`."""
    games, rounds = 2, flags.integer("-rounds")
    for flag, values in flags.take_each("-games", "-repeat"):
        games = number(int, flag, " ".join(values) or "2")
    rounds = 2 if rounds is None else rounds or 500_000
    return games * rounds, games if games <= 2 else rounds  # it swaps the two if it has to


def _games_of_cutechess(flags: Flags) -> tuple[int, int]:
    """The games of each pair, and of each opening. `-repeat` adds no game."""
    repeat = flags.text("-repeat")
    uses = 1 if repeat is None else number(int, "-repeat", repeat or "2")
    return (flags.integer("-games") or 1) * (flags.integer("-rounds") or 1), uses


def _sprt(flags: Flags) -> TomlTable | None:
    given = flags.pairs("-sprt", "elo0", "elo1", "alpha", "beta", "model")
    if given is None:
        return None
    model = given.pop("model", "normalized" if flags.is_fastchess else "logistic")
    if model == "bayesian":
        flags.notes.append("model=bayesian became logistic, so elo0 and elo1 are plain Elo")
        model = "logistic"
    if not flags.is_fastchess:
        flags.notes.append("the SPRT judges pairs of games, so it may stop at another game")
    bounds = {key: number(float, key, value) for key, value in given.items()}
    return {"sorter": "sprt", "elo0": 0.0, "elo1": 0.0, **bounds, "model": model}


def _adjudication(flags: Flags, folders: Folders, openings: TomlTable) -> TomlTable:
    tables = re.split(r";|(?<!^[A-Za-z])(?<!;[A-Za-z]):", flags.text("-tb") or "")
    table = {
        "max_plies": _max_plies(flags, openings),
        "resign": _resign(flags),
        "draw": _draw(flags),
        "syzygy": [folders.written(path) for path in tables if path],
    }
    return {key: value for key, value in table.items() if value}


def _max_plies(flags: Flags, openings: TomlTable) -> int:
    """Like cutechess, tourney counts the opening's moves. fastchess does not."""
    plies = 2 * (flags.integer("-maxmoves") or 0)
    if not plies:
        return _NO_CAP
    if "file" not in openings:
        plies += RANDOM_PLIES
    elif flags.is_fastchess and not openings["file"].lower().endswith(".epd"):
        opening = openings.get("plies", 0)
        plies += opening
        flags.notes.append(
            f"max_plies counts the book's moves, and allows {opening} plies for them"
        )
    return min(plies, _NO_CAP)


def _resign(flags: Flags) -> TomlTable | None:
    given = flags.pairs("-resign", "movecount", "score", "twosided")
    if given is None:
        return None
    rule = _score_rule(given)
    if not (rule["score"] and rule["moves"]):
        flags.notes.append("left out -resign, which needs a score and a movecount above 0")
        return None
    if given.get("twosided") == "true":
        flags.notes.append("-resign may end a game a ply sooner, on the winner's move")
    else:
        flags.notes.append("-resign needs both engines to agree, as with twosided=true")
    return rule


def _draw(flags: Flags) -> TomlTable | None:
    given = flags.pairs("-draw", "movenumber", "movecount", "score")
    if given is None:
        return None
    rule = _score_rule(given) | {"after": number(int, "movenumber", given.get("movenumber", "0"))}
    if not (rule["after"] or flags.is_fastchess):
        flags.notes.append("left out -draw, which cutechess ignores with movenumber=0")
        return None
    flags.notes.append("-draw goes on counting after a capture or a pawn move")
    if rule["after"] and flags.is_fastchess:
        flags.notes.append("-draw's movenumber counts from a book's FEN, not from its move number")
    return rule | {"moves": max(1, rule["moves"])}


def _score_rule(given: dict[str, str]) -> TomlTable:
    score = number(int, "score", given.get("score", "0"))
    return {"score": score, "moves": number(int, "movecount", given.get("movecount", "1"))}


def _shared_limits(engines: Sequence[TomlTable]) -> TomlTable:
    """Takes them out of the engines' tables, if all have the same."""
    first: TomlTable = engines[0]["limits"]
    if any(engine["limits"] != first for engine in engines):
        return {}
    for engine in engines:
        del engine["limits"]
    return first


def _shared_options(engines: Sequence[TomlTable]) -> TomlTable:
    """Takes those that all have out of the engines' tables."""
    tables = [engine.pop("options", {}) for engine in engines]
    shared = {k: v for k, v in tables[0].items() if all(repr(t.get(k)) == repr(v) for t in tables)}
    for engine, options in zip(engines, tables, strict=True):
        own = {name: value for name, value in options.items() if name not in shared}
        engine.update({"options": own} if own else {})
    return {"options": shared} if shared else {}

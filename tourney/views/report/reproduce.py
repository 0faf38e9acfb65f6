"""What a user types to put an engine where it stood in a game."""

from collections.abc import Mapping, Sequence

from tourney.games.registry import start_position
from tourney.games.rules import Rules
from tourney.log.game_records import LoggedGame
from tourney.log.logged_engine import LoggedEngine
from tourney.text.commands import command_words
from tourney.views.notation import notation


def position_lines(rules: Rules, start: str, moves: Sequence[str] = ()) -> list[str]:
    """As UCI and USI have them. The last is the `position` command."""
    options = {"UCI_Variant": rules.variant} if rules.variant else {}
    if rules.chess960:
        options["UCI_Chess960"] = "true"
    usual = start == start_position(rules) and not rules.variant
    setup = "startpos" if usual else f"{notation(rules).position_format.lower()} {start}"
    position = " ".join(["position", setup, *(["moves", *moves] if moves else [])])
    return [*_set_options(options), position]


def start_command(engine: LoggedEngine) -> str:
    return command_words(engine.command, *engine.config_keys.get("args", ()))


def options_of(engine: LoggedEngine, game: LoggedGame) -> dict[str, str]:
    """Those with which the engine forfeited the game."""
    keys = engine.config_keys.items()
    own = {key.removeprefix("options."): v for key, v in keys if key.startswith("options.")}
    former = {name: value for name, value in (engine.played_with or {}).items() if value}
    tuned = game.options[game.offender == game.second] if game.options else {}
    return (engine.fair_options or {}) | own | former | tuned


def protocol_lines(rules: Rules, options: Mapping[str, str], game: LoggedGame) -> list[str]:
    """In UCI or USI, from the greeting to the search in which the game was forfeited."""
    assert game.forfeit
    protocol = "usi" if rules.game == "shogi" else "uci"
    *by_rules, position = position_lines(rules, game.start, game.moves.split())
    sent = (line.removeprefix("> ") for line in game.forfeit.conversation if line[:2] == "> ")
    searches = [line.replace(" ponder", "") for line in sent if line.split()[:1] == ["go"]]
    set_up = [*by_rules, *_set_options(options), "isready", f"{protocol}newgame"]
    return [protocol, *set_up, position, *searches[-1:]]


def xboard_lines(rules: Rules, game: LoggedGame) -> list[str]:
    *_, last = notation(rules).frames(rules, game.start, game.moves.split(), 0)
    variant = "fischerandom" if rules.chess960 else rules.variant
    new = ["new", f"variant {variant}"] if variant else ["new"]
    return ["xboard", "protover 2", *new, "force", f"setboard {last.position}", "post", "go"]


def _set_options(options: Mapping[str, str]) -> list[str]:
    return [f"setoption name {name} value {value or '<empty>'}" for name, value in options.items()]

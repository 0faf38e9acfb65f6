"""The commands that the report prints. Each runs as printed."""

from tourney.standings.table import Standings
from tourney.text.commands import command_line, with_value


def for_games(standings: Standings) -> dict[str, str]:
    """By what they are for. There are none for games that have no log."""
    if not standings.folder or not standings.session:
        return {}
    folder = standings.folder
    # A KIF file holds one game, so those go into a folder.
    format, suffix = ("pgn", ".pgn") if standings.session.rules.game == "chess" else ("kif", "")

    def export(name: str, *filters: str) -> str:
        return command_line("export", folder, "--format", format, *filters, "-o", name + suffix)

    commands = {
        "serve": command_line("serve", folder),
        "games": export("games"),
        "forfeits": export("forfeits", "--ending", "forfeit"),
    }
    if loser := best_loser(standings):
        commands["losses"] = export("losses", *with_value("--lost-by", loser))
    return commands


def best_loser(standings: Standings) -> str | None:
    """The highest engine that has lost a game."""
    return next((row.name for row in standings.rows if row.results.losses), None)

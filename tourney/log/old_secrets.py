"""Logs of versions 1 and 2 kept the secrets of `args` and `options` in a forfeit's last lines."""

from tourney.engines.masking import Mask
from tourney.log.journal import Record
from tourney.log.session import Session

_FIRST_MASKED_FORMAT = 3


def without_secrets(game: Record, session: Session) -> Record:
    """A game as it may be shown. `session` is the one in which it was played."""
    forfeit = game.get("forfeit")
    if not forfeit or session.format >= _FIRST_MASKED_FORMAT:
        return game
    mask = Mask.of_logged(session.engines[forfeit["engine"]].identity)
    said: Record = {"detail": mask(str(forfeit.get("detail", "")))}
    for key in ("conversation", "stderr"):
        said[key] = [mask(str(line)) for line in forfeit.get(key, ())]
    return game | {"forfeit": forfeit | said}

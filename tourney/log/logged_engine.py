"""An engine as a session record describes it."""

from tourney.log.records import Facts, Fields


class LoggedFamily(Fields):
    """Where an engine stands among those that one `sweep` or `files` made."""

    name: str  # the family's, with its placeholders unfilled
    values: dict[str, str]  # of the swept options, and the number of its "checkpoint"


class LoggedEngine(Fields):
    identity: Facts  # all that decides how it plays: it may not change once it has played
    command: str
    title: str = ""  # what the engine calls itself
    side_files: dict[str, str] | None = None  # digests by name; None where they were not looked for
    snapshot: str | None = None  # the folder in `snapshots/` that it plays from
    family: LoggedFamily | None = None
    as_written: Facts | None = None  # config keys that `identity` shortens or leaves out

    @property
    def per_move(self) -> float:
        """The seconds of its movetime or byoyomi, or 0."""
        return self.identity.get("limits.movetime") or self.identity.get("limits.byoyomi") or 0

    @property
    def time_control(self) -> str:
        """As a PGN tag has it."""
        per_move = self.per_move
        return str(self.identity.get("limits.tc") or (f"{per_move:g}/move" if per_move else "-"))

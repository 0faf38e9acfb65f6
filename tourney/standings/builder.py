"""Turns a log's state into the numbered streams that sorters read, and into standings."""

import copy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from tourney.log.folder import is_running
from tourney.log.reading import no_log, read_log
from tourney.log.records import End
from tourney.log.state import LogState
from tourney.log.totals import Pairing
from tourney.ranking.certificate import Certificate
from tourney.ranking.goal import Pair
from tourney.standings.table import Proof, Standings, State, final_state, forfeits_among, tabulate


class StandingsBuilder:
    """The engines of the log's latest session, numbered in the config's order."""

    def __init__(self, log: LogState, only: Mapping[Pair, int] | None = None) -> None:
        """With `only`, the certificate stands on just so many rounds of each stream."""
        assert log.session
        self.log, self.session = log, log.session
        self.names = tuple(self.session.engines)
        self.method = self.session.settings.method
        # Engines that have left still count, or dropping one after the fact would lower the bar.
        field = len(log.players | set(self.names))
        self.goal = replace(self.session.settings.goal, field=field)
        self.streams: dict[Pair, bytearray] = {}
        self._index = {name: i for i, name in enumerate(self.names)}
        self._certificate = Certificate(len(self.names), self.goal)
        self._certified: dict[Pair, int] = {}  # how much of each stream the certificate has seen
        self.refresh(log.streams)
        if only is not None:
            self.streams = {pair: s[: only.get(pair, 0)] for pair, s in self.streams.items()}

    def pair(self, names: Pairing) -> Pair | None:
        one, other = self._index.get(names[0]), self._index.get(names[1])
        return None if one is None or other is None else (min(one, other), max(one, other))

    def refresh(self, pairings: Iterable[Pairing]) -> None:
        """Takes in what the log has gained on these pairings."""
        for pair in filter(None, map(self.pair, pairings)):
            stream = self.streams.setdefault(pair, bytearray())
            stream += self.log.results(self.names[pair[0]], self.names[pair[1]], len(stream))

    def head_start(self) -> dict[Pair, int]:
        rounds = self.log.head_start.items()
        return {pair: count for names, count in rounds if count and (pair := self.pair(names))}

    def certificate(self) -> Certificate:
        for pair, stream in self.streams.items():
            if len(stream) > (seen := self._certified.get(pair, 0)):
                self._certificate.add(pair, bytes(stream[seen:]))
                self._certified[pair] = len(stream)
        return self._certificate

    def counts(self) -> dict[Pair, tuple[int, ...]]:
        """For each pair, how many rounds gave its first engine 0, ½, 1, 1½ and 2 points."""
        certificate = self.certificate()
        return {pair: tuple(map(int, certificate.counts(pair))) for pair in self._certified}

    def standings(self, state: State) -> Standings:
        log, session, certificate = self.log, self.session, self.certificate()
        summary = certificate.summary_version_1()
        streams = {pair: bytes(stream) for pair, stream in self.streams.items() if stream}
        rows, scores, ratings = tabulate(
            log.totals, self.names, session.ratings.settings(), summary, self.counts()
        )
        sprt = test.decide(streams.get((0, 1), b"")) if (test := self.method.sprt) else None
        return Standings(
            state=state,
            title=session.title,
            games=log.totals.games,
            names=self.names,
            rows=rows,
            scores=scores,
            ratings=ratings,
            anchor=session.ratings.anchor,
            endings=dict(log.totals.endings),
            session=session,
            proof=Proof(summary, certificate.threshold, streams),
            sprt=sprt,
            sprt_score=log.match_score(self.names[0], self.names[1], sprt.rounds) if sprt else None,
            workers=copy.deepcopy(dict(log.workers)),
            recent_forfeits=tuple(
                game
                for game in log.recent_forfeits
                if game["first"] in self._index and game["second"] in self._index
            ),
            forfeits=forfeits_among(log.totals, self.names),
            searches={name: replace(each) for name, each in log.searches.engines.items()},
            runs=tuple(replace(run, forfeits=+run.forfeits) for run in log.runs),
            voids=tuple(log.voids),
            identical_games=log.identical_games,
            game_seconds=log.seconds / log.totals.games if log.totals.games else None,
            logged_warnings=tuple(log.warnings),
        )


def conclude(log: LogState, read: Mapping[Pair, int] | None, interrupted: bool) -> Standings:
    """The standings as a run ends. `read` is what its sorter read, if that has finished."""
    standings = StandingsBuilder(log, read).standings(State.INTERRUPTED)
    assert standings.proof
    if interrupted:
        return standings
    state = final_state(standings.proof.summary, standings.sprt, read is not None)
    return replace(standings, state=state)


def end_of(standings: Standings, read: Mapping[Pair, int] | None) -> End:
    assert standings.proof
    return End(
        state=standings.state,
        games=standings.games,
        order=[row.name for row in standings.rows],
        ranks=[(row.rank_best, row.rank_worst) for row in standings.rows],
        settled_pairs=standings.proof.summary.settled_pairs,
        decision=standings.decision,
        read=None if read is None else [(i, j, n) for (i, j), n in sorted(read.items()) if n],
    )


def restate(log: LogState, end: End) -> Standings:
    """The standings at the end of a run, computed afresh from its games."""
    read = None if end.read is None else {(i, j): rounds for i, j, rounds in end.read}
    return conclude(log, read, interrupted=end.state == State.INTERRUPTED)


def read_standings(folder: Path) -> Standings:
    running = is_running(folder)
    log = read_log(folder)
    if not log.session:
        raise no_log(folder)
    return replace(current_standings(log, running), folder=folder)


def current_standings(
    log: LogState, running: bool, builder: Callable[[], StandingsBuilder] | None = None
) -> Standings:
    """As the latest run ended, or as the log now stands. `builder` gives one that is at hand."""
    if log.end and log.end.games == log.totals.games and not running:
        return restate(log, log.end)
    state = State.RUNNING if running else State.INTERRUPTED
    return (builder() if builder else StandingsBuilder(log)).standings(state)

"""Turns a bisection's log into its search, and into its result."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from tourney.log.bisection import Milestone
from tourney.log.logged_engine import LoggedEngine
from tourney.log.records import End
from tourney.log.state import LogState
from tourney.log.streams import pairing_of
from tourney.log.totals import Pairing
from tourney.ranking.bisection.belief import Belief
from tourney.ranking.bisection.commits import Commits
from tourney.ranking.bisection.leads import Leads
from tourney.ranking.bisection.search import Cleared, Convicted, OutOfReach, Search
from tourney.ranking.evidence.betting import count_results
from tourney.ranking.goal import Pair, State, pair_of
from tourney.ranking.match_score import MatchScore
from tourney.ranking.results import estimated
from tourney.ranking.settings import RatingSettings
from tourney.standings.bisected import Bisected, BisectedCommit, BisectionOutcome, Conviction
from tourney.standings.flaws import Unreliable, blank_scores, flaws_of
from tourney.standings.log_facts import logged
from tourney.standings.table import Table, tabulate


class BisectionBuilder:
    """For the settings of the log's latest session. A void needs a new one."""

    def __init__(self, log: LogState, folder: Path | None = None) -> None:
        assert log.session and log.bisection
        self._log, self._folder, self._bisection = log, folder, log.bisection
        self._ranking, self.names = log.session.ranking, log.bisection.names
        self.search = Search(Commits(len(self.names)), self._ranking.delta, self._ranking.margin)
        self._known: tuple[int, int] | None = None  # the sessions, and the commits stepped over
        self.refresh()

    def refresh(self) -> None:
        """Takes in what the log has gained."""
        log, search = self._log, self.search
        known = len(log.sessions), len(self._bisection.stepped_over)
        if known != self._known:
            self._known, search.commits = known, self._commits()
        for pairing in log.streams:
            pair = self._pair(pairing)
            older, newer = self.names[pair[0]], self.names[pair[1]]
            read = len(search.streams.get(pair, b""))
            search.add(pair, log.results(older, newer, self._ranking.forfeits, read))

    def standings(self, state: State) -> Bisected:
        """`state` is how the run stands if there is no verdict."""
        log, search, verdict = self._log, self.search, self.search.verdict()
        assert log.session
        chances = search.belief().chances.tolist()
        commits = list(self._listed(chances))
        outcome: BisectionOutcome = "undecided"
        conviction, in_the_way = None, list(log.streams)
        match verdict:
            case Convicted((older, newer)):
                rest = search.rest(verdict.link)
                conviction = Conviction(commits[older], commits[older + 1 : newer + 1], rest)
                state, outcome = State.CERTIFIED, "found" if newer == older + 1 else "range"
            case Cleared():
                state, outcome = State.CERTIFIED, "no_loss"
            case OutOfReach((older, newer)):
                state = State.UNRELIABLE
                in_the_way = [pairing_of(self.names[older], self.names[newer])]
        lines_used = max(map(len, search.streams.values()), default=0)
        # A continued run admits a commit again only when it needs it.
        engines = {self.names[number]: engine for number, engine in self._built().items()}
        session = log.session.model_copy(update={"engines": engines})
        facts = logged(log, self._table(list(engines)), session, state, lines_used)
        if state is State.UNRELIABLE:
            flaws = flaws_of(log, in_the_way)
            facts = replace(facts, unreliable=Unreliable(flaws, out_of_reach=True))
        return Bisected(
            **vars(replace(facts, folder=self._folder)),
            commits=commits,
            outcome=outcome,
            conviction=conviction,
            no_drop=chances[0],
            whole_loss=self._score(*search.commits.ends),
            same_program=search.commits.ends in search.commits.same_program,
            narrowing=partial(
                self._narrowing,
                search.commits,
                {pair: bytes(results) for pair, results in search.streams.items()},
                [Milestone(0, {}), *self._bisection.milestones],
            ),
        )

    def _pair(self, pairing: Pairing) -> Pair:
        return pair_of(*(self._bisection.numbers[name] for name in pairing))

    def _built(self) -> dict[int, LoggedEngine]:
        """Oldest first."""
        engines, stepped_over = self._log.engines, self._bisection.stepped_over
        named = enumerate(self.names)
        return {
            n: engines[name] for n, name in named if name in engines and name not in stepped_over
        }

    def _commits(self) -> Commits:
        built, numbers = self._built(), self._bisection.numbers
        same_program, same_searches = set(), set()
        alike = defaultdict(list)
        for number, engine in built.items():
            alike[engine.signature, engine.build and engine.build.nodes].append(number)
        for group in alike.values():
            for older, newer in {*pairwise(group), (group[0], group[-1])} if group[1:] else ():
                if _is_same_program(built[older], built[newer]):
                    same_program.add((older, newer))
                elif built[older].signature and built[older].time_control == "-":
                    same_searches.add((older, newer))
        stepped_over = {numbers[name] for name in self._bisection.stepped_over}
        return Commits(len(self.names), set(built), stepped_over, same_program, same_searches)

    def _score(self, one: int, other: int) -> MatchScore | None:
        if pair_of(one, other) not in self.search.streams:
            return None
        score = self._log.match_score(self.names[one], self.names[other])
        return score if score.rounds else None

    def _listed(self, chances: Sequence[float]) -> Iterator[BisectedCommit]:
        parents = {newer: older for older, newer in self.search.commits.links}
        for number, (full, subject) in enumerate(self._bisection.record.commits):
            name, parent = self.names[number], parents.get(number, number)
            yield BisectedCommit(
                number,
                name,
                full,
                subject,
                chances[number] if number else 0.0,
                self._bisection.stepped_over.get(name),
                self._score(number, parent),
                self.search.progress((parent, number)),
            )

    def _table(self, names: Sequence[str]) -> Table:
        log = self._log
        blank = blank_scores(log, log.streams)
        table = tabulate(log.totals, names, RatingSettings(anchor=names[0]), blank=blank)
        return replace(table, rows=tuple(sorted(table.rows, key=lambda row: row.index)))

    def _narrowing(
        self, commits: Commits, streams: Mapping[Pair, bytes], milestones: Sequence[Milestone]
    ) -> list[tuple[int, Sequence[float]]]:
        """It reads nothing that changes."""
        chances: list[tuple[int, Sequence[float]]] = []
        for games, rounds in milestones:
            read = {self._pair(pairing): n for pairing, n in rounds.items() if n}
            results = {pair: estimated(streams[pair][:n]) for pair, n in read.items()}
            counts = {pair: count_results(each).astype(float) for pair, each in results.items()}
            played = {0, commits.count - 1}.union(*read)
            belief = Belief(Leads.of(commits.among(played), counts))
            chances.append((games, [0.0, *belief.chances[1:].tolist()]))
        return chances


def _is_same_program(one: LoggedEngine, other: LoggedEngine) -> bool:
    """Equal bytes are not enough, since the program may be a script that starts the real one."""
    if not (one.files and other.files and one.files.traced and other.files.traced):
        return False
    return one.identity.binary == other.identity.binary and not any(
        one.files.changes_to(other.files)
    )


def bisection_of(log: LogState, folder: Path | None, running: bool) -> Bisected:
    """As the latest run ended, or as the log now stands."""
    state = State.RUNNING if running else State.INTERRUPTED
    if not running and log.end and log.end.state in (State.BUDGET, State.UNRELIABLE):
        state = State(log.end.state)
    return BisectionBuilder(log, folder).standings(state)


def end_of_bisection(bisected: Bisected) -> End:
    found = bisected.conviction
    return End(
        state=bisected.state,
        games=bisected.games,
        order=[],
        ranks=[],
        settled_pairs=0,
        decision=bisected.outcome,
        at_fault=[commit.hash for commit in found.commits] if found else None,
    )

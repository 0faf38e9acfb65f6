"""A test or a tuning in the forms that OpenBench prints, which authors paste and scripts parse."""

from collections.abc import Iterator

from tourney.errors import InputError
from tourney.log.logged_engine import LoggedEngine, LoggedLimits
from tourney.standings.kinds import Standings, Tested, Tuned
from tourney.text.safe import printable
from tourney.tuning.spsa import as_text

_THREAD_OPTIONS = ("thread", "threads", "threadnum")  # how their names end


def as_openbench(standings: Standings) -> bytes:
    if isinstance(standings, Tested):
        lines = list(_block(standings))
    elif isinstance(standings, Tuned):
        lines = [f"{name}, {as_text(value)}" for name, value in standings.values.items()]
    else:
        raise InputError("--format openbench is for a test or a tuning")
    return "".join(f"{printable(line)}\n" for line in lines).encode()


def _block(tested: Tested) -> Iterator[str]:
    """The conditions are the candidate's."""
    score, test, (lower, upper) = tested.score, tested.test, tested.test.bounds
    engine = tested.session.engines[tested.names[0]]
    error = "inf" if score.elo_error is None else f"{score.elo_error:.2f}"
    hypotheses = f"[{test.elo0:.2f}, {test.elo1:.2f}]"
    yield f"Elo   | {score.elo or 0:z.2f} +- {error} (95%)"
    yield f"SPRT  | {' '.join([*_limits(engine.identity.limits), *_amounts(engine)])}"
    yield f"LLR   | {tested.sprt.llr:z.2f} ({lower:.2f}, {upper:.2f}) {hypotheses}"
    yield f"Games | N: {score.games} W: {score.wins} L: {score.losses} D: {score.draws}"
    yield f"Penta | {list(score.pentanomial)}"


def _limits(limits: LoggedLimits) -> Iterator[str]:
    if limits.tc:
        moves, slash, clock = limits.tc.rpartition("/")
        base, _, increment = clock.partition("+")
        yield f"{moves}{slash}{_seconds(base, 1)}+{_seconds(increment or '0', 2)}s"
    for key, seconds in (("MT", limits.movetime), ("Byoyomi", limits.byoyomi)):
        if seconds:
            yield f"{key}={1000 * seconds:.0f}"
    for key, number in (("N", limits.nodes), ("D", limits.depth)):
        if number:
            yield f"{key}={number}"


def _seconds(text: str, digits: int) -> str:
    """With more digits only where so many would round it."""
    usual = f"{float(text):.{digits}f}"
    return usual if float(usual) == float(text) else text


def _amounts(engine: LoggedEngine) -> Iterator[str]:
    """An engine with no option for its threads has one. Its hash is left out if it is unknown."""
    options = {name.lower(): value for name, value in engine.identity.options.items()}
    amounts = engine.amounts or {}
    threads = (value for name, value in options.items() if name.endswith(_THREAD_OPTIONS))
    yield f"Threads={next(threads, amounts.get('threads', 1))}"
    size = options.get("hash") or options.get("usi_hash") or amounts.get("hash")
    if size:
        yield f"Hash={size}MB"

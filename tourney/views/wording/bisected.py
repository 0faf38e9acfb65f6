"""What every view says about a bisection. Only the verdict's first line is certified."""

from collections.abc import Iterator

from tourney.ranking.goal import State
from tourney.ranking.match_score import MatchScore
from tourney.standings.bisected import Bisected, BisectedCommit, Conviction
from tourney.text.phrases import count, listed
from tourney.text.safe import printable
from tourney.views.formatting import confidence
from tourney.views.wording import judged
from tourney.views.wording.common import Tone, Wording, match_elo

_LEGEND = (
    "Chance is an estimate of where the drop is, from all games. Elo is an estimate too, with a "
    "95% interval, from a commit's games against its parent. Only those games are evidence, and "
    "100% of it convicts."
)


def describe(bisected: Bisected) -> Wording:
    headline, tone, claim = _verdict(bisected)
    size = f"{count(len(bisected.commits) - 1, 'commit')}, {count(bisected.games, 'game')}"
    good, bad = ends(bisected)
    goal = f"a commit after {good}, up to {bad}, that is weaker than its parent"
    terms = " ".join(f"{each}." for each in (*_terms(bisected), *judged.caveats(bisected)))
    legend = _LEGEND if bisected.suspects else ""
    return Wording(headline, tone, claim, size, f"{size}. Goal: {goal}.", goal, legend, terms=terms)


def ends(bisected: Bisected) -> tuple[str, str]:
    """GOOD and BAD as they were typed, with the commits that they stood for."""
    asked = bisected.session.bisection
    assert asked

    def label(typed: str, commit: BisectedCommit) -> str:
        return commit.name if commit.hash.startswith(typed) else f"{typed} ({commit.name})"

    good, bad = bisected.commits[0], bisected.commits[-1]
    return printable(label(asked.good, good)), printable(label(asked.bad, bad))


def progress_of(bisected: Bisected) -> str:
    """For a run that is going."""
    if bisected.conviction:
        return "the drop is found; measuring the rest of the loss"
    return _suspected(bisected)


def _suspected(bisected: Bisected) -> str:
    return f"{len(bisected.suspects):,} of {count(len(bisected.commits) - 1, 'commit')} suspected"


def figures(commit: BisectedCommit) -> dict[str, str]:
    """By heading."""
    score = commit.against_parent
    unplayed = "cannot play" if commit.stepped_over else "-"
    return {
        "Chance": f"{min(commit.chance, 0.99):.0%}" if commit.chance >= 0.01 else "<1%",
        "Games": f"{score.games:,}" if score else "-",
        "Elo": match_elo(score).removesuffix(" Elo") if score else unplayed,
        "Evidence": f"{int(100 * min(1, max(0, commit.evidence)))}%" if score else "-",
    }


def _verdict(bisected: Bisected) -> tuple[str, Tone, str]:
    ranking, found = bisected.session.ranking, bisected.conviction
    sure, (good, bad) = f"with {confidence(ranking.delta)} confidence", ends(bisected)
    if found and bisected.commit:
        return "Found", "good", f"{_titled(bisected.commit)} is weaker than its parent, {sure}"
    if found:
        first, last = found.commits[0].name, found.commits[-1].name
        claim = f"the drop is in the {len(found.commits):,} commits from {first} to {last}"
        return "Narrowed", "open", f"{claim}: {last} is weaker than {found.parent.name}, {sure}"
    if bisected.outcome == "no_loss":
        beyond = f" by more than {ranking.margin:g} Elo" if ranking.margin else ""
        return "No regression", "open", f"{bad} is not weaker than {good}{beyond}, {sure}"
    if bisected.unreliable:
        return "Undecided", "bad", "the result is unreliable"
    return "Undecided", "open", f"no commit is convicted, with {_suspected(bisected)}"


def _titled(commit: BisectedCommit) -> str:
    return f'{commit.name} "{printable(commit.subject)}"'


def _terms(bisected: Bisected) -> Iterator[str]:
    good, bad = ends(bisected)
    if bisected.conviction:
        yield from _about_drop(bisected.conviction)
        return
    if bisected.outcome == "undecided":
        yield from judged.why_short(bisected)
    if bisected.same_program:
        yield f"The builds of {good} and {bad} seem to be the same program"
    if bisected.whole_loss:
        yield f"Estimate: {good} scores {_against(bisected.whole_loss, bad)}"
    is_spread = bisected.no_drop > 0.5 and bisected.state is not State.UNRELIABLE
    if bisected.outcome == "undecided" and is_spread:
        yield "No one commit seems to have dropped, so any loss may be spread over many"


def _about_drop(found: Conviction) -> Iterator[str]:
    *others, last = found.commits
    if others:
        names = listed([commit.name for commit in others])
        yield f"They cannot be told apart, since {names} cannot play"
    assert last.against_parent
    yield f"Estimate: {last.name} scores {_against(last.against_parent, found.parent.name)}"
    yield "The games stop when a drop looks large, so this tends to overstate it"
    rest = found.rest
    if rest:
        change = f"the other commits come to about {-rest.loss:+z.0f} ±{rest.error:.0f} Elo"
        part = f"It seems to explain only part of the loss: {change}"
        yield part if rest.seems_real else f"Together, {change}"


def _against(score: MatchScore, opponent: str) -> str:
    kind = "bound" if score.bound else "interval"
    return f"{match_elo(score)} against {opponent} (95% {kind}), in {count(score.games, 'game')}"

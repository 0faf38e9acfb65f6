"""Which pairs of commits to play next.

A pair is worth as much as the suspects disagree about its result: most, if the commits between its
two hold half of the belief. A pair that can end the bisection is also worth the evidence that it
is likely to gain.
"""

from collections import Counter

import numpy as np

from tourney.ranking.arrays import Floats, Ints
from tourney.ranking.bisection.belief import Belief
from tourney.ranking.bisection.commits import Commits
from tourney.ranking.goal import Pair

_EVIDENCE_WORTH = 0.3
_UNBUILT_WORTH = 0.96  # a build takes time, so a commit that has one is preferred
_QUANTILES = np.linspace(0, 1, 17)[1:-1]
_LIKELIEST_LINKS = 6
_LEAST_BATCH, _BATCH_SHARE = 8, 0.03
_LEAST_PART, _MOST_PARTS = 16, 8


def batch_size(rounds: int) -> int:
    """After so many rounds, how many more are worth a new plan."""
    return max(_LEAST_BATCH, int(_BATCH_SHARE * rounds))


def plan(commits: Commits, belief: Belief, margin: float, rounds: int) -> Counter[Pair]:
    """Shares out so many rounds, which are played before any of their results is known."""
    links = np.array(commits.links)
    link_chances = belief.of_links(links)
    likeliest = links[np.argsort(-link_chances, kind="stable")[:_LIKELIEST_LINKS]]
    middles = links[np.searchsorted(link_chances.cumsum(), _QUANTILES * link_chances.sum())]
    points = np.unique([*commits.ends, *commits.built, *likeliest.flat, *middles.flat])

    losses, chances = belief.losses(points), belief.chances
    deviations = losses - chances @ losses
    covariance = deviations.T @ (chances[:, None] * deviations)
    evidence = np.zeros_like(covariance)
    for link, (i, j) in zip(likeliest, np.searchsorted(points, likeliest), strict=True):
        inside = slice(link[0] + 1, link[1] + 1)
        evidence[i, j] = chances[inside] @ (losses[inside, j] - losses[inside, i]).clip(0) ** 2
    evidence[0, -1] += chances @ (margin - losses[:, -1]).clip(0) ** 2

    ease = _ease(commits, points)
    parts = min(_MOST_PARTS, max(1, rounds // _LEAST_PART))
    planned: Counter[Pair] = Counter()
    for part in range(parts):
        size, spread = (rounds + part) // parts, covariance.diagonal()
        disagreement = (np.add.outer(spread, spread) - 2 * covariance).clip(1e-12)
        worth = np.triu((disagreement + _EVIDENCE_WORTH * evidence) * np.outer(ease, ease), 1)
        i, j = divmod(int(worth.argmax()), len(points))
        planned[int(points[i]), int(points[j])] += size
        # The later parts go to what these rounds will leave unknown.
        told = covariance[j] - covariance[i]
        covariance -= np.outer(told, told) / (disagreement[i, j] + belief.round_variance / size)
        ease[[i, j]] = 1
    return planned


def _ease(commits: Commits, points: Ints) -> Floats:
    """1 for a commit that is built. It is least near those that failed, since they come in runs."""
    tried = sorted({*commits.ends, *commits.built, *commits.stepped_over})
    works = np.interp(points, tried, [n not in commits.stepped_over for n in tried])
    return np.where([n in tried for n in points.tolist()], 1, _UNBUILT_WORTH * (1 + works) / 2)

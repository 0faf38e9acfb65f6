"""Directed graphs as square boolean arrays, where `edges[i, j]` leads from i to j."""

from collections import deque

import numpy as np

from tourney.ranking.arrays import Bools, Floats, Ints


def closure(edges: Bools, through: Bools | None = None) -> Bools:
    """Where a path leads, stopping on the way only at the items marked in `through`."""
    reach, size = edges, np.count_nonzero(edges)
    while True:
        steps = reach.astype(np.float32)
        reach = reach | ((steps if through is None else steps * through) @ steps > 0)
        size, before = np.count_nonzero(reach), size
        if size == before:
            return reach


def shortest_paths(lengths: Floats, through: Bools) -> Floats:
    """The least total length from i to j, stopping on the way only at the items in `through`."""
    # scipy's routines cannot exclude items from the middle of a path.
    lengths = lengths.copy()
    for item in np.flatnonzero(through).tolist():
        np.minimum(lengths, lengths[:, item, None] + lengths[item], out=lengths)
    return lengths


def components(together: Bools) -> list[list[int]]:
    """The groups of items that lie on common cycles, given which pairs reach each other."""
    return [
        together[i].nonzero()[0].tolist()
        for i in together.diagonal().nonzero()[0]
        if together[i].argmax() == i
    ]


def cycle_through(edges: Bools, start: int) -> tuple[int, ...]:
    """A shortest cycle through `start`, which must lie on one."""
    queue: deque[tuple[int, ...]] = deque([(start,)])
    seen = {start}
    while not edges[(path := queue.popleft())[-1], start]:
        fresh = [item for item in edges[path[-1]].nonzero()[0].tolist() if item not in seen]
        seen.update(fresh)
        queue.extend((*path, item) for item in fresh)
    return path


def topological(edges: Bools, strength: Floats) -> list[int]:
    """An order along the edges of an acyclic graph; where there is a choice, the strongest."""
    ranked = np.argsort(-strength, kind="stable")
    edges = edges[ranked][:, ranked]
    if not np.tril(edges).any():
        return [int(item) for item in ranked]
    blockers = edges.sum(axis=0)
    order = []
    for _ in ranked:
        free = blockers.argmin()
        order.append(int(ranked[free]))
        blockers -= edges[free]
        blockers[free] = len(ranked)
    return order


def groups(edges: Bools) -> Ints:
    """A label for each item, shared with all that edges link it to, in either direction."""
    from scipy.sparse import csgraph, csr_array

    labels: Ints = csgraph.connected_components(csr_array(edges), directed=False)[1]
    return labels

"""Directed graphs as square boolean arrays, where `edges[i, j]` leads from i to j."""

from collections import deque

import numpy as np

from tourney.ranking.arrays import Bools, Floats, Ints

_SMALL = 64
"""For so few engines, making a sparse graph takes longer than all the work on a dense one."""


def closure(edges: Bools) -> Bools:
    """Where a path leads."""
    stops = np.flatnonzero(edges.any(axis=0) & edges.any(axis=1))
    reach, size = edges, np.count_nonzero(edges)
    while True:
        steps = reach.astype(np.float32)
        reach = reach | (steps[:, stops] @ steps[stops] > 0)
        size, before = np.count_nonzero(reach), size
        if size == before:
            return reach


def closure_and_links(edges: Bools) -> tuple[Bools, Bools]:
    """For edges that all lead to a higher index: the closure, and the edges that it cannot spare.

    Each row is held as the bits of an integer, which is far quicker than multiplying matrices.
    """
    k = len(edges)
    packed = np.packbits(edges, axis=1, bitorder="little")
    reach, links = [0] * k, [0] * k
    for engine in reversed(range(k)):
        left = int.from_bytes(packed[engine].tobytes(), "little")
        while left:
            nearest = left & -left
            links[engine] |= nearest
            reach[engine] |= nearest | reach[nearest.bit_length() - 1]
            left &= ~reach[engine]
    rows = b"".join(row.to_bytes(packed.shape[1], "little") for row in reach + links)
    bits = np.frombuffer(rows, np.uint8).reshape(2, k, -1)
    both = np.unpackbits(bits, axis=2, count=k, bitorder="little").view(np.bool_)
    return both[0], both[1]


def shortest_paths(lengths: Floats, limit: float) -> Floats:
    """The least total length from i to j, or infinity if that is over `limit`."""
    if len(lengths) <= _SMALL:
        paths = lengths.copy()
        np.fill_diagonal(paths, 0)
        for via in range(len(paths)):
            np.minimum(paths, paths[:, via, None] + paths[via], out=paths)
        return np.where(paths <= limit, paths, np.inf)
    from scipy.sparse import csgraph, csr_array

    first, second = np.argwhere(np.isfinite(lengths)).T.astype(np.int32)  # as scipy < 1.15 needs
    # Built from its entries, a sparse graph keeps the edges of length 0.
    graph = csr_array((lengths[first, second], (first, second)), lengths.shape)
    return np.asarray(csgraph.dijkstra(graph, limit=limit), np.float64)


def components(together: Bools) -> list[list[int]]:
    """The groups of engines that lie on common cycles, given which pairs reach each other."""
    return [
        together[i].nonzero()[0].tolist()
        for i in together.diagonal().nonzero()[0]
        if together[i].argmax() == i
    ]


def cycle_through(edges: Bools, start: int) -> tuple[int, ...]:
    """A shortest cycle through `start`, which must lie on one."""
    queue: deque[tuple[int, ...]] = deque([(start,)])
    seen = {start}
    while True:
        path = queue.popleft()
        if edges[path[-1], start]:
            return path
        fresh = [engine for engine in edges[path[-1]].nonzero()[0].tolist() if engine not in seen]
        seen.update(fresh)
        queue.extend((*path, engine) for engine in fresh)


def topological(edges: Bools, strength: Floats) -> list[int]:
    """An order along the edges of an acyclic graph; where there is a choice, the strongest."""
    ranked = np.argsort(-strength, kind="stable")
    edges = edges[ranked][:, ranked]
    if not np.tril(edges).any():
        return [int(engine) for engine in ranked]
    blockers = edges.sum(axis=0)
    order = []
    for _ in ranked:
        free = blockers.argmin()
        order.append(int(ranked[free]))
        blockers -= edges[free]
        blockers[free] = len(ranked)
    return order


def groups(edges: Bools) -> Ints:
    """A label for each engine, shared with all that edges link it to, in either direction."""
    joined = closure(edges | edges.T | np.eye(len(edges), dtype=bool))
    return np.asarray(joined.argmax(axis=1), np.int64)


def heaviest_tree(weights: Floats) -> float:
    """The weight of a heaviest spanning tree, by Prim. Importing scipy's takes far longer."""
    outside = np.ones(len(weights), dtype=bool)
    best, total = np.zeros(len(weights)), 0.0
    for _ in weights:
        nearest = int(np.where(outside, best, -1).argmax())
        outside[nearest] = False
        total += best[nearest]
        np.maximum(best, weights[nearest], out=best)
    return total

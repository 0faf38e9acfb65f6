"""A table as plain lines, in which nothing is cut or folded, so that a name can be copied."""

from collections.abc import Sequence

from rich.cells import cell_len


def aligned(rows: Sequence[Sequence[str]], left: int) -> list[str]:
    """The first `left` columns are flush left, and the others flush right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(place: int, text: str) -> str:
        padding = " " * (widths[place] - cell_len(text))
        return text + padding if place < left else padding + text

    return ["  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in rows]

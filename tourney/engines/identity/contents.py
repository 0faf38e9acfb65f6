"""The contents of the files that an engine loads, in a form that holds on any machine."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from tourney.engines import secrets

SMALL = "small-"  # begins the digest of a file that could be guessed from it, such as a password
MOST_LABELS = 100  # of each kind, since every session record has them


@dataclass(frozen=True)
class Contents:
    """Digests by the files' labels. A label is for messages, and names no home folder.

    Logs hold these fields as they are.
    """

    always: dict[str, str] = field(default_factory=dict)  # loaded for its first short searches
    sometimes: dict[str, str] = field(default_factory=dict)  # loaded later, or perhaps never
    written: tuple[str, ...] = ()  # the labels of its logs and the like, which may change
    traced: bool = False  # whether all that it loads could be seen

    @property
    def digests(self) -> dict[str, str]:
        return {**self.always, **self.sometimes}

    def sealed(self) -> "Contents":
        """As a log may hold it."""
        return replace(self, always=_sealed(self.always), sometimes=_sealed(self.sometimes))

    def continuing(self, earlier: "Contents") -> "Contents":
        """With what the same engine was seen to load or write before, and not this time."""
        written = tuple(dict.fromkeys((*earlier.written, *self.written)))[:MOST_LABELS]
        always = {label: digest for label, digest in self.always.items() if label not in written}
        unseen = earlier.sometimes if earlier.traced == self.traced else earlier.digests
        others = {**unseen, **self.sometimes}.items()
        sometimes = {k: v for k, v in others if k not in always and k not in written}
        return Contents(always, sometimes, written, self.traced)

    def writing(self, labels: tuple[str, ...]) -> "Contents":
        """With these files known to be written by the engine itself."""
        return self.continuing(Contents(written=labels))

    def changes_to(self, new: "Contents") -> Iterator[str]:
        """A file that only has another name or place is no change. Both are sealed, or neither."""
        before, now = self.digests, new.digests
        for label, digest in before.items():
            if label in now and not _same(digest, now[label]):
                yield f"{label} has changed"
        if self.traced != new.traced:
            return
        for label, digest in new.always.items():
            if label not in self.written and not _is_among(label, digest, before):
                yield f"it now loads {label}"
        for label, digest in self.always.items():
            if label not in new.written and not _is_among(label, digest, now):
                yield f"it no longer loads {label}"


def _sealed(digests: Mapping[str, str]) -> dict[str, str]:
    return {label: secrets.seal_of(d) if d.startswith(SMALL) else d for label, d in digests.items()}


def _same(one: str, other: str) -> bool:
    both_sealed = one.startswith("<") and other.startswith("<")
    return secrets.same(one, other) if both_sealed else one == other


def _is_among(label: str, digest: str, digests: Mapping[str, str]) -> bool:
    return label in digests or any(_same(digest, other) for other in digests.values())

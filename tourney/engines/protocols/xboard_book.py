"""The ways to turn off the own books of XBoard engines.

The protocol has none, and a guess can do harm: to Sjeng, `book` means "build a book". So each way
goes with the name that an engine gives itself.
"""

from enum import Enum, auto


class BookSwitch(Enum):
    BOOK_OFF = auto()  # the command `book off`, which lasts
    TOGGLE = auto()  # the command `book`, which is answered by `book on` or `book off`
    SETBOARD = auto()  # it has no book in a position that was set up


_BY_NAME = {
    "HoiChess": BookSwitch.BOOK_OFF,
    "Phalanx": BookSwitch.TOGGLE,
    "Sjeng": BookSwitch.SETBOARD,
}


def book_switch(title: str) -> BookSwitch | None:
    return _BY_NAME.get(title.partition(" ")[0])

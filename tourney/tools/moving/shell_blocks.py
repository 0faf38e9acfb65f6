"""Groups a shell script's statements into its branches, loops and functions."""

from collections import deque
from dataclasses import dataclass
from typing import TypeAlias

from tourney.tools.moving.shell_syntax import Statement, statements

Node: TypeAlias = "Statement | If | While | For | Case | Group | Function"
Block: TypeAlias = list[Node]


@dataclass(frozen=True)
class If:
    condition: Block
    then: Block
    otherwise: Block


@dataclass(frozen=True)
class While:
    condition: Block
    body: Block


@dataclass(frozen=True)
class For:
    head: Statement
    body: Block


@dataclass(frozen=True)
class Case:
    head: Statement
    arms: list[tuple[list[str], Block]]  # each with its patterns


@dataclass(frozen=True)
class Group:
    body: Block
    is_subshell: bool


@dataclass(frozen=True)
class Function:
    name: str
    body: Block


def parse(text: str) -> Block:
    """A block that is never closed runs to the end. Raises ValueError for an open quote."""
    return _Parser(text).up_to()[0]


class _Parser:
    def __init__(self, text: str) -> None:
        self._rest = deque(statements(text))

    def up_to(self, *closers: str) -> tuple[Block, str]:
        """A block, and the word that closed it."""
        block: Block = []
        while self._rest:
            if self._rest[0].words[0] in closers:
                return block, self._rest.popleft().words[0]
            block += self._next()
        return block, ""

    def _next(self) -> Block:
        head = self._rest.popleft()
        match head.words[0]:
            case "if":
                return [self._if()]
            case "while" | "until" as keyword:
                negation: Block = [head._replace(words=("!",))] if keyword == "until" else []
                return [While(negation + self.up_to("do")[0], self.up_to("done")[0])]
            case "for":
                self.up_to("do")
                return [For(head, self.up_to("done")[0])]
            case "case":
                return [Case(head, self._arms())]
            case "{":
                return [Group(self.up_to("}")[0], is_subshell=False)]
            case "(":
                return [Group(self.up_to(")")[0], is_subshell=True)]
            case "function" if self._rest:
                return [Function(head.words[-1], self._next())]
        return [head]

    def _if(self) -> If:
        condition, _ = self.up_to("then")
        then, closer = self.up_to("elif", "else", "fi")
        if closer == "elif":
            return If(condition, then, [self._if()])
        return If(condition, then, self.up_to("fi")[0] if closer == "else" else [])

    def _arms(self) -> list[tuple[list[str], Block]]:
        arms = []
        patterns: list[str] = []
        while self._rest:
            word = self._rest.popleft().words[0]
            if word == ")":
                body, word = self.up_to(";;", "esac")
                arms.append((patterns, body))
                patterns = []
            elif word not in ("(", "|"):
                patterns.append(word)
            if word == "esac":
                break
        return arms

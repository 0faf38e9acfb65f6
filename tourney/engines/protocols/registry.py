"""Finds the class that speaks a protocol. Its module is imported only if it is needed."""

from importlib import import_module

from tourney.engines.engine import Engine
from tourney.engines.spec import EngineSpec
from tourney.games.registry import game_type
from tourney.games.rules import Rules

_CLASSES = {"uci": "UciEngine", "usi": "UsiEngine", "xboard": "XBoardEngine"}


def engine_class(spec: EngineSpec, rules: Rules) -> type[Engine]:
    protocol = spec.protocol or game_type(rules).protocol
    module = import_module(f"tourney.engines.protocols.{protocol}")
    found: type[Engine] = getattr(module, _CLASSES[protocol])
    return found

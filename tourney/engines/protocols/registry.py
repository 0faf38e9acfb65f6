"""Finds the class that speaks an engine's protocol."""

from tourney.engines.engine import Engine
from tourney.engines.protocols.uci import UciEngine
from tourney.engines.protocols.usi import UsiEngine
from tourney.engines.spec import EngineSpec
from tourney.games.registry import game_type
from tourney.games.rules import Rules


def engine_class(spec: EngineSpec, rules: Rules) -> type[Engine]:
    protocol = spec.protocol or game_type(rules).protocol
    return UsiEngine if protocol == "usi" else UciEngine

"""What an engine has said to the last commands, in any protocol."""

import asyncio

from tourney.engines.engine import Engine
from tourney.engines.process.child import decode

_STDERR_TURNS = 3  # of the event loop, by which stderr may be behind


async def reply_of(engine: Engine) -> str:
    """With the end of its stderr, and with secrets masked."""
    for _ in range(_STDERR_TURNS):
        await asyncio.sleep(0)
    process = engine.process
    return "\n".join((engine.mask(decode(process.output)), *process.stderr(engine.mask)))

"""Calls that run their own event loop cannot be made from inside another, as in a notebook."""

import asyncio

from tourney.errors import InputError


def refuse_running_loop(remedy: str) -> None:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return
    raise InputError(f"an event loop is already running here: {remedy}")

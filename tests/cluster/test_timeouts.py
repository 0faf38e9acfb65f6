import asyncio
import contextlib

import pytest

from tourney.cluster.remote_worker import within


async def deaf():
    with contextlib.suppress(asyncio.CancelledError):
        await asyncio.sleep(600)


def test_a_result_or_a_timeout():
    assert asyncio.run(within(600, asyncio.sleep(0, "result"))) == "result"
    with pytest.raises(TimeoutError):
        asyncio.run(within(0.01, deaf()))


@pytest.mark.parametrize("call", [deaf, lambda: asyncio.sleep(0)])
@pytest.mark.parametrize("turns", range(1, 6))
def test_a_cancellation_is_never_lost(call, turns):
    async def main():
        waiter = asyncio.create_task(within(600, call()))
        for _ in range(turns):
            await asyncio.sleep(0)
        asked = waiter.cancel()
        await asyncio.wait([waiter])
        assert waiter.cancelled() == asked

    asyncio.run(main())

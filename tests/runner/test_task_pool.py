import asyncio
import random

import pytest

from tourney.runner.task_pool import Slots


@pytest.mark.parametrize("seed", range(60))
def test_a_cancellation_at_any_moment_leaves_no_job_running(seed):
    dice, running, peak = random.Random(seed), set(), []

    async def turns(count):
        for _ in range(count):
            await asyncio.sleep(0)

    async def job(number):
        running.add(number)
        peak.append(len(running))
        try:
            await turns(dice.randrange(8))
        finally:
            await turns(dice.randrange(3))
            running.remove(number)

    async def feed(slots, wake):
        try:
            for number in range(10**6):
                while not slots.free:
                    await wake.wait()
                    wake.clear()
                await slots.spawn(job(number))
        finally:
            await slots.cancel()

    async def main():
        wake = asyncio.Event()
        task = asyncio.create_task(feed(Slots(3, wake.set), wake))
        for _ in range(dice.randint(1, 3)):
            await turns(dice.randrange(1, 6) * dice.randrange(1, 6))
            task.cancel()
        await asyncio.wait([task], timeout=20)
        assert task.cancelled()
        assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(main())
    assert max(peak, default=0) <= 3


def test_a_jobs_exception_is_raised():
    async def main():
        async def job():
            raise KeyError("ours")

        finished = asyncio.Event()
        slots = Slots(1, finished.set)
        await slots.spawn(job())
        await finished.wait()
        slots.results()

    with pytest.raises(KeyError, match="ours"):
        asyncio.run(main())

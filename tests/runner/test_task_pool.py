import asyncio
import random

import pytest

from tourney.runner.task_pool import TaskPool


@pytest.mark.parametrize("seed", range(60))
def test_a_cancellation_at_any_moment_leaves_no_job_running(seed):
    rng, running, peak = random.Random(seed), set(), []

    async def turns(count):
        for _ in range(count):
            await asyncio.sleep(0)

    async def job(number):
        running.add(number)
        peak.append(len(running))
        try:
            await turns(rng.randrange(8))
        finally:
            await turns(rng.randrange(3))
            running.remove(number)

    async def feed(pool, wake):
        try:
            for number in range(10**6):
                while not pool.free:
                    await wake.wait()
                    wake.clear()
                await pool.spawn(job(number))
        finally:
            await pool.cancel()

    async def main():
        wake = asyncio.Event()
        task = asyncio.create_task(feed(TaskPool(3, wake.set), wake))
        for _ in range(rng.randint(1, 3)):
            await turns(rng.randrange(1, 6) * rng.randrange(1, 6))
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
        pool = TaskPool(1, finished.set)
        await pool.spawn(job())
        await finished.wait()
        pool.results()

    with pytest.raises(KeyError, match="ours"):
        asyncio.run(main())

import asyncio
import threading

import pytest

from feedspiders.threads import off_loop, off_loop_in_stages


def test_the_loop_goes_on_while_work_waits_in_its_thread():
    released = threading.Event()

    async def release():
        released.set()

    async def both():
        return await asyncio.gather(off_loop(released.wait, 60), release())

    assert asyncio.run(both())[0] is True


def test_stuck_work_holds_up_no_other_work():
    everyone = threading.Barrier(5)

    async def meet():
        return await asyncio.gather(*(off_loop(everyone.wait, 60) for _ in range(5)))

    assert sorted(asyncio.run(meet())) == list(range(5))


def test_an_error_reaches_the_caller():
    with pytest.raises(ValueError, match="tide"):
        asyncio.run(off_loop(int, "tide"))
    with pytest.raises(RuntimeError, match="StopIteration"):
        asyncio.run(off_loop(next, iter(())))


def test_work_that_is_done_comes_back_while_later_work_is_stuck():
    released = threading.Event()

    async def both():
        quick, stuck = (asyncio.create_task(off_loop(released.wait, seconds)) for seconds in (0, 60))
        await quick
        released.set()
        return await stuck

    assert asyncio.run(both()) is True


def test_work_whose_caller_gave_up_before_its_turn_is_not_done():
    done = []

    async def give_up():
        first, second = (asyncio.create_task(off_loop(done.append, name)) for name in ("first", "second"))
        await asyncio.sleep(0)
        first.cancel()
        await second

    asyncio.run(give_up())
    assert done == ["second"]


def test_each_of_many_callers_gets_its_own_result():
    async def twice(number):
        return await off_loop(int, await off_loop(str, number))

    async def crowd():
        return await asyncio.gather(*map(twice, range(500)))

    assert asyncio.run(crowd()) == list(range(500))


def test_jobs_go_through_each_stage_together():
    taken = []

    def job(name):
        for stage in "ab":
            taken.append(stage)
            yield
        return name

    async def crowd():
        return await asyncio.gather(*(off_loop_in_stages(job, name) for name in range(3)))

    assert asyncio.run(crowd()) == [0, 1, 2]
    # A pause of the machine may leave one job to a thread of its own, where it runs ahead.
    assert sorted(taken) == list("aaabbb") and taken != list("ababab")


def test_a_job_can_wait_for_what_a_paused_one_holds():
    lock = threading.Lock()

    def job():
        is_held = lock.acquire(timeout=60)
        yield
        lock.release()
        return is_held

    async def crowd():
        return await asyncio.gather(*(off_loop_in_stages(job) for _ in range(3)))

    assert asyncio.run(crowd()) == [True] * 3


def test_a_job_that_has_begun_ends_though_its_caller_gave_up():
    begun, given_up, ended = threading.Event(), threading.Event(), threading.Event()

    def job():
        begun.set()
        given_up.wait(60)
        yield
        ended.set()

    async def give_up():
        caller = asyncio.create_task(off_loop_in_stages(job))
        await asyncio.to_thread(begun.wait, 60)
        caller.cancel()
        given_up.set()
        return await asyncio.to_thread(ended.wait, 60)

    assert asyncio.run(give_up())

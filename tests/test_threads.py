import asyncio
import threading

import pytest

from feedspiders.threads import off_loop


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

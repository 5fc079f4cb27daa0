import asyncio
import threading

from dejahunt.bot.threads import Turns


async def test_work_takes_turns_until_one_is_slow(monkeypatch):
    def slow():
        began.set()
        return released.wait()

    turns, began, released = Turns(), threading.Event(), threading.Event()
    monkeypatch.setattr("dejahunt.bot.threads.TURN_SECONDS", 60)
    first, second = (asyncio.create_task(turns.run(work)) for work in (slow, released.is_set))
    await asyncio.to_thread(began.wait)
    released.set()
    assert await asyncio.gather(first, second) == [True, True]

    released.clear()
    monkeypatch.setattr("dejahunt.bot.threads.TURN_SECONDS", 0)
    assert await asyncio.gather(turns.run(slow), turns.run(released.set)) == [True, None]

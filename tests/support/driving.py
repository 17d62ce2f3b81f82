"""Driving the terminal UI as a user does."""

import asyncio
from contextlib import asynccontextmanager
from functools import wraps

from textual.widgets import Input

from socketassist.tui.app import SocketApp


@asynccontextmanager
async def running(path=None, size=(80, 24)):
    async with SocketApp(path).run_test(size=size, notifications=True) as pilot:
        yield pilot


async def until(pilot, condition):
    for _ in range(1000):
        await pilot.pause()
        if condition():
            return await pilot.pause()
        await asyncio.sleep(0.02)
    raise AssertionError(f"still at:\n{shown(pilot)}")


async def reach(pilot, name):
    """Wait for a screen, by its class or its heading."""
    await until(
        pilot, lambda: name in (type(pilot.app.screen).__name__, getattr(pilot.app.screen, "heading", None))
    )
    await until(pilot, lambda: pilot.app.screen.focused)
    return pilot.app.screen


def lines(pilot):
    return [strip.text for strip in pilot.app.screen._compositor.render_strips()]


def shown(pilot):
    return "\n".join(lines(pilot))


async def click_on(pilot, text, *, last=False):
    """Wherever these words are on the screen."""
    await until(pilot, lambda: text in shown(pilot))
    places = [(line.index(text), row) for row, line in enumerate(lines(pilot)) if text in line]
    await pilot.click(offset=places[-last])
    await pilot.pause()


def fill(pilot, **values):
    for name, value in values.items():
        pilot.app.screen.query_one(f"#{name}", Input).value = str(value)


def sync(test):
    """Run a coroutine as a test."""
    return wraps(test)(lambda *arguments, **named: asyncio.run(test(*arguments, **named)))

"""Takes the place of asyncio's event loop for Unix, which needs sockets. This one has only timers."""

import time

from . import base_events, events

__all__ = ("SelectorEventLoop", "DefaultEventLoopPolicy", "EventLoop")


class Sleeper:
    """A selector with nothing to wait for but the next timer."""

    def select(self, timeout: float | None) -> list[object]:
        if timeout is None:
            raise RuntimeError("Deadlock: every task is waiting for another.")
        time.sleep(timeout)
        return []


class SelectorEventLoop(base_events.BaseEventLoop):
    _selector = Sleeper()

    def _process_events(self, event_list: list[object]) -> None:
        pass

    def _write_to_self(self) -> None:
        pass


class DefaultEventLoopPolicy(events.BaseDefaultEventLoopPolicy):
    _loop_factory = SelectorEventLoop


EventLoop = SelectorEventLoop

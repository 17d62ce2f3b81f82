"""How long work reports to its caller, and how the caller stops it."""

from collections.abc import Callable

# Called with what is being done, and the share of the work that is finished. It may raise `Cancelled`.
Progress = Callable[[str, float], None]


def silent(step: str, share: float) -> None:
    """The default: report nothing."""


def within(progress: Progress, start: float, stop: float) -> Progress:
    """The callback for one part of a longer job, which takes it from the share `start` to `stop`."""
    return lambda step, share: progress(step, start + share * (stop - start))

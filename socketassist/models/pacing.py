"""Progress through one part of a longer job."""

from socketassist.progress import Progress


def within(progress: Progress, start: float, stop: float) -> Progress:
    return lambda step, share: progress(step, start + share * (stop - start))

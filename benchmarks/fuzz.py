"""Mutated files, under a cap on time and memory: `python -m benchmarks.fuzz [COUNT [FIRST_SEED [KIND...]]]`.

It needs a system with `resource`, such as Linux.
"""

import resource
import signal
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

from tests.support import fuzzing

SECONDS, GIGABYTES = 20, 3


class Hang(BaseException):
    pass


def hang(*_):
    raise Hang


def main(count=10_000, first=0, *kinds):
    resource.setrlimit(resource.RLIMIT_AS, (GIGABYTES * 2**30,) * 2)
    signal.signal(signal.SIGALRM, hang)
    warnings.simplefilter("error", RuntimeWarning)
    kinds, faults = kinds or list(fuzzing.seeds()), {}
    each = -(-int(count) // len(kinds))
    print("| Kind | Files | Accepted | Refused | Faults |\n" + "|---" * 5 + "|")
    for kind in kinds:
        outcomes = []
        with tempfile.TemporaryDirectory() as folder:
            for seed in range(int(first), int(first) + each):
                signal.alarm(SECONDS)
                try:
                    outcomes.append(fuzzing.trial(kind, seed, Path(folder)))
                except (Exception, Hang) as error:
                    own = [
                        frame
                        for frame in traceback.extract_tb(error.__traceback__)
                        if "socketassist" in frame.filename
                    ]
                    place = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in own[:-3:-1])
                    faults.setdefault((kind, place), f"seed {seed}: {error!r:.90}")
                    outcomes.append(None)
                signal.alarm(0)
        print(
            f"| {kind} | {each} | " + " | ".join(str(outcomes.count(x)) for x in (True, False, None)) + " |",
            flush=True,
        )
    for place, example in faults.items():
        print(*place, example)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

"""chain.py SCENE: ends known call chains in getppid(), with Python's own traceback; or spins there."""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator


def traced() -> None:
    frames = [(frame.f_code, line) for frame, line in traceback.walk_stack(sys._getframe(1))]
    os.getppid()
    for code, line in frames:
        print(f"{code.co_qualname} [{os.path.basename(code.co_filename)}:{line}]", file=sys.stderr)


def spin() -> None:
    end = time.monotonic() + float(sys.argv[2])
    while time.monotonic() < end:
        sum(range(200))


def hang() -> None:
    print("asleep", flush=True)
    time.sleep(600)


def größe(work: Callable[[], None]) -> int:
    work()
    return 0


class Shop:
    def outer(self, work: Callable[[], None]) -> None:
        sorted([work], key=größe)


def generate(work: Callable[[], None]) -> Iterator[None]:
    Shop().outer(work)
    yield


scene = globals()[sys.argv[1]]
list(generate(scene))
if scene is traced:
    thread = threading.Thread(target=Shop().outer, args=[scene])
    thread.start()
    thread.join()
    # Each is freed before the next is made, very likely in the same place.
    for number in range(3):
        exec(f"def made{number}(): traced()\nmade{number}()", {"traced": traced})

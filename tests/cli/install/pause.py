"""Pauses a program before it writes the file $PAUSE_AT, for as long as /tmp/paused exists."""

import os
import sys
import time
from typing import Any, Tuple


def pause(event: str, arguments: Tuple[Any, ...]) -> None:
    if event == "open" and arguments[0] == os.environ["PAUSE_AT"] and arguments[2] & os.O_CREAT:
        open("/tmp/paused", "w").close()
        while os.path.exists("/tmp/paused"):
            time.sleep(0.05)


if "PAUSE_AT" in os.environ:
    sys.addaudithook(pause)

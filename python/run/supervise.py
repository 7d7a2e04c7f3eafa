"""supervise.py FOLDER ENVIRONMENT HOME COMMAND...: run a user's command, and pass signals on to it.

An empty HOME leaves the user's own.
dcuforge sends a byte for each signal that it gets. When the connection ends, so does the command.
"""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any, Dict, List

import environment

# A signal that reaches both dcuforge and this process within so many seconds came from the terminal.
TOGETHER = 0.2
EXIT_NOT_RUNNABLE, EXIT_NOT_FOUND = 126, 127


class Supervisor:
    def __init__(self) -> None:
        # Only in the terminal's own process group can the command read from it.
        self.has_terminal = os.isatty(0)
        self.arrivals: Dict[int, float] = {}
        self.interrupts = 0

    def note(self, number: int, _frame: Any) -> None:
        self.arrivals[number] = time.monotonic()

    def send(self, child: "subprocess.Popen[bytes]", number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            (os.kill if self.has_terminal else os.killpg)(child.pid, number)

    def has_reached_command(self, number: int) -> bool:
        if not self.has_terminal:
            return False
        time.sleep(TOGETHER / 2)
        return time.monotonic() - self.arrivals.get(number, -TOGETHER) < TOGETHER

    def pass_on(self, connection: socket.socket, child: "subprocess.Popen[bytes]") -> None:
        with contextlib.suppress(OSError):
            for (number,) in iter(lambda: connection.recv(1), b""):
                if not self.has_reached_command(number):
                    self.interrupts += number == signal.SIGINT
                    is_ignored = number == signal.SIGINT and self.interrupts > 1
                    self.send(child, signal.SIGKILL if is_ignored else number)
        self.send(child, signal.SIGKILL)

    def run(self, command: List[str], env: Dict[str, str]) -> int:
        for number in (
            signal.SIGINT,
            signal.SIGTERM,
            signal.SIGHUP,
            signal.SIGQUIT,
            signal.SIGUSR1,
            signal.SIGUSR2,
        ):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self.note)
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(os.environ["DCUFORGE_SOCKET"])
        try:
            child = subprocess.Popen(command, env=env, start_new_session=not self.has_terminal)
        except OSError as error:
            sys.stderr.write(
                f"error: {command[0]} cannot be run in the toolchain: {error.strerror}\n"
            )
            sys.stderr.write(
                "hint: name a program of the toolchain or of this folder, as in `-- python train.py`.\n"
            )
            return EXIT_NOT_FOUND if isinstance(error, FileNotFoundError) else EXIT_NOT_RUNNABLE
        threading.Thread(target=self.pass_on, args=(connection, child), daemon=True).start()
        status = child.wait()
        return status if status >= 0 else 128 - status


def main(folder: str, kept: Path, home: str, command: List[str]) -> int:
    env = {**os.environ, **environment.variables(kept), "PWD": folder}
    if home:
        env["HOME"] = home
    # What torch has compiled for another toolchain must not be loaded.
    env.setdefault("TORCH_EXTENSIONS_DIR", str(kept / "extensions"))
    os.chdir(folder)
    return Supervisor().run(command, env)


sys.exit(main(sys.argv[1], Path(sys.argv[2]), sys.argv[3], sys.argv[4:]))

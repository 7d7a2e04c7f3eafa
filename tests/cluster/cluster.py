"""A controller and two nodes in a network namespace.

This process is the login node, and alone has a network.
"""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
# With its first process, all in such a namespace ends; and that one ends with this program,
# however that does.
OWN_PROCESSES = [
    "setpriv",
    "--pdeathsig=KILL",
    "unshare",
    "--pid",
    "--fork",
    "--kill-child",
    "--mount-proc",
]


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.3)


class Cluster:
    def __init__(self):
        # Not under /tmp, of which each node has its own.
        self.shared = Path(tempfile.mkdtemp(prefix="dcuforge-cluster-", dir="/var/tmp"))
        self.daemons = {}
        self.env = dict(os.environ, SLURM_CONF=str(self.shared / "slurm.conf"))
        self.env["PATH"] = f"{self.shared}/bin:{self.env['PATH']}"

    def start(self):
        shared = self.shared
        shared.chmod(0o755)
        for name in ("munge", "state", "bin"):
            (shared / name).mkdir()
        (shared / "slurm.conf").write_text(
            (HERE / "slurm.conf").read_text().replace("@SHARED@", str(shared))
        )
        # With 127.0.0.1 alone, Slurm cannot look its own name up.
        network = (
            "ip link set lo up && ip addr add 127.0.0.2/8 dev lo && touch $0 && exec sleep infinity"
        )
        self.spawn("network", *OWN_PROCESSES, "--net", "sh", "-c", network, shared / "network")
        wait_until((shared / "network").exists, 20)
        self.enter = ["nsenter", f"--net=/proc/{self.daemons['network'].pid}/ns/net"]
        for name in ("sbatch", "squeue", "scancel", "scontrol", "sinfo"):
            (shared / "bin" / name).write_text(
                f'#!/bin/sh\nexec {" ".join(self.enter)} {shutil.which(name)} "$@"\n'
            )
            (shared / "bin" / name).chmod(0o755)
        subprocess.run(["mungekey", "--create", "--keyfile", shared / "munge/key"], check=True)
        files = [
            f"--{name}={shared}/munge/{name.partition('-')[0]}"
            for name in ("key-file", "socket", "seed-file", "pid-file")
        ]
        self.spawn(
            "munge", *self.enter, *OWN_PROCESSES, "munged", "--foreground", "--force", *files
        )
        wait_until((shared / "munge/socket").exists, 20)
        self.spawn("controller", *self.enter, *OWN_PROCESSES, "slurmctld", "-D")
        self.start_node("n1")
        self.start_node("n2")

    def spawn(self, name, *command):
        with open(self.shared / f"{name}.log", "a") as log:
            self.daemons[name] = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)

    def start_node(self, name):
        # The shell stays, to reap what jobs leave.
        node = 'mount -t tmpfs tmp /tmp && slurmd -D -N "$0"; exit'
        self.spawn(name, *self.enter, *OWN_PROCESSES, "bash", "-c", node, name)
        wait_until(
            lambda: (
                self.ask("sinfo", "-h", "-p", "build", "-n", name, "-o", "%t")
                in (["idle"], ["alloc"])
            ),
            90,
        )

    def kill(self, name):
        daemon = self.daemons.pop(name)
        daemon.kill()
        daemon.wait()

    def ask(self, *command):
        return subprocess.run(
            command, env=self.env, capture_output=True, text=True
        ).stdout.splitlines()

    def jobs(self, columns, states="all"):
        return [
            line.split("|") for line in self.ask("squeue", "-h", "-r", "-t", states, "-o", columns)
        ]

    def stop(self):
        for name in reversed(list(self.daemons)):
            self.kill(name)
        wait_until(
            lambda: shutil.rmtree(self.shared, ignore_errors=True) or not self.shared.exists(), 20
        )

"""`dcuforge build --slurm`, as a cluster's keeper runs it; see ./run."""

import functools
import hashlib
import http.server
import json
import shutil
import signal
import subprocess
import threading
import unittest
from pathlib import Path

from cluster import HERE, Cluster, wait_until

CHECKOUT = HERE.parent.parent
ENGINES = (CHECKOUT / "target/engines").resolve()
KERNEL = "#include <cuda_runtime.h>\n__global__ void twice(float* x) { x[threadIdx.x] *= 2; }\n"
ACTIVE = "pending,running,completing"
MATRIX = """format = 1
exclude = [
    { recipe = "plain", toolchain = "lab" }, { recipe = "repaired", toolchain = "lab" },
    { recipe = "broken", toolchain = "lab" }, { recipe = "broken", card = "gfx908" },
    { recipe = "broken", card = "gfx90a" },
]
matrix.recipes = ["plain.toml", "repaired.toml", "broken.toml", "base.toml"]
matrix.toolchains = ["open", "lab"]
matrix.cards = ["Z100L", "gfx908", "gfx90a"]
toolchain.lab.modules = ["compiler/lab"]
[slurm]
account = "physics"
time = "20m"
card.Z100L = { partition = "cards", gres = "dcu:1" }
"""


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Wheelhouse(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.cluster = Cluster()
        cls.addClassCleanup(cls.cluster.stop)
        cls.cluster.start()

    def setUp(self):
        self.folder = self.cluster.shared / f"{self._testMethodName[5:20]} 100%a"
        self.env = dict(self.cluster.env, TMPDIR="/tmp", LC_ALL="C.UTF-8", MODULESHOME=str(ENGINES))
        self.env["DCUFORGE_APPTAINER"] = str(ENGINES / "bin/apptainer")
        for name in (
            "DCUFORGE_CACHE_DIR",
            "DCUFORGE_CONFIG_DIR",
            "DCUFORGE_HOST_ROOT",
            "MODULEPATH",
        ):
            self.env[name] = str(self.cluster.shared / self._testMethodName[5:20] / name.lower())
        self.write(
            Path(self.env["MODULEPATH"], "compiler/lab/1"), "#%Module\nsetenv LAB_MODULE loaded\n"
        )
        self.earlier_jobs = self.cluster.jobs("%i")

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def extension(self, name, kernel, source, rest=""):
        self.write(
            f"{name}/setup.py",
            (CHECKOUT / "tests/support/setup.py").read_text().replace("tiny", name),
        )
        self.write(f"{name}/{name}/__init__.py", "")
        self.write(f"{name}/kernel.cu", kernel)
        self.write(f"{name}.toml", f"format = 1\nname = '{name}'\nsource = {{ {source} }}\n{rest}")

    def program(self, name, steps, rest=""):
        self.write("empty/README", "")
        self.write(
            f"{name}.toml",
            f"format = 1\nname = '{name}'\nartifact = 'archive'\n"
            f"gpu-code = false\nsource.path = 'empty'\n{rest}\n"
            f"build.steps = ['''{steps}\necho ${{LAB_MODULE-}} > $PREFIX/{name}''']",
        )

    def start(self, *args, **env):
        with open(self.folder / "said", "w") as said:
            command = [CHECKOUT / "target/debug/dcuforge", "build", *args, "--json"]
            process = subprocess.Popen(
                command, cwd=self.folder, env=self.env | env, stdout=subprocess.PIPE, stderr=said
            )
        self.addCleanup(lambda: process.kill() or process.stdout.close() or process.wait())
        return process

    def said(self):
        return (self.folder / "said").read_text()

    def finish(self, process, code):
        answer = process.communicate(timeout=1200)[0]
        self.assertEqual(process.returncode, code, self.said())
        builds = json.loads(answer)["builds"] if answer else []
        return {" ".join([it["recipe"], it["toolchain"], *it["targets"]]): it for it in builds}

    def new_jobs(self, columns):
        return [
            job[1:]
            for job in self.cluster.jobs(f"%i|{columns}")
            if job[:1] not in self.earlier_jobs
        ]

    def compiling_on(self, node):
        jobs = [
            it
            for it in self.cluster.jobs("%N|%j|%K", "running")
            if it[0] == node and "base" not in it[1]
        ]
        logs = [self.folder / f"dist/.dcuforge/slurm/{name}/{index}.log" for _, name, index in jobs]
        return any(
            log.exists() and "attempt 1" in log.read_text() and "checking" not in log.read_text()
            for log in logs
        )

    def test_a_matrix_survives_a_dead_node_and_a_lost_login(self):
        # The nodes cannot reach this server.
        server = http.server.HTTPServer(
            ("127.0.0.1", 0), functools.partial(Quiet, directory=self.folder)
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.program("base", "")
        self.extension(
            "plain",
            KERNEL,
            "path = 'plain'",
            "needs = ['base.toml']\ntest.card = ['test -f $PREFIX/base']",
        )
        address = f"url = 'http://127.0.0.1:{server.server_port}/repaired.tar'"
        self.extension("repaired", KERNEL + "float most = FLT_MAX;\n", address)
        shutil.make_archive(self.folder / "repaired", "tar", self.folder, "repaired")
        self.extension(
            "broken",
            KERNEL + '__global__ void f(long x) { asm("bar.sync %0;" :: "l"(x)); }',
            "path = 'broken'",
        )
        self.write("wheelhouse.toml", MATRIX)

        first_login = self.start("wheelhouse.toml", "--slurm")
        wait_until(
            lambda: self.assertIsNone(first_login.poll(), self.said()) or self.compiling_on("n2"),
            1500,
        )
        self.cluster.kill("n2")
        self.addCleanup(self.cluster.start_node, "n2")
        first_login.send_signal(signal.SIGHUP)
        first_login.wait()
        builds = self.finish(self.start("wheelhouse.toml", "--slurm"), 1)
        self.assertIn("picked up the jobs", self.said())
        self.assertNotIn("submitting", self.said())
        self.assertEqual(len(builds), 9)
        self.assertTrue(any(it["job"]["restarts"] for it in builds.values()), builds)
        self.assertEqual(
            [name for name, it in builds.items() if it["error"]], ["broken open gfx906"]
        )
        self.assertEqual(
            builds["broken open gfx906"]["attempts"][0]["findings"][0]["kind"], "inline-ptx"
        )
        self.assertIn("inline-ptx", (self.folder / "dist/report.html").read_text())
        asked = {tuple(job) for job in self.new_jobs("%P|%b|%a|%l")}
        self.assertEqual(
            asked,
            {("build", "N/A", "physics", "20:00"), ("cards", "gres:dcu:1", "physics", "20:00")},
        )
        self.assertEqual(
            subprocess.check_output(
                f"tar -xOf '{builds['base lab']['artifacts'][0]['path']}' "
                "--wildcards '*/base' --exclude=share",
                shell=True,
            ),
            b"loaded\n",
        )

        alone = self.start(
            "wheelhouse.toml", "--engine=apptainer", "--out=alone", DCUFORGE_CACHE_DIR="other cache"
        )
        for name, here in self.finish(alone, 1).items():
            arrived = [
                hashlib.sha256(Path(it["path"]).read_bytes()).hexdigest()
                for it in builds[name]["artifacts"]
            ]
            self.assertEqual(arrived, [it["sha256"] for it in here["artifacts"]], name)
        self.assertEqual(len(list(self.folder.glob("dist/open/*.whl"))), 6)
        self.assertEqual(len(list(self.folder.glob("dist/simple/*/*/index.html"))), 6)

        self.write("broken/kernel.cu", KERNEL)
        again = self.finish(self.start("wheelhouse.toml", "--slurm"), 0)
        self.assertEqual(
            [name for name, it in again.items() if it["status"] != "cached"], ["broken open gfx906"]
        )

    def test_ctrl_c_cancels_the_jobs(self):
        for name in "abc":
            self.program(name, "sleep 600")
        process = self.start("a.toml", "b.toml", "c.toml", "--slurm", "--module=compiler/lab")
        wait_until(lambda: "2 running, 1 waiting" in self.said(), 60)
        process.send_signal(signal.SIGINT)
        self.finish(process, 130)
        wait_until(lambda: not self.cluster.jobs("%i", ACTIVE), 60)
        self.assertEqual(self.new_jobs("%T"), [["CANCELLED"]] * 3)

    def test_jobs_out_of_time_or_memory_say_so(self):
        self.program("slow", "sleep 600")
        self.program(
            "greedy", "python -c 'import time; held = b\"x\" * (600 << 20); time.sleep(600)'"
        )
        self.program("later", "", "needs = ['greedy.toml']")
        flags = ["--slurm", "--module=compiler/lab", "--time=1", "--memory=300M"]
        builds = self.finish(self.start("slow.toml", "later.toml", *flags), 1)
        self.assertIn("ran out of time", builds["slow host"]["error"]["message"])
        self.assertIn("ran out of memory", builds["greedy host"]["error"]["message"])
        self.assertIn("needs greedy, which failed", builds["later host"]["error"]["message"])

    def test_a_preempted_job_runs_again_even_where_slurm_does_not_requeue_it(self):
        for flags, restarts in [([], 1), (["--sbatch-arg=--no-requeue"], 0)]:
            mark = self.cluster.shared / f"ran-{restarts}"
            self.program("patient", f"[ -e {mark} ] || {{ touch {mark}; sleep 600; }}")
            process = self.start("patient.toml", "--slurm", "--module=compiler/lab", *flags)
            wait_until(mark.exists, 60)
            self.cluster.ask(
                "sbatch", "-p", "urgent", "-N", "2", "-o", "/dev/null", "--wrap", "true"
            )
            self.assertEqual(self.finish(process, 0)["patient host"]["job"]["restarts"], restarts)

    def test_what_fails_its_card_test_is_not_published(self):
        # Stand-ins for a card's device nodes.
        Path(self.env["DCUFORGE_HOST_ROOT"], "dev/dri").mkdir(parents=True)
        for node in ("kfd", "dri/renderD128"):
            subprocess.run(
                ["mknod", f"{self.env['DCUFORGE_HOST_ROOT']}/dev/{node}", "c", "1", "3"], check=True
            )
        self.program("right", "", "test.card = ['echo the sums agree']")
        self.program("wrong", "", "test.card = ['echo the sums differ; false']")
        args = ["right.toml", "wrong.toml", "--slurm", "--module=compiler/lab"]
        self.finish(self.start(*args, "--partition=absent"), 3)
        self.assertIn("nvalid partition", self.said())
        builds = self.finish(self.start(*args, "--gres=dcu:1", "--gres-for-all"), 1)
        self.assertEqual(self.new_jobs("%b"), [["gres:dcu:1"]] * 4)
        self.assertEqual(
            builds["right host"]["checks"][-1],
            {"name": "card", "result": "pass", "detail": "the sums agree"},
        )
        self.assertIn("the sums differ", builds["wrong host"]["error"]["message"])
        self.assertEqual(
            [it.name.partition("-")[0] for it in self.folder.glob("dist/**/*.tar.gz")], ["right"]
        )


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        unittest.main()
    finally:
        Wheelhouse.doClassCleanups()

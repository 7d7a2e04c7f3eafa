"""The CUDA layer's translator. g++ preprocesses in hipcc's place, and nothing is compiled."""

import os
import random
import re
import subprocess
from pathlib import Path

import cuda_port
from cuda_port.ptx import body, syntax, table
from support import CHECKOUT, SCRATCH, InTree, write

PROBES = CHECKOUT / "tests/cuda"


def port(source, name="a.cu", is_hip=True, lanes=None, flags=(), env=None, **headers):
    """The answer, with the source's new text as `text`."""
    write(name, source)
    for header, text in headers.items():
        write(header.replace("_", "."), text)
    copies = SCRATCH / "copies"

    def preprocess(texts, foreign):
        for path, text in texts.items():
            write(copies / os.path.basename(path)).write_bytes(text.encode("latin-1"))
        for header in foreign:
            write(SCRATCH / "empty" / header)
        options = ["-E", "-w", "-D__HIP_DEVICE_COMPILE__", f"-I{SCRATCH}/empty", "-xc++"]
        command = ["g++", *options, str(copies / name)]
        return subprocess.run(command, capture_output=True, encoding="latin-1").stdout

    files, pending = [], [name]
    for file in pending:
        named = re.findall(r'#include "(.*)"', Path(file).read_text(encoding="latin-1"))
        includes = {it: [os.path.realpath(it)] for it in named if os.path.exists(it)}
        pending += [it for it in includes if it not in pending]
        path, names = os.path.realpath(file), {"name": file, "original_name": file}
        files.append({"path": path, "original": path, "includes": includes, **names})
    request = {
        "files": files,
        "is_hip": is_hip,
        "flags": list(flags),
        "env": env or {},
        "lanes": lanes,
    }
    answer = cuda_port.port(
        {**request, "has_noundef": True, "project": ".", "root": "/nowhere"}, preprocess
    )
    return answer and {**answer, "text": answer["texts"].get(os.path.realpath(name), source)}


def in_kernel(lines, before="", **options):
    return port(
        f"{before}\n__global__ void kernel(int* p, volatile int* v, int n) {{\n{lines}\n}}\n",
        **options,
    )["text"]


class Dialect(InTree):
    def test_only_a_port_of_the_lanes_keeps_64(self):
        for text, width in [
            ("", 32),
            ("#ifdef USE_ROCM\n#include <hip/hip_fp16.h>\n#endif", 32),
            ("// USE_ROCM: warpSize\n#ifdef __CUDACC__\n#define WARP_SIZE 32\n#endif", 32),
            ("#ifdef USE_SHIPS\n#define WARP_SIZE 32\n#endif", 32),
            ("int v = __shfl_down_sync(FULL, v, 32), w = __shfl_xor(v, 1, 32);", 32),
            ("#ifdef USE_ROCM\n#define SHFL(v) __shfl(v, 0)\n#endif", 64),
            (
                (
                    "#if defined(__HIP_PLATFORM_AMD__)\nconst int kWidth = 64;\n#else\n"
                    "const int kWidth = 32;\n#endif"
                ),
                64,
            ),
            ('#include "compat.h"', 64),
            ("#define WARP_SIZE 64", 64),
            ("for (int d = 32; d > 0; d /= 2) v += __shfl_down(v, d);", 64),
        ]:
            answer = port(
                f"{text}\nint n = warpSize;\n",
                compat_h="#ifndef __HIPCC__\n#define WARP_SIZE 32\n#endif",
            )
            self.assertEqual(answer["account"]["lanes"]["width"], width, text)
            self.assertEqual("dcuforge_warpSize" in answer["text"], width == 32, text)

    def test_flags_settle_the_width(self):
        self.assertEqual(
            port("int n = warpSize;", flags=["-DWARP_SIZE=64"])["account"]["lanes"]["width"], 64
        )
        self.assertNotIn("dcuforge", port("int n = warpSize;", lanes=64)["text"])
        self.assertIn(
            "dcuforge_warpSize",
            port("#define WARP_SIZE 64\nint n = warpSize;", "a.hip", lanes=32)["text"],
        )

    def test_source_for_hip_is_left_alone(self):
        self.assertIsNone(port("int n = warpSize;", "a.hip"))
        common = "#ifndef COMMON\n#define COMMON\n#include <hip/hip_runtime.h>\n#endif"
        self.assertIsNone(port('#include "common.h"\nint n = warpSize;', common_h=common))
        self.assertIsNone(port("int warpSize = 1;", "a.cpp", is_hip=False))

    def test_host_code_follows_the_projects_kernels(self):
        host, ported = (
            "int n = at::cuda::warp_size();",
            "#ifdef USE_ROCM\n#define WARP_SIZE 64\n#endif",
        )
        self.assertIsNone(port(host, "a.cpp", is_hip=False, ported_cu=ported))
        self.assertIn(
            "int n = 32;", port(host, "a.cpp", is_hip=False, other_cu="int n = warpSize;")["text"]
        )


class Names(InTree):
    def test_what_only_looks_like_cudas_stays(self):
        text = (
            "struct Shape { int warpSize; int f() { return warpSize; } };\n"
            "int n = shape.warpSize; // warpSize\n"
        )
        text += (
            'auto s = "__shfl_sync"; int m = 1\'000; '
            "template <class T> T WARP_SHFL(T v) { return v; }\n"
        )
        self.assertEqual(port("#include <ATen/ATen.h>\n" + text)["texts"], {})

    def test_a_projects_own_header_wins(self):
        self.assertEqual(port('#include "mma.h"\n', mma_h="int n;")["texts"], {})

    def test_bytes_of_any_encoding_and_the_lines_numbers_stay(self):
        write("a.cu")
        with open("b.h", "wb") as file:
            file.write(
                b"\xef\xbb\xbf// \xc4\xe3\r\nint n = at::\r\n  cuda::warp_size();\r\nint third;"
            )
        text = port('#include "b.h"')["texts"][os.path.realpath("b.h")]
        self.assertEqual(text, '#line 1 "b.h"\n// \xc4\xe3\nint n = 32\\\n;\nint third;')


class Guards(InTree):
    def generation(self, lines, before=""):
        return int(re.search(r"#define DCUFORGE___CUDA_ARCH__ (\d+)", in_kernel(lines, before))[1])

    def test_the_generation_shows_the_kernel_and_avoids_what_has_no_translation(self):
        wgmma = 'asm("wgmma.fence.sync.aligned;");'
        for lines, expected in [
            ("#if __CUDA_ARCH__ >= 700\n*p = 1;\n#endif", 900),
            ("*p = 1;\n#if __CUDA_ARCH__ < 700\n__syncthreads();\n#endif", 900),
            ("int i = threadIdx.x;\n#if __CUDA_ARCH__ >= 1000\np[i] = 1;\n#endif", 1000),
            ("#if __CUDA_ARCH__ == 750\n*p = 1;\n#else\nassert(false);\n#endif", 750),
            ("#if __CUDA_ARCH__ != 860\nreturn;\n#endif\n*p = 1;", 860),
            (f"#if __CUDA_ARCH__ >= 900\n{wgmma}\n#else\n*p = 1;\n#endif", 800),
            (f"#if __CUDA_ARCH__ >= 900\n{wgmma}\n#else\n__trap();\n#endif", 900),
            (f"*p = 0;\n#if __CUDA_ARCH__ >= 900\n{wgmma}\n#endif", 900),
        ]:
            self.assertEqual(self.generation(lines), expected, lines)

    def test_a_macro_may_stand_between(self):
        before = "#define NEWEST 1200\n#if __CUDA_ARCH__ >= NEWEST // 1200\n#define FAST\n#endif"
        self.assertEqual(self.generation("#ifdef FAST\n*p = 1;\n#endif", before), 1200)

    def test_an_empty_twin_of_a_kernel_is_never_taken(self):
        text = "#if __CUDA_ARCH__ < 800\n__global__ void k() {}\n#else\n"
        text += '__global__ void k() { asm("bar.arrive 1, 64;"); }\n#endif\n'
        self.assertIn("named or split barrier", port(text)["text"])

    def test_a_file_that_knows_hip_keeps_its_branches_unless_a_kernel_would_vanish(self):
        knows = "#ifdef USE_ROCM\nint n;\n#endif"
        self.assertNotIn(
            "DCUFORGE",
            in_kernel("#if __CUDA_ARCH__ >= 700\n*p = 1;\n#else\n*p = 2;\n#endif", knows),
        )
        self.assertEqual(self.generation("#if __CUDA_ARCH__ >= 700\n*p = 1;\n#endif", knows), 900)

    def test_the_toolkits_version_is_given_only_where_gpu_code_needs_it(self):
        self.assertIn(
            "CUDART_VERSION 12000", in_kernel("#if CUDART_VERSION >= 11000\n*p = 1;\n#endif")
        )
        self.assertEqual(
            port("void host() {\n#if CUDART_VERSION >= 11000\nnewer();\n#endif\n}")["texts"], {}
        )


class Threads(InTree):
    def verdict(self, lines, before="", **options):
        text = in_kernel(lines, before, **options)
        marks = {
            "DCUFORGE_STOP": "stop",
            "same_in_": "check",
            "in_any_lane": "together",
            "converge": "converge",
        }
        return next((verdict for mark, verdict in marks.items() if mark in text), "as it is")

    def test_loops(self):
        load = 'asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(r) : "l"(p));'
        acquire = f"__device__ int get(int* p) {{ int r; {load} return r; }}"
        for lines, expected in [
            ("while (atomicCAS(p, 0, 1));", "stop"),
            ("do {} while (atomicExch(p + n, 1) == 1);", "stop"),
            ("while (atomicAdd(p, 0) != n) __nanosleep(1);", "stop"),
            ("for (;;) { int seen = v[n]; if (seen) break; }", "stop"),
            ("while (*(volatile int*)p == 0) {}", "stop"),
            ("while (get(p) < n);", "stop"),
            ("while (*p == 0) __threadfence_block();", "stop"),
            ("for (int i = 0; i < n; ++i) __nanosleep(9);", "as it is"),
            (
                (
                    'int s; do asm volatile("ld.volatile.b32 %0, '
                    '[%1];" : "=r"(s) : "l"(p)); while (s != n);'
                ),
                "stop",
            ),
            ("cuda::atomic_ref<int> a(*p); while (a.load() == 0);", "stop"),
            (
                (
                    "cuda::atomic_ref<int> a(*p); int e = 0; "
                    "while (!a.compare_exchange_weak(e, 1)) e = 0;"
                ),
                "stop",
            ),
            ("int ns = 8; while (!*v) { __nanosleep(ns); if (ns < 256) ns *= 2; }", "stop"),
            ("if (threadIdx.x < 8) { while (!*v); *v = 2; }\n__syncthreads();", "stop"),
            ("if (threadIdx.x == 0) while (!*v); else *v = 1;\n__syncthreads();", "stop"),
            ("while (true) if (!atomicCAS(p, 0, 1)) { atomicExch(p, 0); break; }", "stop"),
            (
                "if (threadIdx.x == 0) { while (get(p) != n); p[1] = 1; }\n__syncthreads();",
                "converge",
            ),
            (
                "if (threadIdx.x < n) { v[threadIdx.x] = 1; while (!v[n]); }\n__syncthreads();",
                "converge",
            ),
            (
                (
                    "bool on = true; do { if (!atomicCAS(p, 0, 1)) { atomicExch(p, 0); "
                    "on = false; } } while (on);"
                ),
                "together",
            ),
            (
                "int old = *p, e; do { e = old; old = atomicCAS(p, e, e + 1); } while (e != old);",
                "as it is",
            ),
            ("int old; do { old = *v; } while (atomicCAS(p, old, old * 2) != old);", "as it is"),
            ("while (atomicCAS(p + n, -1, 5) != -1) n = (n + 1) % 64;", "as it is"),
            ("for (int i; (i = atomicAdd(p, 1)) < n;) v[i] = 0;", "as it is"),
            ("for (int i = 0; i < n; ++i) if (*v) break;", "as it is"),
            ("while (v[n] != n) n = v[n];", "as it is"),
            ("while (*v) { __syncthreads(); }", "as it is"),
            ("for (int s = 16; s; s >>= 1) v[n] += v[n + s];", "as it is"),
        ]:
            self.assertEqual(self.verdict(lines, acquire), expected, lines)

    def test_branches(self):
        before = (
            "#define S __shfl_sync(FULL, n, 0)\n#define FULL 0xffffffffu\n"
            "__device__ int sum(int n) { return S; }"
        )
        for lines, expected in [
            ("if (threadIdx.x & 1) S; else S;", "stop"),
            ("int lane = threadIdx.x % 32;\n*p = lane < 16 ? sum(1) : sum(2);", "stop"),
            ("if (p[threadIdx.x] > 0) { __syncwarp(); return; }\n__syncwarp();", "stop"),
            ("if (threadIdx.x < 5) S;\nif (threadIdx.x >= 5) S;", "stop"),
            (
                (
                    "auto t = cg::tiled_partition<32>(b); "
                    "if (t.thread_rank() == 0) t.sync(); else t.sync();"
                ),
                "stop",
            ),
            ("if (threadIdx.x < 32) __syncthreads(); else __syncthreads();", "stop"),
            ("switch (threadIdx.x % 3) { case 0: break; case 1: S; break; default: S; }", "stop"),
            ("auto f = [&] { return S; };\nif (threadIdx.x & 1) f(); else f();", "stop"),
            ("switch (threadIdx.y) { case 0: S; break; case 1: S; }", "check"),
            ("if (threadIdx.x < n) S; else S;", "check"),
            ("if (threadIdx.y) S; else S;", "check"),
            (
                (
                    "unsigned m = p[threadIdx.x]; if (threadIdx.x & 1) __syncwarp(m); "
                    "else __syncwarp(m);"
                ),
                "check",
            ),
            ("if (threadIdx.x < 64) __syncthreads(); else __syncthreads();", "check"),
            ("if (threadIdx.x / 32 == 1) S; else S;", "as it is"),
            (
                "if (n || blockIdx.x) { S; __syncthreads(); } else { S; __syncthreads(); }",
                "as it is",
            ),
            ("if (threadIdx.x < 16) __syncwarp(0xffff); else __syncwarp(0xffff0000);", "as it is"),
            (
                "if (threadIdx.x & 1) __syncwarp(__activemask()); else __syncwarp(__activemask());",
                "as it is",
            ),
            ("if (threadIdx.x < 16) S;\nif (threadIdx.x < 8) S;", "as it is"),
        ]:
            self.assertEqual(self.verdict(lines, before), expected, lines)

    def test_the_user_may_vouch_for_them(self):
        self.assertEqual(self.verdict("while (!*v);", env={"DCUFORGE_TRUST_SYNC": "1"}), "as it is")


class Ptx(InTree):
    def test_each_known_instruction_has_a_recorded_answer(self):
        texts = [path.read_text() for path in [PROBES / "probes.txt", *PROBES.glob("probes/*.cu")]]
        opcodes = {
            opcode for text in texts for opcode in re.findall(r"\b[a-z]\w*(?:\.[\w:]+)+", text)
        }
        instructions = [syntax.Instruction(None, opcode, []) for opcode in opcodes]
        rows = [table.row_for(instruction) for instruction in instructions]
        self.assertEqual([row for row in table.ROWS if row not in rows], [])
        # None of these gives a value.
        untried = {"", "trap", "brkpt", "prefetchu", "griddepcontrol"}
        self.assertEqual(
            set(body.HANDLERS) - {instruction.root for instruction in instructions}, untried
        )

    def test_other_assembly_stays(self):
        for statement in [
            'asm volatile("" ::: "memory");',
            'asm("v_nop");',
            'asm("rdtsc" : "=a"(n), "=d"(n));',
        ]:
            self.assertIn(statement, in_kernel(statement))

    def test_damaged_source_never_crashes_the_translator(self):
        generator = random.Random(906)
        sources = [
            path.read_text()
            for path in sorted(PROBES.glob("programs/ptx*.cu")) + sorted(PROBES.glob("stops/*"))
        ]
        translated = 0
        for _ in range(150):
            pieces = re.findall(r"\w+|\W", generator.choice(sources))
            for _ in range(generator.randrange(1, 6)):
                at = generator.randrange(len(pieces))
                pieces[at : at + generator.randrange(3)] = generator.choices(
                    pieces, k=generator.randrange(2)
                )
            source = "".join(pieces)
            text = port(source)["text"]
            if text != source:
                translated += 1
                _, mark, after = text.partition('#line 1 "a.cu"\n')
                self.assertTrue(mark, text)
                self.assertEqual(after.count("\n"), source.count("\n"))
        self.assertGreater(translated, 100)

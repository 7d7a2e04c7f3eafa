"""What the compiler is given under a plan."""

import os

from support import ENV, GFX906, NO_CHANGE, TOOLCHAIN, WORK, InTree, fixes, output_of, plan, write


def fixed(args, is_hip=False, **keys):
    return " ".join(fixes.fixed_args(args.split(), is_hip, plan(**keys)))


def change(**keys):
    return {**NO_CHANGE, **keys}


class Flags(InTree):
    def test_an_empty_plan_changes_nothing(self):
        self.assertEqual(fixed("-c a.cpp -I x -oa.o"), "-c a.cpp -I x -oa.o")

    def test_patterns_match_whole_arguments(self):
        one = change(
            drop=["-O"],
            replace={r"-std=c\+\+(11|14)": r"-std=gnu++\1"},
            **{"drop-with-value": ["-gencode"]},
        )
        args = "-O -O2 -gencode arch=70 -std=c++14 -std=c++140 -c a.cpp -gencode"
        self.assertEqual(fixed(args, flags=[one]), "-O2 -std=gnu++14 -std=c++140 -c a.cpp")

    def test_one_fix_does_not_drop_what_another_adds(self):
        flags = [change(add=["-std=c++17"]), change(drop=["-std=.*"])]
        for order in (flags, flags[::-1]):
            self.assertEqual(fixed("-std=c++11 -c a.cpp", flags=order), "-c a.cpp -std=c++17")

    def test_a_change_reaches_only_its_compiler(self):
        flags = [change(compiler=name, add=[f"-D{name}"]) for name in ("all", "hip", "host")]
        self.assertEqual(fixed("-c a.cpp", flags=flags), "-c a.cpp -Dall -Dhost")
        self.assertEqual(fixed("-c a.cpp", True, flags=flags), "-c a.cpp -Dall -Dhip")

    def test_link_flags_go_to_links_and_compile_flags_to_compiles(self):
        flags = [change(add=["-DX"]), change(link=True, add=["-lm"])]
        self.assertEqual(fixed("-c a.cpp", flags=flags), "-c a.cpp -DX")
        self.assertEqual(fixed("a.o -o a", flags=flags), "a.o -o a -lm")
        self.assertEqual(fixed("a.cpp -o a", flags=flags), "a.cpp -o a -DX -lm")

    def test_gcc_still_compiles_c_under_fixes_for_cxx(self):
        write("a.c", "c")
        write("a.cpp", "cxx")
        write("shim.h", "shim")
        keys = {"flags": [change(add=["-std=c++17"])], "leading_flags": ["-includeshim.h"]}
        for source, expected in (("a.c", ["c"]), ("a.cpp", ["shim", "cxx"])):
            self.assertEqual(
                output_of("gcc", *fixed(f"-Werror -E -P {source}", **keys).split()).split(),
                expected,
            )

    def test_targets_are_added_only_where_hipcc_would_ask_the_card(self):
        for args in ("-c a.hip", "a.o -o a"):
            self.assertEqual(
                fixed(args, True, targets=[GFX906]), args + " --offload-arch=gfx906:xnack-"
            )
        for args in ("-c a.c", "-c a.hip --offload-arch=gfx90a", "-c a.hip --amdgpu-target=gfx90a"):
            self.assertEqual(fixed(args, True, targets=[GFX906]), args)
        self.assertEqual(fixed("-c a.cpp", targets=[GFX906]), "-c a.cpp")


class UnitId(InTree):
    def cuid(self, args):
        return fixed(args, True, takes_cuid=True).rpartition(" -cuid=")[2]

    def test_it_stays_as_released_wheels_have_it(self):
        """It is in their bytes, so `rebuild` depends on it."""
        for args, names in (("-o a.o", "a.hip\0a.o"), ("", "a.hip\0."), ("-oa.o", "a.hip\0.")):
            self.assertEqual(
                self.cuid(f"-c a.hip {args}"), output_of("sha256sum", stdin=names)[:16], args
            )

    def test_it_depends_on_the_files_and_not_on_flags_or_spelling(self):
        first = self.cuid("-c a.hip -o a.o")
        self.assertEqual(self.cuid(f"-O3 -c {os.getcwd()}/a.hip -o ./a.o"), first)
        self.assertNotEqual(self.cuid("-c a.hip -o b.o"), first)
        self.assertNotEqual(self.cuid("-c b.hip -o a.o"), first)

    def test_none_is_added_to_the_projects_own_or_for_several_sources(self):
        for args in ("-c a.hip -cuid=own", "-c a.hip b.hip"):
            self.assertEqual(fixed(args, True, takes_cuid=True), args)


class Environment(InTree):
    def found(self, args, env, **keys):
        """Which folder's <it.h> g++ takes."""
        for name in ("facade", "own", "overlay", "listed", "system"):
            write(TOOLCHAIN / name / "it.h", name)
        write("a.cpp", "#include <it.h>")
        args = fixed(f"-E -P a.cpp {args}", **keys).split()
        return output_of("g++", *args, env=fixes.fixed_env({**ENV, **env}, plan(**keys))).strip()

    def test_a_hidden_folder_is_not_searched_however_it_is_named(self):
        facade, last = f"{TOOLCHAIN}/facade", f" -idirafter {TOOLCHAIN}/system"
        os.symlink(facade, "link")
        ways = [
            (args, {})
            for args in (f"-I{facade}", f"-I {facade}/", "-isystem link", "-idirafterlink")
        ]
        ways += [("", {name: facade}) for name in ("CPATH", "CPLUS_INCLUDE_PATH")]
        for args, env in ways:
            with self.subTest(args=args, env=env):
                self.assertEqual(self.found(args + last, env), "facade")
                self.assertEqual(self.found(args + last, env, hidden_includes=[facade]), "system")

    def test_an_overlay_comes_after_the_projects_folders_and_before_the_toolchains(self):
        overlays, env = [f"{TOOLCHAIN}/overlay"], {"CPATH": f"{TOOLCHAIN}/listed"}
        self.assertEqual(self.found(f"-I{TOOLCHAIN}/own", env, overlays=overlays), "own")
        self.assertEqual(
            self.found(f"-isystem {TOOLCHAIN}/system", env, overlays=overlays), "overlay"
        )

    def test_the_compiler_gets_the_real_root_and_not_the_shadow(self):
        shadow = str(WORK / "shadow")
        env = {
            "PATH": f"{shadow}/bin:/usr/bin",
            "ROCM_PATH": shadow,
            "HIP_PATH": shadow,
            "OTHER": "kept",
        }
        real = fixes.fixed_env(
            env, plan(root_variables={"ROCM_PATH": "/opt/dtk", "HIP_PATH": None})
        )
        added = {"LANGUAGE": "C", "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
        self.assertEqual(
            real, {"PATH": "/usr/bin", "ROCM_PATH": "/opt/dtk", "OTHER": "kept", **added}
        )
        self.assertEqual(env["ROCM_PATH"], shadow, "the record keeps the call's own environment")

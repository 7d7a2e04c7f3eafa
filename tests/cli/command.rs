//! `dcuforge run -- COMMAND`: a user's own command, and what it compiles.

use crate::support::*;
use rustix::process::{Pid, Signal, kill_process};
use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

const RUN: [&str; 5] = ["run", "--gpu", "Z100L", "--toolchain", "open"];

fn run(bench: &Bench, flags: &[&str], script: &str) -> Run {
    bench.run(&[&RUN, flags, &["--", "bash", "-ec", script]].concat())
}

#[test]
fn an_operator_that_is_compiled_at_run_time_is_repaired_once_and_gives_cudas_numbers() {
    let bench = Bench::with_emulator();
    bench.write("load_inline.py", include_str!("../programs/load_inline.py"));
    let expected = include_str!("../programs/load_inline.txt");
    let flags = ["--emulate", "--route", "hip"];
    let first = run(&bench, &flags, "python load_inline.py").expect(0);
    assert_eq!(first.stdout, expected);
    let notes: Vec<_> = first
        .stderr
        .lines()
        .filter(|line| line.starts_with("note: "))
        .collect();
    assert_eq!(notes, ["note: compiled cuda.cu with drop nvcc's options"]);

    // A killed run leaves torch's lock behind.
    let objects = || bench.shell("find cache/compiled -type f | sort");
    let before = objects();
    let ranks =
        "touch $TORCH_EXTENSIONS_DIR/row_ops/lock; seq 8 | xargs -P 8 -n 1 python load_inline.py";
    let again = run(&bench, &flags, ranks).expect(0);
    assert_eq!(again.stdout.replace('\n', ""), expected.trim().repeat(8));
    assert_eq!(
        (again.stderr.contains("compiled"), objects()),
        (false, before),
        "{}",
        again.stderr
    );
}

#[test]
fn load_translates_a_copy_and_names_the_users_lines() {
    let bench = Bench::with_emulator();
    bench.write(
        "my ops/cuda/size.cuh",
        "\u{feff}#include <cuda_runtime.h>\r\n\
         inline cudaError_t wait() { return cudaDeviceSynchronize(); }\r\n",
    );
    let kernel = |last: &str| {
        let head = "// hipify adds a line before this one.\n\
            #include \"cuda/size.cuh\"\n\
            __global__ void put(int* x) { x[1] = 0; }";
        let call =
            "extern \"C\" int go() { int* x; cudaMalloc(&x, 4); put<<<1, 1>>>(x); return wait()";
        bench.write("my ops/put.cu", format!("{head}\n{call}{last}; }}\n"));
    };
    let script = "from torch.utils.cpp_extension import load; import ctypes, os
load('put', ['my ops/put.cu'], is_python_module=False)
print(ctypes.CDLL(os.environ['TORCH_EXTENSIONS_DIR'] + '/put/put.so').go())";
    bench.write("main.py", script);
    let source = bench.text_path("my ops/put.cu");

    kernel(" + lenght");
    let failed = run(&bench, &["--emulate"], "python main.py")
        .expect(1)
        .stderr;
    assert!(
        failed.contains(&format!("{source}:4:")) && failed.contains("put.cu did not compile"),
        "{failed}"
    );
    kernel(" + 40");
    let faulty = run(&bench, &["--emulate"], "python main.py").expect(1);
    assert_eq!(faulty.stdout, "40\n");
    assert!(
        faulty
            .stderr
            .contains(&format!("at {source}:3, in put(int*)")),
        "{}",
        faulty.stderr
    );
    assert_eq!(
        bench.shell("find 'my ops' -type f | sort"),
        "my ops/cuda/size.cuh\nmy ops/put.cu"
    );
}

#[test]
fn pip_install_mends_a_project_and_a_later_run_imports_it() {
    let bench = Bench::new();
    let needing_one = "float most = FLT_MAX;\n\
        __global__ void low(float* x) { *x = __shfl_down_sync(~0u, *x, 16); }\n";
    bench.extension(&[("kernel.cu", &format!("{KERNEL}{needing_one}"))]);
    bench.shell(
        "sed -i 's/^setup(/import torch; assert torch.cuda.is_available()\\n\
         setup(install_requires=[\"torch\"],/' tiny/setup.py",
    );
    let said = run(&bench, &["--offline"], "pip install ./tiny")
        .expect(0)
        .stderr;
    assert!(
        said.contains("note: compiled kernel.cu with shim std-c-headers\n")
            && !said.contains("lanes"),
        "{said}"
    );
    assert_eq!(
        bench.shell("find tiny -name '*.hip' -o -name '*_hip.*'"),
        ""
    );

    let program = "import glob, torch, tiny; print(torch.__file__, torch.cuda.is_available(), \
        len(glob.glob(tiny.__path__[0] + '/*.so')))";
    let later = run(
        &bench,
        &[],
        &format!("cd /; python -c \"{program}\"; pip install torch==2.2.0 >&2"),
    )
    .expect(1);
    assert_eq!(
        later.stdout,
        "/opt/conda/lib/python3.8/site-packages/torch/__init__.py False 1\n"
    );
    assert!(later.stderr.contains("conflict"), "{}", later.stderr);
    let developed = "pip uninstall -qy tiny; (cd tiny; python setup.py -q develop >&2); cd /; \
        python -c 'import tiny; print(tiny.__file__)'";
    assert_eq!(
        run(&bench, &["--offline"], developed)
            .expect(0)
            .stdout
            .trim(),
        bench.text_path("tiny/tiny/__init__.py")
    );
    bench.run(&["clean", "environments"]).expect(0);
    assert!(bench.files_in("cache/environments").is_empty());
}

#[test]
fn a_command_has_the_folder_its_input_the_card_and_what_with_names() {
    let bench = Bench::new();
    bench.stand_in_devices();
    bench.extension(&[("kernel.cu", KERNEL)]);
    let outside = Bench::bare();
    outside.write("data", "rows\n");
    let mount = format!("{}:/data:ro", outside.text_path(""));
    let script = "cat - /data/data; touch /data/new || echo $0 > made; test -c /dev/kfd; \
        df -k /dev/shm | grep -q ' 102400 '
        python -c 'import tiny, six, urllib.request as it; \
            print(it.AbstractHTTPHandler.do_open.__name__)'; exit 7";
    let flags = [
        "--with",
        "tiny",
        "--python-package",
        "six",
        "--mount",
        &mount,
        "--shm-size",
        "100M",
    ];
    let mut command = bench.command(
        &[
            &RUN[..],
            &flags,
            &["--", "bash", "-ec", script, "$HOME 'x'"],
        ]
        .concat(),
    );
    let ran = Run::from(
        command
            .stdin(std::fs::File::open(outside.path("data")).unwrap())
            .output()
            .unwrap(),
    )
    .expect(7);
    assert_eq!(
        (&*ran.stdout, &*bench.shell("cat made")),
        ("rows\nrows\ndo_open\n", "$HOME 'x'")
    );

    let wheel = bench.build("tiny", &["--no-card-test"]).expect(0).wheel();
    let in_capitals = wheel.with_extension("WHL");
    std::fs::copy(&wheel, &in_capitals).unwrap();
    for wheel in [wheel, in_capitals] {
        bench
            .run(&[
                "run",
                "--with",
                wheel.to_str().unwrap(),
                "--",
                "bash",
                "-c",
                "cd /; python -c 'import tiny'",
            ])
            .expect(0);
    }
    bench
        .run(&[&RUN[..], &["--", "pyhton"]].concat())
        .refused(127, &["pyhton cannot be run"]);
    run(&bench, &["--mount", "tiny:/usr"], "").refused(2, &["/usr would hide"]);
    assert!(
        run(&bench, &["--mount", "missing"], "")
            .expect(2)
            .stderr
            .contains("missing")
    );
}

#[test]
fn signals_reach_the_command_and_no_container_is_left() {
    let bench = Bench::new();
    let saving = "trap 'echo saved; exit 9' USR1 TERM; echo ready; sleep 999 & wait";
    for (signals, script, code, last_words) in [
        (&[Signal::TERM][..], saving, 9, "saved\n"),
        (&[Signal::USR1], saving, 9, "saved\n"),
        (
            &[Signal::INT],
            "exec python -c 'import time; print(flush=True); time.sleep(999)'",
            130,
            "",
        ),
        (
            &[Signal::INT, Signal::INT],
            "trap 'echo no' INT; echo ready; while :; do sleep 0.1 || :; done",
            137,
            "",
        ),
    ] {
        let mut command = bench.command(&[&RUN[..], &["--", "bash", "-c", script]].concat());
        let mut child = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (mut output, mut rest) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        for signal in signals {
            output.read_line(&mut String::new()).unwrap();
            kill_process(Pid::from_child(&child), *signal).unwrap();
        }
        output.read_to_string(&mut rest).unwrap();
        assert_eq!(
            (child.wait().unwrap().code(), &*rest),
            (Some(code), last_words),
            "{script}"
        );
        assert_eq!(containers_of(child.id()), "");
    }
    bench.assert_nothing_left();
}

#[test]
fn on_the_host_and_as_another_user_hipcc_is_repaired_and_the_files_are_that_users() {
    let bench = Bench::new();
    bench.write(
        "work/a.cu",
        format!(
            "{KERNEL}int main() {{ return cudaDeviceSynchronize() == cudaSuccess ? 5 : 6; }}\n"
        ),
    );
    let flags = "run --emulate -- bash -ec 'hipcc a.cu -o a; ./a'";
    let on_host = format!(
        "cd work; dcuforge {} || echo $?; rm a",
        flags.replace("run", "run --engine host")
    );
    assert_eq!(bench.in_image(&[], &on_host).expect(0).stdout, "5\n");

    let as_user = "[ $(id -u) != 0 ] || \
        user=\"setpriv --reuid 54321 --regid 54321 --groups $(stat -c %g /var/run/docker.sock)\"";
    let flags = flags.replace("run", "run --toolchain open");
    let script = format!(
        "cp {BINARY} .; chmod 777 work; cd work; {as_user}
        $user env HOME=$PWD ../dcuforge {flags} || echo $?; \
            $user bash -c 'find . ! -uid $(id -u) -type f'"
    );
    let is_root = rustix::process::getuid().is_root();
    assert_eq!(
        bench.shell(&script),
        if is_root { "5\n./a.cu" } else { "5" }
    );
}

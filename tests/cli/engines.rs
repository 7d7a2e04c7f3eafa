//! Images, the host engine, and devices.

use crate::support::derived::Derived;
use crate::support::*;

#[test]
fn an_image_whose_entrypoint_fails_builds() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL)]);
    let image = Derived::new(&bench, "hostile", "ENTRYPOINT [\"false\"]");
    let run = bench
        .run(&[
            "build", "tiny", "--arch", "gfx906", "--image", &image.0, "--json",
        ])
        .expect(0);
    assert_eq!(run.report()["compile_only"], true);
}

#[test]
fn a_torch_that_is_not_ours_gets_no_device_and_a_note() {
    let bench = Bench::new();
    let image = Derived::new(
        &bench,
        "vendors",
        "RUN rm /opt/dtk/.info/dcuforge-compile-only",
    );
    let program =
        "import ctypes, torch; print(torch.cuda.is_available(), ctypes.CDLL(None).hipSetDevice(0))";
    let run = bench
        .run(&[
            "run",
            "--emulate",
            "--image",
            &image.0,
            "--",
            "python",
            "-c",
            program,
        ])
        .expect(0);
    assert_eq!(
        (&*run.stdout, run.stderr.contains("That is untried")),
        ("False 0\n", true),
        "{}",
        run.stderr
    );
}

#[test]
fn two_first_builds_make_an_image_once_and_it_serves_offline_after_an_upgrade() {
    let name = format!("test-{}", std::process::id());
    let with_toolchain = |last_step: &str| {
        let bench = Bench::new();
        let make = "[make]\n\
            debian = 'trixie'\n\
            base-image = ''\n\
            online = 'first.sh'\n\
            offline = 'last.sh'\n\
            targets = []";
        for (file, text) in [
            ("toolchain.toml", &*format!("format = 1\n{make}")),
            ("first.sh", "sleep 3"),
            ("last.sh", last_step),
        ] {
            bench.write(&format!("config/containers/{name}/{file}"), text);
        }
        bench.archive_recipe("tiny", "");
        bench
    };
    let build = |bench: &Bench, more: &[&str]| {
        let mut command =
            bench.command(&[&["build", "tiny.toml", "--toolchain", &name], more].concat());
        Run::from(
            command
                .env("DCUFORGE_BASE_IMAGE", OPEN_IMAGE)
                .output()
                .unwrap(),
        )
    };
    let benches = [with_toolchain("echo made"), with_toolchain("echo made")];
    let runs = std::thread::scope(|scope| {
        benches
            .each_ref()
            .map(|bench| scope.spawn(|| build(bench, &[])))
            .map(|it| it.join().unwrap())
    });
    let upgraded = build(&with_toolchain("echo made anew"), &["--offline"]);
    benches[0].shell(&format!(
        "docker rmi $(docker images --format '{{{{.Repository}}}}:{{{{.Tag}}}}' dcuforge/{name})"
    ));
    let said = runs.map(|run| run.expect(0).stderr).concat();
    assert_eq!(
        ["making the toolchain", "waiting for another"].map(|it| said.matches(it).count()),
        [1, 1],
        "{said}"
    );
    assert!(upgraded.expect(0).stderr.contains(":latest is used"));
}

#[test]
fn the_host_engine_builds_and_repairs_inside_the_container() {
    let bench = Bench::new();
    bench.extension(&[(
        "kernel.cu",
        include_str!("../../header-shims/rocm-thrust/proof.hip"),
    )]);
    let script = "export TMPDIR=$PWD/tmp; . /opt/dtk/env.sh; . /opt/dtk/cuda/env.sh
        dcuforge build tiny --gpu z100l --engine host --json";
    let run = bench.in_image(&[], script).expect(0);
    assert_eq!(run.fixes(), ["shim rocm-thrust"]);
    assert!(run.wheel().to_str().unwrap().contains("compileonly"));
    assert!(bench.files_in("tmp").is_empty());
}

#[test]
fn with_no_engine_an_installed_toolchain_is_used() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL)]);
    let run = bench
        .in_image(&[], "dcuforge build tiny --gpu Z100L --json")
        .expect(0);
    assert_eq!(run.report()["toolchain"], "host");
}

#[test]
fn the_open_image_is_as_harsh_as_a_vendors_and_keeps_no_setting() {
    let bench = Bench::new();
    bench.write(
        "a.hip",
        "#include <hip/hip_runtime.h>\n#ifdef HONOURED\n#error\n#endif\n",
    );
    let script = "test -L /opt/dtk; test -d /opt/dtk/hip/include/hip; \
        test -z \"$(command -v ninja ccache)\"
        if (set -u; . /opt/dtk/env.sh) 2>/dev/null; then exit 1; fi
        HIPCC_COMPILE_FLAGS_APPEND=-DHONOURED HIP_CLANG_PATH=/nowhere /opt/dtk/bin/hipcc \
            --offload-arch=gfx906 -c a.hip
        cat /etc/apt/sources.list 2>/dev/null || true; ls -A /dcuforge; \
            env | grep -iE 'proxy|pip_|ssl|mirror' || true";
    assert_eq!(bench.in_image(&[], script).expect(0).stdout, "");
    assert!(
        !bench
            .shell(&format!(
                "docker history --no-trunc {OPEN_IMAGE}; docker inspect {OPEN_IMAGE}"
            ))
            .contains("http")
    );
}

#[test]
fn devices_reach_the_card_test_and_not_the_compile() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL)]);
    bench.stand_in_devices();
    bench.recipe(
        r#"[build]
steps = ["test ! -e /dev/kfd", "test ! -e /opt/hyhal", "python setup.py bdist_wheel"]
[test]
card = [
    "python -c 'import tiny'",
    "for node in kfd mkfd dri/renderD128; do test -c /dev/$node; echo > /dev/$node; done",
    "id -G | grep -w 4242 | grep -w 39",
    "test -f /opt/hyhal/marker",
    "if touch /opt/hyhal/written 2>/dev/null; then exit 1; fi",
    "test $(df --output=size /dev/shm | tail -1) -ge 1048576",
    "test ! -e /dev/kmsg # as it would be under --privileged",
]"#,
    );
    assert_eq!(
        bench.build("tiny.toml", &[]).expect(0).check("card")["result"],
        "pass"
    );
}

#[test]
fn a_target_that_hipcc_lacks_is_refused_before_anything_is_fetched() {
    let bench = Bench::new();
    bench
        .run(&[
            "build",
            "torch-scatter",
            "--gpu",
            "K100_AI",
            "--toolchain",
            "open",
        ])
        .refused(2, &["gfx928", "gfx906"]);
    assert!(bench.files_in("cache/store").is_empty());
}

#[test]
fn a_full_disk_leaves_no_partial_wheel() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL)]);
    bench.shell("head -c 300000 /dev/urandom | base64 | sed 's/^/#/' > tiny/tiny/large.py");
    let script = "dcuforge build tiny --gpu Z100L --engine host --out /small || code=$?; \
        ls -A /small; exit $code";
    let run = bench
        .in_image(&["--tmpfs", "/small:size=64k,mode=1777"], script)
        .refused(3, &["the disk is full"]);
    assert_eq!(
        run.stdout.lines().count(),
        1,
        "only the heading: {}",
        run.stdout
    );

    bench.recipe("[build]\nsteps = [\"head -c 100M /dev/zero > /dev/shm/large\"]");
    assert_eq!(
        bench.build("tiny.toml", &[]).expect(3).kinds(),
        ["disk-full"]
    );
}

#[test]
fn a_socket_without_permission_is_told_from_a_missing_one() {
    let mut bench = Bench::new();
    let _socket = std::os::unix::net::UnixListener::bind(bench.path("engine.sock")).unwrap();
    bench.shell("chmod 600 engine.sock");
    let script = "DOCKER_HOST=unix://$PWD/engine.sock dcuforge build torch-scatter --gpu Z100L \
        --toolchain open";
    bench
        .in_image(&["--user", "54321"], script)
        .refused(3, &["no permission", "usermod"]);

    bench.set(
        "DOCKER_HOST",
        &format!("unix://{}", bench.text_path("absent.sock")),
    );
    bench
        .build("torch-scatter", &[])
        .refused(3, &["no Docker engine", "--engine host"]);
}

#[test]
fn a_module_or_a_root_of_any_name_gives_the_hosts_toolchain() {
    let bench = Bench::new();
    bench.compile_recipe("");
    bench.write(
        "modules/compiler/dtk/24.04",
        "#%Module\nsetenv LAB_MODULE loaded\nsetenv ROCM_PATH /opt/dtk\n",
    );
    let modules = engines();
    let script = format!(
        "export MODULESHOME={modules} MODULEPATH=$PWD/modules
        enter() {{ dcuforge shell -q tiny.toml --gpu Z100L \"$@\" 2>&1; }}
        enter --module compiler/dtk -- printenv LAB_MODULE
        enter --module compiler/absent -- true | grep -c 'compiler/absent did not load'
        mkdir -p 'my dtk/bin'; ln -s /opt/dtk/bin/hipcc 'my dtk/bin'
        enter --dtk-root 'my dtk' -- sh -c 'cat $ROCM_HOME/bin/hipcc' | grep -c 'my dtk/bin/hipcc'"
    );
    assert_eq!(
        bench
            .in_image(&["-v", &format!("{modules}:{modules}:ro")], &script)
            .expect(0)
            .stdout,
        "loaded\n1\n1\n"
    );
}

#[test]
fn paths_with_spaces_quotes_and_chinese_work_and_so_does_a_recipe_from_windows() {
    let mut bench = Bench::new();
    let folder = "我的 \"项目\" it's, $HOME";
    bench.extension(&[("核 函数.cu", KERNEL)]);
    bench.write(
        "tiny.toml",
        "\u{feff}format = 1\r\nname = '小'\r\n[source]\r\npath = 'tiny'\r\n",
    );
    std::fs::create_dir(bench.path(folder)).unwrap();
    for name in ["tiny", "tiny.toml", "cache", "tmp"] {
        std::fs::rename(bench.path(name), bench.path(folder).join(name)).unwrap();
    }
    bench.set(
        "DCUFORGE_CACHE_DIR",
        &bench.text_path(&format!("{folder}/cache")),
    );
    bench.set("TMPDIR", &bench.text_path(&format!("{folder}/tmp")));
    let run = bench
        .build(
            &format!("{folder}/tiny.toml"),
            &["--out", &format!("{folder}/轮 子")],
        )
        .expect(0);
    assert!(
        run.wheel().starts_with(bench.path(folder).join("轮 子"))
            && run.check("gpu-code")["result"] == "pass"
    );
}

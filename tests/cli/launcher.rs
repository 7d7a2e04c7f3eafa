//! The launcher that dcuforge carries needs nothing of an image, and nothing of a new kernel.

use crate::support::*;
use serde_json::json;

const LAUNCHER: &str = concat!(env!("OUT_DIR"), "/launcher");
/// The system calls that a program might try, and that Linux 3.10 lacks.
const AFTER_CENTOS_7: &str = "clone3 close_range copy_file_range execveat faccessat2 fchmodat2 \
    getrandom membarrier memfd_create openat2 pidfd_open preadv2 pwritev2 renameat2 rseq statx";
const EPERM: u32 = 1;
const ENOSYS: u32 = 38;

#[test]
fn it_loads_no_library() {
    let inspection = Bench::bare().run(&["inspect", LAUNCHER, "--json"]);
    assert_eq!(
        inspection.expect(0).json()["libraries"][0]["needed"],
        json!([])
    );
}

/// The kernel answers ENOSYS, and Docker before 20.10.10 answers EPERM for it.
#[test]
fn it_starts_programs_and_threads_and_caches_without_the_system_calls_of_later_kernels() {
    let bench = Bench::new();
    bench.write("a.cpp", "int a;");
    bench.shell(&format!(
        "install -D {LAUNCHER} root/{}",
        protocol::LAUNCHER
    ));
    let plan = protocol::Plan {
        shadow: "/tmp/shadow".into(),
        cache: Some("/tmp/cache".into()),
        jobs: 2,
        ..Default::default()
    };
    bench.write("root/plan.json", serde_json::to_vec(&plan).unwrap());
    // The image's own g++ could start no program after EPERM.
    for (errno, compiler, ways) in [
        (ENOSYS, "g++", "compiled reused"),
        (EPERM, "true", "compiled compiled"),
    ] {
        let names: Vec<_> = AFTER_CENTOS_7.split_whitespace().collect();
        let refused = json!({"names": names, "action": "SCMP_ACT_ERRNO", "errnoRet": errno});
        let profile = json!({"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [refused]});
        bench.write("seccomp.json", profile.to_string());
        let script = format!(
            r#"cp -r root/. a.cpp /tmp; cd /tmp; mkdir calls cache
            launcher=/tmp/{}
            $launcher compile {compiler} -c a.cpp; $launcher compile {compiler} -c a.cpp
            $launcher listings
            grep -ho '"way":"[a-z]*' calls/* | cut -c8- | paste -sd ' '"#,
            protocol::LAUNCHER
        );
        let filter = format!("seccomp={}", bench.text_path("seccomp.json"));
        let run = bench
            .in_image(&["--security-opt", &filter], &script)
            .expect(0);
        assert_eq!(run.stdout.trim(), ways);
    }
}

//! What a host may have that the test machine lacks: an old Docker, a chosen card, an older pip.

use crate::support::relay::Relay;
use crate::support::*;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;

/// The real engine, which gives itself out as Docker 19.
fn old_docker(bench: &Bench) -> Relay {
    let version = bench.shell("docker version --format {{.Server.Version}}");
    let endpoint = bench.shell("docker context inspect --format {{.Endpoints.docker.Host}}");
    Relay::to(move || {
        let (outer, inner) = UnixStream::pair().unwrap();
        let engine = UnixStream::connect(endpoint.trim_start_matches("unix://")).unwrap();
        let (mut requests, mut to_engine) =
            (inner.try_clone().unwrap(), engine.try_clone().unwrap());
        std::thread::spawn(move || {
            let _ = std::io::copy(&mut requests, &mut to_engine);
            to_engine.shutdown(std::net::Shutdown::Write)
        });
        let real = format!("\"Version\":\"{version}");
        std::thread::spawn(move || {
            let mut chunk = vec![0; 1 << 16];
            while let Ok(length @ 1..) = (&engine).read(&mut chunk) {
                for at in Vec::from_iter(memchr::memmem::find_iter(&chunk[..length], &real)) {
                    chunk[at + "\"Version\":\"".len()..][..2].copy_from_slice(b"19");
                }
                let _ = (&inner).write_all(&chunk[..length]);
            }
            inner.shutdown(std::net::Shutdown::Both)
        });
        outer
    })
}

#[test]
fn only_a_docker_that_would_refuse_threads_runs_without_seccomp() {
    let mut bench = Bench::new();
    bench.archive_recipe(
        "tiny",
        "[[test.check]]\nname = 'mode'\nrun = 'grep Seccomp: /proc/self/status | cut -f2'",
    );
    assert_eq!(
        bench.build("tiny.toml", &[]).expect(0).check("mode")["detail"],
        "2"
    );
    let engine = old_docker(&bench);
    bench.set("DOCKER_HOST", &format!("tcp://{}", engine.address));
    assert_eq!(
        bench
            .build("tiny.toml", &["--env", "AGAIN=1"])
            .expect(0)
            .check("mode")["detail"],
        "0"
    );
}

#[test]
fn the_variables_that_choose_a_card_reach_its_test_and_no_compile() {
    let mut bench = Bench::new();
    bench.stand_in_devices();
    let values = [
        ("HSA_OVERRIDE_GFX_VERSION", "9.0.6"),
        ("ROCR_VISIBLE_DEVICES", "2,3"),
        ("HIP_VISIBLE_DEVICES", "1"),
        ("CUDA_VISIBLE_DEVICES", ""),
    ];
    values
        .iter()
        .for_each(|(name, value)| bench.set(name, value));
    let all = values
        .map(|(name, _)| format!("${{{name}-unset}}"))
        .join("/");
    bench.archive_recipe("tiny", &format!("test.card = ['echo {all}']"));
    bench.shell("sed -i 's/cp README/test -z $HIP_VISIBLE_DEVICES; &/' tiny.toml");
    assert_eq!(
        bench.build("tiny.toml", &[]).expect(0).check("card")["detail"],
        "9.0.6/2,3/1/"
    );
    let command = [
        &["run"],
        &OPEN[..],
        &["--env", "HIP_VISIBLE_DEVICES=0", "--", "bash", "-c"],
    ]
    .concat();
    assert_eq!(
        bench
            .run(&[&command[..], &[&format!("echo {all}")]].concat())
            .expect(0)
            .stdout,
        "9.0.6/2,3/0/\n"
    );
}

/// Python 3.8.18 and 3.10.13 bring that pip.
#[test]
fn pip_23_0_takes_a_name_with_an_underscore_from_our_index() {
    let bench = Bench::new();
    bench.compile_recipe("");
    bench.shell(
        "sed -i \"s/name='tiny'/name='tiny_ops'/\" tiny/setup.py; \
         python3 -m pip install -q --target old pip==23.0.1",
    );
    bench.build("tiny.toml", &[]).expect(0);
    bench
        .run(&["index", "dist", "--allow-compile-only"])
        .expect(0);
    let script = "PYTHONPATH=old python -m pip install --target installed \
        --index-url file://$(ls -d $PWD/dist/simple/*/) tiny-ops";
    assert!(
        bench
            .in_image(&[], script)
            .expect(0)
            .stdout
            .contains("Successfully installed tiny")
    );
}

//! Pulls from a real registry on loopback.

use crate::support::relay::Server;
use crate::support::user::User;
use crate::support::*;
use std::sync::atomic::Ordering;

/// Its one user is `lab`, with the password `secret`.
fn registry(bench: &Bench) -> Server {
    bench.shell(
        "perl -e 'print \"lab:\", crypt(\"secret\", q($2y$05$) . q(.) x 22), qq(\\n)' > passwords",
    );
    Server::start(|port| {
        let folder = bench.text_path("");
        bench.write(
            "registry.yml",
            format!(
                "version: 0.1\nstorage: {{filesystem: {{rootdirectory: {folder}registry}}}}
http: {{addr: '127.0.0.1:{port}'}}\nauth: {{htpasswd: {{realm: lab, path: {folder}passwords}}}}"
            ),
        );
        let mut command =
            std::process::Command::new(format!("{CHECKOUT}/target/tools/usr/bin/docker-registry"));
        command.args(["serve", &bench.text_path("registry.yml")]);
        command
    })
}

#[test]
fn every_engine_pulls_with_the_users_login_over_a_connection_that_breaks() {
    let mut bench = Bench::bare();
    let registry = registry(&bench);
    let relay = registry.behind_relay();
    let image = format!("{}/lab/noise:1", relay.address);
    bench.write(
        "login/config.json",
        format!(
            r#"{{"auths": {{"{}": {{"auth": "bGFiOnNlY3JldA=="}}}}}}"#,
            relay.address
        ),
    );
    bench.shell(&format!(
        "head -c 8M /dev/urandom > noise; tar c noise | docker import - {image}
        docker --config login push {image}; docker rmi {image}"
    ));
    let fetch = |engine| {
        [
            "fetch",
            "torch-scatter",
            "--image",
            &image,
            "--engine",
            engine,
            "-v",
        ]
    };
    bench.set("DOCKER_CONFIG", &bench.text_path("no-login"));
    bench.run(&fetch("docker")).refused(
        3,
        &["could not pull", &format!("docker login {}", relay.address)],
    );

    // The image has no program, so each command ends right after its pull.
    bench.set("DOCKER_CONFIG", &bench.text_path("login"));
    relay.cuts.store(1, Ordering::SeqCst);
    let run = bench.run(&fetch("docker"));
    bench.shell(&format!("docker rmi {image}"));
    run.refused(3, &["Downloading: ", "Pull complete", "start a container"]);
    assert!(relay.cuts.load(Ordering::SeqCst) <= 0);

    bench.write(
        "home/.config/containers/registries.conf",
        format!(
            "[[registry]]\nlocation = '{}'\ninsecure = true",
            relay.address
        ),
    );
    let user = User::new(&bench);
    for engine in ["podman", "apptainer"] {
        relay.cuts.store(1, Ordering::SeqCst);
        let run = user.run(&fetch(engine)).refused(3, &["a container"]);
        assert!(
            relay.cuts.load(Ordering::SeqCst) <= 0 && !run.stderr.contains("secret"),
            "{}",
            run.stderr
        );
    }
}

//! Indexes as pip reaches them, and requirements files as pip reads them.

use crate::support::relay::Server;
use crate::support::*;
use serde_json::json;

/// Puts these versions of `tiny` in an index in the folder `simple`.
fn publish(bench: &Bench, versions: &[&str]) {
    bench.extension(&[("kernel.cu", KERNEL)]);
    let mut links = String::new();
    for version in versions {
        bench.shell(&format!(
            "mkdir -p simple/tiny; tar czf simple/tiny/tiny-{version}.tar.gz tiny"
        ));
        links += &format!("<a href='tiny-{version}.tar.gz'>{version}</a>");
    }
    bench.write("simple/tiny/index.html", links);
}

/// The recipe that `init` writes for the requirements; empty if it writes none.
fn recipe_for(bench: &Bench, requirements: &str) -> String {
    bench.write("requirements.txt", requirements);
    bench
        .run(&["init", "-r", "requirements.txt", "--toolchain", "open"])
        .expect(0);
    bench.shell("cat tiny.toml 2>/dev/null || true; rm -f tiny.toml")
}

#[test]
fn a_mirror_may_need_trusted_host_and_netrc() {
    let mut bench = Bench::bare();
    publish(&bench, &["1.0"]);
    bench.shell(
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=mirror -keyout server.key \
         -out server.pem 2>&1",
    );
    let server = Server::start(|port| {
        let mut command = std::process::Command::new("python3");
        command
            .arg(format!("{CHECKOUT}/tests/cli/private_index.py"))
            .arg(port.to_string())
            .current_dir(bench.path(""));
        command
    });
    bench.write(
        "netrc",
        "machine 127.0.0.1\n  login lab\n  password p@ss/word\n",
    );
    bench.set(
        "PIP_INDEX_URL",
        &format!("https://127.0.0.1:{}/moved", server.1),
    );
    bench
        .run(&["init", "tiny==1.0"])
        .refused(3, &["certificate"]);
    bench.set(
        "PIP_TRUSTED_HOST",
        &format!("other.invalid 127.0.0.1:{}", server.1),
    );
    bench.run(&["init", "tiny==1.0"]).refused(3, &["401"]);
    bench.set("NETRC", &bench.text_path("netrc"));
    bench.run(&["init", "tiny==1.0"]).expect(0);
    assert!(!bench.shell("cat tiny.toml").contains("word"));
}

#[test]
fn a_requirements_file_may_name_its_index_constraints_and_variables() {
    let mut bench = Bench::new();
    publish(&bench, &["1.0", "2.0"]);
    bench.shell("mkdir empty");
    bench.set(
        "PIP_INDEX_URL",
        &format!("file://{}", bench.text_path("empty")),
    );
    bench.set("PRIVATE", &format!("file://{}", bench.text_path("simple")));
    bench.write(
        "pins/old.txt",
        "Tiny<2\r\ntiny<1; python_version < '3'\r\nother==1\r\n",
    );
    let closed_port = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    for (requirements, expected) in [
        ("tiny", ""),
        ("tiny\n--index-url ${PRIVATE}", "tiny==2.0"),
        (
            "--pre -i${PRIVATE} --trusted-host x\n-c pins/old.txt\ntiny>=1",
            "tiny==1.0",
        ),
        (
            &format!(
                "--extra-index-url http://{closed_port}\n--extra-index-url=${{PRIVATE}}\ntiny"
            ),
            "tiny==2.0",
        ),
        ("./tiny[dev,test]", "./tiny"),
        ("-e ./tiny[dev]", "./tiny"),
        ("tiny @ file://tiny", "./tiny"),
        ("tiny @ ${PRIVATE}/../tiny", "./tiny"),
        (
            "./tiny --config-settings=--build-option=--cuda_ext -C --global-option=-q",
            r#"["--cuda_ext", "-q"]"#,
        ),
        ("./tiny --config-settings editable_mode=compat", ""),
        ("git+https://${UNSET_TOKEN}@git.invalid/tiny", ""),
    ] {
        let recipe = recipe_for(&bench, requirements);
        assert!(
            recipe.contains(expected) && recipe.is_empty() == expected.is_empty(),
            "{requirements}:\n{recipe}"
        );
    }
    bench.write("requirements.txt", "-i ${PRIVATE}\n-c pins/old.txt\ntiny");
    let run = bench
        .run(&[&["build", "-r", "requirements.txt", "--json"], &OPEN[..]].concat())
        .expect(0);
    assert_eq!(
        run.json()["requirements"]["for_pip"],
        json!(["-i ${PRIVATE}", "-c pins/old.txt"])
    );
    assert_eq!(run.report()["status"], "built");
}

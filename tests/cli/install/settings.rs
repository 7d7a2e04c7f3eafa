//! pip's own settings count, from its files and from its variables.

use super::{assert_printed, in_venv};
use crate::support::*;

/// Nothing listens at this port of the test's container.
const DEAD_INDEX: &str = "http://127.0.0.1:8124/simple";

fn with_small_torch(bench: &Bench, script: &str) -> Run {
    in_venv(
        bench,
        &format!(
            "unpack {}\n{script}",
            bench.publish("torch", "2.1.0", &[], "")
        ),
    )
}

#[test]
fn with_no_index_packages_come_from_the_links_alone() {
    let bench = Bench::new();
    let wheels = ["first", "second", "third"]
        .map(|name| bench.publish(name, "1", &[], ""))
        .join(" ");
    bench.shell(&format!("mkdir links; mv {wheels} links"));
    bench.write("pip.conf", "[install]\nno-index = yes\nfind-links = links");
    bench.write("requirements.txt", "--no-index\n-f links\nthird");
    let script = format!(
        "export PIP_INDEX_URL={DEAD_INDEX}
        PIP_NO_INDEX=1 PIP_FIND_LINKS=$PWD/links try first
        try -r requirements.txt
        cp pip.conf /tmp/mine; try second; python -c 'import first, second, third'"
    );
    assert_printed(
        &with_small_torch(&bench, &script),
        &"0 changed\n".repeat(3),
        &[],
    );
}

#[test]
fn indexes_and_constraints_choose_the_release() {
    let bench = Bench::new();
    bench.publish("helper", "2", &[], "print(2)");
    bench.publish("helper", "3", &[], "print(3)");
    bench.shell("mv simple extra");
    bench.publish("helper", "1", &[], "print(1)");
    bench.publish("other", "1", &[], "");
    bench.publish("lonely", "1", &["absent"], "");
    bench.write("limits.txt", "helper<3");
    let (main, extra) = (bench.text_path("simple"), bench.text_path("extra"));
    bench.write(
        "pip.conf",
        format!("[global]\nindex-url = file://{main}\nextra-index-url = file://{extra}"),
    );
    let script = "unset PIP_INDEX_URL
        PIP_CONFIG_FILE=$PWD/pip.conf PIP_CONSTRAINT=limits.txt try helper other; \
            python -c 'import helper, other'
        PIP_NO_INDEX=1 PIP_NO_DEPS=1 try simple/lonely/*.whl";
    assert_printed(
        &with_small_torch(&bench, script),
        "0 changed\n2\n0 changed\n",
        &[],
    );
}

#[test]
fn a_setting_that_moves_files_is_followed_or_refused() {
    let bench = Bench::new();
    bench.publish("helper", "1", &[], "print(__file__)");
    let crashing = bench.publish("crashing", "1", &["helper"], "import os; os.abort()");
    let script = format!(
        "PIP_PREFIX=/tmp/elsewhere try helper
        printf '[install]\\ntarget = /tmp/elsewhere' > /tmp/mine/pip.conf; try helper; \
            test ! -e /tmp/elsewhere
        printf '[install]\\nuser = yes' > /tmp/mine/pip.conf
        try {crashing}; test ! -e ~/.local/lib
        try helper; python -c 'import helper'"
    );
    let printed = "2 same\n\
        2 same\n\
        1 same\n\
        0 same\n\
        /tmp/.local/lib/python3.8/site-packages/helper/__init__.py\n";
    assert_printed(
        &with_small_torch(&bench, &script),
        printed,
        &["setting `prefix`", "setting `target`"],
    );
}

#[test]
fn a_killed_install_leaves_no_login_in_any_file() {
    let bench = Bench::new();
    bench.publish("helper", "1", &[], "");
    let script = "python -m http.server -b 127.0.0.1 8123 >/dev/null 2>&1 &
        until (: </dev/tcp/127.0.0.1/8123) 2>/dev/null; do sleep 0.05; done
        export WORD=planted-marker; export PIP_INDEX_URL=http://me:$WORD@127.0.0.1:8123/simple
        echo 'helper @ http://me:${WORD}@127.0.0.1:8123/simple/helper/helper-1-py3-none-any.whl' \
            > requirements.txt
        paused_at $SITE/helper/__init__.py dcuforge install -v -r requirements.txt; end_job KILL
        test -s $SITE/.dcuforge-install/journal; grep -rl $WORD /tmp . || true";
    let run = with_small_torch(&bench, script);
    assert_printed(&run, "137 changed\n", &[]);
    assert!(!run.stderr.contains("planted-marker"), "{}", run.stderr);
}

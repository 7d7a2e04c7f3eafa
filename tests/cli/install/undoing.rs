//! An installation is whole, or is undone.

use super::kept::project;
use super::{assert_printed, in_venv};
use crate::support::*;

/// Installs release 1 of `big`. `upgrade COMMAND...` then stops with release 2 half written.
fn with_two_releases(bench: &Bench, script: &str) -> Run {
    let torch = bench.publish("torch", "2.1.0", &[], "");
    let [old, _] = ["1", "2"].map(|version| {
        let files = [
            ("big/__init__.py", "from .last import V"),
            ("big/last.py", &format!("V = {version}")),
        ];
        bench.publish_files("big", version, &[], &files)
    });
    bench.publish("fresh", "1", &[], "");
    let start = format!(
        "unpack {torch} {old}; before=$(state /tmp/mine)
        upgrade() {{ paused_at $SITE/big/last.py \"$@\" install big==2; test -d $SITE/~ig; }}
        release() {{ python -c 'import big; print(big.V)'; }}"
    );
    in_venv(bench, &format!("{start}\n{script}"))
}

#[test]
fn a_signal_in_the_middle_of_an_upgrade_leaves_nothing_of_it_unless_it_is_ignored() {
    let script = "for signal in HUP QUIT TERM INT USR1; do upgrade dcuforge; end_job $signal; done
        upgrade nohup dcuforge; kill -HUP -- -$job; resume; wait $job; release";
    let run = with_two_releases(&Bench::new(), script);
    assert_printed(
        &run,
        "129 same\n131 same\n130 same\n130 same\n138 same\n2\n",
        &["The environment is as it was."],
    );
}

#[test]
fn the_next_install_undoes_a_killed_one_and_spares_what_the_user_did_since() {
    let script = "upgrade dcuforge; end_job KILL
        DCUFORGE_CACHE_DIR=/tmp/another dcuforge install torch >&2; verdict $?
        upgrade dcuforge; end_job KILL; sleep 1
        python -m pip install -q --ignore-installed big==2 fresh
        dcuforge install torch >&2; release; ls -A $SITE | grep -v 'pause\\|torch' | xargs";
    let run = with_two_releases(&Bench::new(), script);
    let printed =
        "137 changed\n0 same\n137 changed\n2\nbig big-2.dist-info fresh fresh-1.dist-info\n";
    assert_printed(
        &run,
        printed,
        &[
            "did not finish, and is now undone",
            "stays, with its requirements: big, fresh",
        ],
    );
}

/// Version 0.2 kept its journal in memory, so it left what a killed pip leaves.
#[test]
fn an_upgrade_that_was_killed_with_no_journal_can_be_run_again() {
    let script = "upgrade python -m pip; end_job KILL; dcuforge install big==2 >&2; release; \
        cat $SITE/~ig/last.py";
    assert_printed(
        &with_two_releases(&Bench::new(), script),
        "137 changed\n2\nV = 1",
        &[],
    );
}

#[test]
fn a_second_install_waits_for_the_first_and_outlives_its_undoing() {
    let script = "upgrade dcuforge; : > second.log
        DCUFORGE_CACHE_DIR=/tmp/another dcuforge install big==2 fresh > second.log 2>&1 & second=$!
        until grep -q 'waiting for another install' second.log; do kill -0 $second; sleep 0.05; done
        kill -INT $job; wait $job || echo $?
        wait $second; release; grep -c 'big 2, in place of 1' second.log";
    assert_printed(
        &with_two_releases(&Bench::new(), script),
        "130\n2\n1\n",
        &[],
    );
}

#[test]
fn an_editable_requirement_is_undone_in_the_environment_and_in_its_folder() {
    let bench = Bench::new();
    project(&bench, "linked", "", "py_modules=['linked']");
    bench.write("linked/linked.py", "");
    let crashing = bench.publish("crashing", "1", &[], "import os; os.abort()");
    bench.write("requirements.txt", "-e ./linked");
    let script = format!(
        "echo /tmp/earlier > $SITE/easy-install.pth; export PIP_NO_BUILD_ISOLATION=0
        try -r requirements.txt {crashing}; ls -A linked | xargs"
    );
    assert_printed(
        &with_two_releases(&bench, &script),
        "1 same\nlinked.py setup.py\n",
        &["crashing does not import"],
    );
}

#[test]
fn a_package_that_pip_cannot_uninstall_is_named_as_the_cause() {
    let script =
        "printf 'Metadata-Version: 1.1\\nName: fresh\\nVersion: 0.1\\n' > $SITE/fresh-0.1.egg-info
        try big==2 fresh==1";
    let said = [
        "Cannot uninstall",
        "hint: pip has no list of that package's files",
    ];
    assert_printed(&with_two_releases(&Bench::new(), script), "1 same\n", &said);
}

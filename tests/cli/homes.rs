//! The homes of commands: `clean` keeps them, and those of version 0.2 are moved out of the cache.

use crate::support::user::User;
use crate::support::*;
use sha2::{Digest, Sha256};
use std::os::unix::fs::MetadataExt;

const FILL: &str = "mkdir -p runs/1 frozen; echo weights > runs/1/model.pt; \
    ln runs/1/model.pt hard; mkfifo pipe
    ln -s runs/1 relative; ln -s $PWD/runs/1/model.pt frozen/absolute; ln -s /nowhere broken; \
        touch $'\\xff' .hidden
    chmod 751 hard; chmod 555 frozen; touch -d 2020-01-01 hard";
const LIST: &str =
    "find . -mindepth 1 -printf '%p %y %m %n\\n' | grep -av ' d ' | sort; stat -c '%a' frozen
    stat -c %Y hard; readlink relative broken; cat frozen/absolute";

/// An environment as version 0.2 left it. Returns its home.
fn old_home(bench: &Bench, cache: &str, digit: char, project: &str, fill: &str) -> String {
    let environment = format!("{cache}/environments/{}", digit.to_string().repeat(20));
    let json = serde_json::to_string(bench.text_path(project).trim_end_matches('/')).unwrap();
    let digest = Sha256::digest(serde_json::to_string(&json).unwrap());
    let key: String = digest[..10]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    bench.write(
        &format!("{environment}/folder.json"),
        format!("{json}\n{key}"),
    );
    bench.shell(&format!(
        "cd {environment}; touch -d '{digit} days ago' folder.json; mkdir home; cd home; {fill}"
    ));
    format!("{environment}/home")
}

fn other_disk(bench: &Bench) -> tempfile::TempDir {
    let folder = tempfile::tempdir_in("/dev/shm").unwrap();
    assert_ne!(
        folder.path().metadata().unwrap().dev(),
        bench.path("").metadata().unwrap().dev()
    );
    shell(folder.path(), "chmod 777 .");
    folder
}

fn clean(bench: &Bench, parts: &[&str]) -> Run {
    bench.run(&[&["clean", "--engine", "host"], parts].concat())
}

#[test]
fn clean_moves_an_old_home_whole_on_one_disk_and_to_another_without_root() {
    for crosses in [false, true] {
        let mut bench = Bench::bare();
        let disk = other_disk(&bench);
        let data = if crosses {
            disk.path().into()
        } else {
            bench.path("home/.local/share")
        };
        let old = old_home(&bench, "home/.cache/dcuforge", '1', "project", FILL);
        bench.shell(&format!(
            "cd {old}/..; mkdir -p python/{{lib,src/tool}}; echo edit > python/src/tool/a.py"
        ));
        bench.set(
            "DCUFORGE_CACHE_DIR",
            &bench.text_path("home/.cache/dcuforge"),
        );
        let user = User::new(&bench);
        bench.shell(&format!("chmod 555 {old}"));
        let before = bench.shell(&format!("cd {old}; {LIST}"));
        let mut command = user.command(user::PROGRAM, false);
        command
            .args(["clean", "--engine", "host"])
            .envs(crosses.then_some(("XDG_DATA_HOME", &data)));
        let said = Run::from(command.output().unwrap()).expect(0).stderr;
        assert!(
            said.contains(&format!(
                "is now {}/dcuforge/homes/project-",
                data.display()
            )),
            "{said}"
        );

        let home = "cd dcuforge/homes/project-*; ls -A >&2; test $(ls -A | wc -l) = 2; cd home; \
            chmod u+w .";
        let after = shell(
            &data,
            &format!("{home}; grep -q edit from-*/src/tool/a.py; rm -r from-*; {LIST}"),
        );
        assert_eq!(after, before);
        assert!(
            after.ends_with("weights")
                && bench
                    .files_in("home/.cache/dcuforge/environments")
                    .is_empty()
        );
        shell(&data, "chmod -R u+w .");
    }
}

#[test]
fn several_old_homes_join_a_new_one_and_only_clean_homes_removes_it() {
    let bench = Bench::new();
    let run = |script| {
        bench
            .run(&[&["run"], &OPEN[..], &["--", "bash", "-ec", script]].concat())
            .expect(0)
            .stdout
    };
    let home = run("echo new > ~/notes; echo $HOME");
    let fill = |word| {
        format!(
            "mkdir runs; echo {word} | tee notes runs/{word} only-{word}; ln -s runs latest-{word}"
        )
    };
    old_home(&bench, "cache", '2', "", &fill("older"));
    old_home(&bench, "cache", '1', "", &fill("newer"));
    let others = old_home(&bench, "cache", '3', "elsewhere", &fill("other"));

    let seen = "cd; cat notes runs/* only-* latest-older/* earlier-home-*/notes";
    let expected = "new\nnewer\nnewer\nolder\nolder\nnewer\nolder\n";
    assert_eq!(run(seen), expected);
    assert!(bench.path(&others).join("notes").is_file());
    for parts in [&["homes", "--dry-run"][..], &["environments"], &[]] {
        assert!(
            clean(&bench, parts)
                .expect(0)
                .stderr
                .contains(&bench.text_path("data/dcuforge/homes"))
        );
        assert_eq!(
            bench.shell(&format!("HOME={}; {seen}", home.trim())),
            expected.trim()
        );
    }
    assert_eq!(
        bench.shell("cat data/dcuforge/homes/elsewhere-*/home/notes"),
        "other"
    );

    let left = old_home(&bench, "cache", '4', "", &fill("last"));
    bench.write("data/dcuforge/homes/mine/notes", "mine");
    clean(&bench, &["homes"]).expect(0);
    assert_eq!(
        (
            bench.files_in("data/dcuforge/homes"),
            bench.path(&left).exists()
        ),
        (vec!["mine".into()], false)
    );
}

#[test]
fn a_move_that_fails_or_is_killed_loses_nothing_and_the_next_one_finishes() {
    let mut bench = Bench::bare();
    let disk = other_disk(&bench);
    bench.set("XDG_DATA_HOME", disk.path().to_str().unwrap());
    let old = old_home(&bench, "cache", '1', "project", FILL);
    let before = bench.shell(&format!("cd {old}; {LIST}"));
    // Each copies a part, and then ends as it would on a full disk, or as dcuforge is killed.
    let kill = "until [ -s pid ]; do sleep 0.1; done; kill -9 $(cat pid)";
    for (ending, code) in [("echo No space left on device >&2", Some(3)), (kill, None)] {
        bench.write(
            "bin/cp",
            format!("#!/bin/bash\n/bin/cp \"$@\"; rm -r \"$3/runs\"; {ending}; exit 1"),
        );
        bench.shell("chmod +x bin/cp; rm -f pid");
        let path = format!(
            "{}:{}",
            bench.text_path("bin"),
            std::env::var("PATH").unwrap()
        );
        let mut child = bench
            .command(&["clean", "--engine", "host"])
            .env("PATH", path)
            .spawn()
            .unwrap();
        bench.write("pid", child.id().to_string());
        assert_eq!(child.wait().unwrap().code(), code);
        assert_eq!(bench.shell(&format!("cd {old}; {LIST}")), before);
    }
    shell(
        disk.path(),
        "touch -d '2 hours ago' dcuforge/homes/*/.dcuforge-*",
    );
    clean(&bench, &[]).expect(0);
    assert_eq!(
        shell(disk.path(), "ls -A dcuforge/homes/*"),
        "folder.json\nhome"
    );
    assert_eq!(
        shell(
            disk.path(),
            &format!("cd dcuforge/homes/*/home; {LIST}; chmod u+w frozen")
        ),
        before
    );
}

//! Archives, hashes and indexes.

use crate::support::*;
use tar::EntryType;

#[test]
fn a_source_comes_from_the_users_index_and_its_password_stays_hidden() {
    let mut bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL)]);
    let hash =
        bench.shell("tar czf My_Tiny-1.0.tar.gz tiny; sha256sum My_Tiny-1.0.tar.gz | cut -c-64");
    bench.write(
        "simple/my-tiny/index.html",
        format!("<a href=\"../../My_Tiny-1.0.tar.gz#sha256={hash}\">1.0</a>"),
    );
    let server = bench.serve("me:secret");
    bench.set(
        "PIP_INDEX_URL",
        &format!("http://me:secret@{server}/simple"),
    );
    bench
        .build("my-tiny==1.0", &["--offline"])
        .refused(3, &["--offline"]);
    let run = bench.build("my-tiny==1.0", &["-v"]).expect(0);
    assert!(!run.stderr.contains("secret") && run.stderr.contains("DEBUG"));
    assert!(!run.members().values().any(|member| holds(member, "secret")));
    bench
        .run(&["rebuild", run.wheel().to_str().unwrap()])
        .expect(0);
    bench
        .build("my-tiny==2.0", &[])
        .refused(2, &["no source archive"]);
    let missing = bench
        .build(&format!("http://me:secret@{server}/absent.tar.gz"), &["-v"])
        .refused(3, &["no such file"]);
    assert!(!missing.stderr.contains("secret") && !missing.stdout.contains("secret"));

    let url = format!("http://me:secret@{server}/My_Tiny-1.0.tar.gz");
    bench.write(
        "wrong.toml",
        format!(
            "format = 1\nname = 'tiny'\n[source]\nurl = '{url}'\nsha256 = '{}'",
            "0".repeat(64)
        ),
    );
    bench
        .build("wrong.toml", &[])
        .refused(2, &["wrong hash", &hash]);
    assert_eq!(bench.shell("grep -rl secret cache || true"), "");
}

fn archive(members: &[(&str, EntryType, &str)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, kind, link) in members {
        // The crate's own setters refuse such names.
        let mut header = tar::Header::new_old();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_link_name_literal(link).unwrap();
        header.set_entry_type(*kind);
        header.set_size(0);
        header.set_cksum();
        builder.append(&header, std::io::empty()).unwrap();
    }
    builder.into_inner().unwrap()
}

#[test]
fn an_archive_that_escapes_or_is_damaged_is_refused() {
    let bench = Bench::new();
    let outside = bench.text_path("escaped");
    for members in [
        vec![("../../../escaped", EntryType::Regular, "")],
        vec![(&outside[..], EntryType::Regular, "")],
        vec![
            ("up", EntryType::Symlink, "../../.."),
            ("up/escaped", EntryType::Regular, ""),
        ],
        vec![
            ("here", EntryType::Symlink, "."),
            ("up", EntryType::Symlink, "here/.."),
        ],
        vec![("copy", EntryType::Link, "../../../bad.tar")],
    ] {
        bench.write("bad.tar", archive(&members));
        bench
            .build("bad.tar", &[])
            .refused(2, &["escapes its folder"]);
        assert!(!bench.path("escaped").exists());
    }
    bench.shell(
        "head -c 100000 /dev/urandom > noise; tar cz noise | head -c 5000 > cut.tar.gz; \
         tar czf no-project.tar.gz noise",
    );
    bench.build("cut.tar.gz", &[]).refused(2, &["damaged"]);
    bench
        .build("no-project.tar.gz", &[])
        .refused(2, &["neither a setup.py"]);
    bench.assert_nothing_left();
}

//! `diagnose` and `explain`, which need no engine.

use crate::support::*;

const LOG: &str = "/home/li/ops/a.hip:3:10: fatal error: 'cuda_fp16.h' file not found\n";

fn without_engine() -> Bench {
    let mut bench = Bench::bare();
    bench.set(
        "DOCKER_HOST",
        &format!("unix://{}", bench.text_path("absent.sock")),
    );
    bench.write("build.log", format!("running build\n{LOG}"));
    bench
}

#[test]
fn a_file_and_stdin_give_the_same_finding() {
    let bench = without_engine();
    let from_file = bench
        .run(&["diagnose", "build.log", "--json"])
        .expect(0)
        .json();
    let finding = &from_file["findings"][0];
    assert_eq!(
        (&finding["kind"], &finding["line"], &finding["count"]),
        (&"cuda-header-missing".into(), &2.into(), &1.into())
    );
    assert_eq!(finding["message"], LOG.trim());
    let stdin = std::fs::File::open(bench.path("build.log")).unwrap();
    assert_eq!(
        Run::from(
            bench
                .command(&["diagnose", "-", "--json"])
                .stdin(stdin)
                .output()
                .unwrap()
        )
        .json(),
        from_file
    );
    bench.write("fine.log", "running build\n");
    assert_eq!(
        bench
            .run(&["diagnose", "fine.log", "--json"])
            .expect(0)
            .json(),
        serde_json::json!({"findings": []})
    );
}

#[test]
fn another_encoding_is_pointed_out_and_then_read() {
    let bench = without_engine();
    bench.write(
        "gbk.log",
        encoding_rs::GB18030
            .encode("a.cpp:9:3: 错误：‘AT_CHECK’在此作用域中尚未声明\n")
            .0,
    );
    assert!(
        bench
            .run(&["diagnose", "gbk.log"])
            .expect(0)
            .stderr
            .contains("--encoding")
    );
    let run = bench
        .run(&["diagnose", "gbk.log", "--encoding", "GB18030", "--json"])
        .expect(0);
    assert_eq!(
        (&run.json()["findings"][0]["kind"], run.stderr.as_str()),
        (&"torch-api-drift".into(), "")
    );
}

#[test]
fn what_is_no_log_is_named() {
    let bench = without_engine();
    bench.shell("touch empty.log; gzip -k build.log; mkdir folder");
    for (file, word) in [
        ("empty.log", "is empty"),
        ("build.log.gz", "zcat"),
        (BINARY, "binary"),
        ("folder", "directory"),
        ("absent", "absent"),
    ] {
        bench.run(&["diagnose", file]).refused(2, &[word]);
    }
}

#[test]
fn a_report_for_a_forum_hides_homes_and_tokens() {
    let bench = without_engine();
    let private = "fatal: unable to access 'https://li:hunter2@git.example.org/a?token=abc123': \
        ``` hf_abcdefghijklmnopqrstuv";
    bench.write(
        "build.log",
        format!("In file included from /public/home/li/x.hip:1:\n{LOG}{private}"),
    );
    let report = bench
        .run(&["diagnose", "build.log", "--format", "markdown"])
        .expect(0)
        .stdout;
    assert!(
        report.contains("from ~/x.hip\n~/ops/a.hip:3:10") && report.contains("````text"),
        "{report}"
    );
    ["/li/", "hunter2", "abc123", "hf_abc"]
        .iter()
        .for_each(|secret| assert!(!report.contains(secret), "{report}"));
}

#[test]
fn a_chinese_locale_gets_chinese() {
    let mut bench = without_engine();
    bench.set("LC_ALL", "zh_CN.UTF-8");
    assert!(
        bench
            .run(&["diagnose", "build.log"])
            .expect(0)
            .stdout
            .contains("没有转换的 CUDA 头文件")
    );
    assert!(
        bench
            .run(&["explain", "disk-full"])
            .expect(0)
            .stdout
            .contains("原因: 磁盘已满")
    );
    assert!(
        bench
            .run(&["explain", "disk-full", "--lang", "en"])
            .expect(0)
            .stdout
            .contains("Cause: The disk is full")
    );
    bench
        .run(&["explain", "disk-ful"])
        .refused(2, &["`disk-full`"]);
}

#[test]
fn the_docs_pages_are_what_explain_prints() {
    for (language, page) in [("en", "failures.md"), ("zh", "failures.zh.md")] {
        let printed = Bench::bare()
            .run(&["explain", "--format", "markdown", "--lang", language])
            .expect(0)
            .stdout;
        let is_current = printed
            == std::fs::read_to_string(format!("{CHECKOUT}/docs/reference/{page}")).unwrap();
        assert!(
            is_current,
            "run `dcuforge explain --format markdown --lang {language} > docs/reference/{page}`"
        );
    }
}

#[test]
fn a_users_rules_add_a_kind_or_extend_one() {
    let bench = without_engine();
    let licence = "\u{feff}format = 1\r\n\
        cause = 'No licence ({names}).'\r\n\
        [[signature]]\r\n\
        pattern = 'no seat for (?<name>\\w+)'\r\n";
    bench.write("config/rules/Licence.TOML", licence);
    bench.write(
        "config/rules/ours.toml",
        "format = 1\n\
         extends = 'cuda-header-missing'\n\
         signature = [{ pattern = '{missing:lab\\.h}' }]",
    );
    bench.write(
        "build.log",
        "no seat for dcc\na.cpp:1:2: fatal error: lab.h: No such file or directory\n",
    );
    let findings = bench
        .run(&["diagnose", "build.log", "--json"])
        .expect(0)
        .json()["findings"]
        .clone();
    assert_eq!(
        (&findings[0]["cause"], &findings[1]["kind"]),
        (&"No licence (dcc).".into(), &"cuda-header-missing".into())
    );

    bench.write(
        "config/rules/ours.toml",
        "format = 1\ncause = 'x'\n[[signature]]\npattern = '('",
    );
    bench
        .run(&["diagnose", "build.log"])
        .refused(2, &["ours.toml:4:11", "unclosed group"]);
}

#[test]
fn the_situation_is_shown_and_chooses_the_advice() {
    let bench = without_engine();
    let log = "torch.__version__ = 2.4.1+das.opt2.dtk2504\n  \
        File \"/v/lib/python3.10/site-packages/torch/__init__.py\", line 1
        OSError: libmpi.so.40: cannot open shared object file: No such file or directory\n";
    bench.write("run.log", log);
    let answer = bench
        .run(&["diagnose", "run.log", "--json"])
        .expect(0)
        .json();
    let expected = serde_json::json!({
        "platform": "dtk",
        "platform_version": "2504",
        "torch": "2.4.1+das.opt2.dtk2504",
        "python": "3.10",
        "library": "libmpi.so.40",
        "owner": "mpi",
    });
    assert_eq!(answer["situation"], expected);
    let said = bench.run(&["diagnose", "run.log"]).expect(0).stdout;
    assert!(
        said.contains("owner mpi")
            && said.contains("Load the MPI module")
            && !said.contains("env.sh"),
        "{said}"
    );
}

#[test]
fn an_environment_says_where_a_library_lies_and_is_not_imported() {
    let bench = without_engine();
    bench.shell(
        "python3 -m venv --without-pip env; site=$(echo env/lib/*/site-packages); \
         mkdir -p $site/torch/lib $site/mpi/lib
        echo \"__version__ = '2.4.1+rocm6.1'\nhip: str = '6.1'\" > $site/torch/version.py
        echo 'open(\"imported\", \"w\")' > $site/torch/__init__.py
        echo 'int rank(void) { return 0; }' | cc -xc - -shared -o $site/mpi/lib/libmpi.so.99
        echo 'int rank(void); int f(void) { return rank(); }' > a.c
        cc a.c -shared -L$site/mpi/lib -l:libmpi.so.99 -o $site/torch/lib/libtorch_python.so",
    );
    let answer = bench
        .run(&["diagnose", "--python", "env/bin/python", "--json"])
        .expect(0)
        .json();
    let (finding, fix) = (
        &answer["findings"][0],
        answer["findings"][0]["fix"].as_str().unwrap(),
    );
    assert_eq!(
        (&finding["kind"], &answer["situation"]["torch"]),
        (&"shared-library-missing".into(), &"2.4.1+rocm6.1".into())
    );
    assert!(
        fix.contains("export LD_LIBRARY_PATH=") && fix.contains("site-packages/mpi/lib:"),
        "{fix}"
    );
    bench.write(
        "run.log",
        "RuntimeError: operator torchvision::nms does not exist",
    );
    let said = bench
        .run(&["diagnose", "run.log", "--python", "env/bin/python"])
        .expect(0)
        .stdout;
    assert!(
        said.contains("'torchvision==0.19.*'") && !bench.path("imported").exists(),
        "{said}"
    );
    bench
        .run(&["diagnose", "--python", "absent"])
        .refused(2, &["absent"]);
}

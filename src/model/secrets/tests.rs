use super::*;
use crate::redaction::redacted;

fn variables(pairs: &[(&str, &str)]) -> Variables {
    pairs
        .iter()
        .map(|(name, value)| (name.to_string(), value.to_string()))
        .collect()
}

#[test]
fn a_url_is_printed_and_stored_without_its_secrets() {
    for (given, printed, stored) in [
        (
            "https://li:pw@host.test/a.zip",
            "https://***@host.test/a.zip",
            "https://host.test/a.zip",
        ),
        (
            "https://li:p@ss@host.test/a",
            "https://***@host.test/a",
            "https://host.test/a",
        ),
        (
            "https://li:pa/ss@host.test/a@v1",
            "https://***@host.test/a@v1",
            "https://host.test/a@v1",
        ),
        (
            "git+https://glpat-x:@host.test/a@v1",
            "git+https://***@host.test/a@v1",
            "git+https://host.test/a@v1",
        ),
        (
            "https://host.test:8080/a@v1",
            "https://host.test:8080/a@v1",
            "https://host.test:8080/a@v1",
        ),
        (
            "http://[::1]:80/a@v1",
            "http://[::1]:80/a@v1",
            "http://[::1]:80/a@v1",
        ),
        (
            "ssh://git@host.test/a",
            "ssh://git@host.test/a",
            "ssh://git@host.test/a",
        ),
        (
            "ssh://git:pw@host.test/a",
            "ssh://***@host.test/a",
            "ssh://git@host.test/a",
        ),
        (
            "git@host.test:a/b.git",
            "git@host.test:a/b.git",
            "git@host.test:a/b.git",
        ),
        (
            "ftp://li:pw@host.test/a",
            "ftp://***@host.test/a",
            "ftp://host.test/a",
        ),
        (
            "https://host.test/a?dl=1&s=f00ba4#egg=a",
            "https://host.test/a?dl=1&s=***#egg=a",
            "https://host.test/a#egg=a",
        ),
        (
            "https://host.test/a?f00ba4",
            "https://host.test/a?***",
            "https://host.test/a",
        ),
        (
            "https://host.test/a?token=ab",
            "https://host.test/a?token=***",
            "https://host.test/a",
        ),
        (
            "https://conda.test/t/ab-12/lab",
            "https://conda.test/t/***/lab",
            "https://conda.test/t/***/lab",
        ),
        (
            "a @ http://u:p@h/a.whl ; os_name=='posix'",
            "a @ http://***@h/a.whl ; os_name=='posix'",
            "a @ http://h/a.whl ; os_name=='posix'",
        ),
        (
            "https://li:${PASSWORD}@host.test/",
            "https://li:${PASSWORD}@host.test/",
            "https://host.test/",
        ),
    ] {
        let url = UrlText::from(given);
        assert_eq!(url.to_string(), printed);
        assert_eq!(format!("{url:?}"), format!("{printed:?}"));
        assert_eq!(serde_json::to_value(&url).unwrap(), stored);
        assert_eq!(
            with_secrets_exposed(|| serde_json::to_value(&url)).unwrap(),
            given
        );
    }
}

#[test]
fn what_a_program_says_loses_the_secrets_that_it_was_given() {
    let _ = UrlText::from("https://someone:pass%2Fof-url@host.test/");
    let _ = variables(&[("A_KEY", "line-one\nline-two")]);
    for (said, shown) in [
        (
            "/home/someone: bad password pass/of-url",
            "/home/someone: bad password ***",
        ),
        ("A_KEY is line-two", "A_KEY is ***"),
        (
            "retries exceeded with url: /a.whl?sig=unheard-of (Caused",
            "retries exceeded with url: /a.whl?sig=*** (Caused",
        ),
        (
            "+ cc -DLAB_TOKEN=unheard-of -DEOS_TOKEN=151643",
            "+ cc -DLAB_TOKEN=*** -DEOS_TOKEN=151643",
        ),
        (
            "  auto key = a/b?first:second;",
            "  auto key = a/b?first:second;",
        ),
    ] {
        assert_eq!(redacted(said), shown);
    }
}

#[test]
fn each_secret_goes_back_to_its_place() {
    let of_recipe = variables(&[
        ("A_TOKEN", "of-the-lab"),
        ("MAX_TOKENS", "131072"),
        ("KEY_TYPE", "int64_t"),
    ]);
    let of_user = variables(&[("A_TOKEN", "first-one"), ("B_KEY", "first-one-too")]);
    let steps = [
        "echo '***' first-one-too first-one of-the-lab 131072 int64_t",
        "get 'http://li:pw@h/a' \"http://li:$A_TOKEN@h/b\" http://li:first-one@h/c \
         http://li:pw@h/a",
    ]
    .map(String::from);
    let mut secrets = Secrets::among(&of_recipe, &of_user);
    let stored = secrets.conceal(&steps).unwrap();
    assert_eq!(
        stored[0],
        "echo '***' ***B_KEY*** ***A_TOKEN*** ***DCUFORGE_SECRET_1*** 131072 int64_t"
    );
    assert_eq!(
        stored[1],
        "get '***DCUFORGE_SECRET_2***' \"http://li:$A_TOKEN@h/b\" http://li:***A_TOKEN***@h/c \
         ***DCUFORGE_SECRET_2***"
    );
    assert_eq!(secrets.reveal(&stored).unwrap(), steps);
    let missing = Secrets::missing_from(
        &stored,
        &variables(&[("MIRROR", "http://***@h/"), ("STARS", "***")]),
    );
    assert_eq!(
        Vec::from_iter(missing),
        [
            "A_TOKEN",
            "B_KEY",
            "DCUFORGE_SECRET_1",
            "DCUFORGE_SECRET_2",
            "MIRROR"
        ]
    );
}

#[test]
fn a_recipe_file_may_spell_its_secret_with_escapes() {
    let secrets = Secrets::among(
        &variables(&[("A_TOKEN", "quo\"ted")]),
        &Variables::default(),
    );
    assert_eq!(
        secrets.public_recipe_file("A_TOKEN = 'quo\"ted' # stays"),
        "A_TOKEN = '***A_TOKEN***' # stays"
    );
    assert_eq!(
        secrets.public_recipe_file(r#"A_TOKEN = "quo\"ted""#),
        "A_TOKEN = \"***A_TOKEN***\"\n"
    );
}

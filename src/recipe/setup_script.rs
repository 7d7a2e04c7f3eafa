//! What a setup.py says of its package in plain words.

use crate::model::normalized_name;
use regex::Regex;
use std::sync::LazyLock;

/// The arguments of the last `setup(`, without what is in brackets among them.
fn arguments_of_setup(script: &str) -> Option<String> {
    let mut depth = 1;
    let with_depth = script.rsplit_once("setup(")?.1.chars().map(|it| {
        depth += i32::from("([{".contains(it)) - i32::from(")]}".contains(it));
        (it, depth)
    });
    Some(
        with_depth
            .take_while(|(_, depth)| *depth > 0)
            .filter(|(_, depth)| *depth == 1)
            .map(|(it, _)| it)
            .collect(),
    )
}

fn stated<'a>(key: &str, arguments: &'a str) -> Option<&'a str> {
    static STATED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\b(name|version)\s*=\s*["']([\w.+!-]+)["']\s*(?:,|$)"#).expect("valid")
    });
    Some(
        STATED
            .captures_iter(arguments)
            .find(|it| it[1] == *key)?
            .get(2)?
            .as_str(),
    )
}

/// The name may also be in a variable.
pub(super) fn name_in(script: &str) -> Option<String> {
    let arguments = arguments_of_setup(script)?;
    let of_variable = || {
        let variable = Regex::new(r"\bname\s*=\s*(\w+)\s*(?:,|$)")
            .expect("valid")
            .captures(&arguments)?;
        let assignment = Regex::new(&format!(
            r#"(?m)^\s*{}\s*=\s*["']([\w.-]+)["']\s*$"#,
            &variable[1]
        ))
        .ok()?;
        Some(assignment.captures(script)?[1].to_string())
    };
    stated("name", &arguments)
        .map(String::from)
        .or_else(of_variable)
}

/// As in `name-version`.
pub fn release_in(script: &str, has_other_settings: bool) -> Option<String> {
    let arguments = arguments_of_setup(script)?;
    let has_no_version =
        !has_other_settings && !arguments.contains("version") && !arguments.contains("**");
    let version = stated("version", &arguments).or(has_no_version.then_some("0.0.0"))?;
    Some(format!(
        "{}-{version}",
        normalized_name(stated("name", &arguments)?)
    ))
}

#[test]
fn only_plain_words_name_a_wheel() {
    let extension = "ext_modules=[CUDAExtension(name='ops._C', sources=['a.cu'])]";
    let named = |arguments: &str| {
        release_in(
            &format!("setup({extension}, {arguments})\nname = 'later'"),
            false,
        )
    };
    assert_eq!(
        named("name='Lab_Ops', version='1.2'").unwrap(),
        "lab-ops-1.2"
    );
    assert_eq!(named("name='ops'").unwrap(), "ops-0.0.0");
    assert_eq!(
        [
            named("name='ops' + suffix"),
            named("name='ops', version=read()")
        ],
        [None, None]
    );
    assert_eq!(
        name_in(&format!("NAME = 'Lab_Ops'\nsetup({extension}, name=NAME)")).unwrap(),
        "Lab_Ops"
    );
}

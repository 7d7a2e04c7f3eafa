//! Reads a source for what a compile would not tell: what assumes 32 lanes, what needs a port, and
//! what varies between builds.

use crate::model::{NEEDS_PORT, Shortfall, ShortfallKind, Warning, place_of};
use crate::repair::lanes;
use crate::rules::Rules;
use crate::source::{files_in, text_of};
use regex::Regex;
use std::collections::BTreeMap;
use std::path::Path;

const C_SUFFIXES: [&str; 11] = [
    "c", "cu", "cuh", "hip", "h", "hpp", "hh", "cpp", "cc", "inl", "inc",
];
/// Of each warning. A library of kernels for NVIDIA alone has tens of thousands.
const MAX_PLACES: usize = 1000;

pub struct Scanned {
    pub lanes: lanes::Scan,
    pub warnings: Vec<Warning>,
}

fn search(warning: &mut Warning, is_match: impl Fn(&str) -> bool, file: &str, text: &str) {
    let lines = text
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.trim_start().starts_with("//") && is_match(line));
    let room = MAX_PLACES - warning.places.len();
    warning.places.extend(
        lines
            .take(room)
            .map(|(index, line)| place_of(file, index, line)),
    );
}

/// Reads `folder`, and names files as seen from `root`.
/// `fixes_time` tells whether the compilers take __DATE__ and __TIME__ from SOURCE_DATE_EPOCH.
pub fn scan(root: &Path, folder: &Path, steps: &str, fixes_time: bool, rules: &Rules) -> Scanned {
    let in_c = Regex::new(if fixes_time {
        r"\b__TIMESTAMP__\b"
    } else {
        r"\b__(?:TIMESTAMP|TIME|DATE)__\b"
    })
    .expect("valid");
    let in_scripts = Regex::new(concat!(
        r"^[^#]*(?:\b(?:(?:random|secrets)\.\w+|rand(?:int|range)|getrandbits|uuid[14]|urandom|",
        r"time\.(?:time\w*|ctime|asctime|strftime)",
        r"|(?:datetime|date)\.(?:now|utcnow|today)|gethostname|getuser|getpid)\(",
        r"|\$\{?RANDOM|\$\(date|/dev/urandom)"
    ))
    .expect("valid");
    let warning = |kind: &str, message| Warning {
        kind: kind.into(),
        message,
        places: Vec::new(),
    };
    let varying =
        "these lines may make each build differ; `dcuforge rebuild` tells whether they do";
    let mut unrepeatable = warning("unrepeatable", varying.into());
    let ports = rules.kinds.iter().flat_map(|kind| &kind.ports);
    let mut ports: Vec<_> = ports
        .map(|it| {
            (
                &it.pattern,
                warning(
                    NEEDS_PORT,
                    format!("{} needs a port wherever it is compiled", it.what),
                ),
            )
        })
        .collect();
    search(
        &mut unrepeatable,
        |line| in_scripts.is_match(line),
        "the recipe's steps",
        steps,
    );
    let mut warps = lanes::Scan::default();
    for path in files_in(folder, usize::MAX) {
        let is_c = path.extension().is_some_and(|it| {
            C_SUFFIXES
                .iter()
                .any(|known| it.eq_ignore_ascii_case(known))
        });
        let is_script = ["setup.py", "Makefile"]
            .iter()
            .any(|name| path.ends_with(name));
        let Some(text) = (is_c || is_script).then(|| text_of(&path)).flatten() else {
            continue;
        };
        let file = path.strip_prefix(root).unwrap_or(&path).to_string_lossy();
        search(
            &mut unrepeatable,
            |line| if is_c { &in_c } else { &in_scripts }.is_match(line),
            &file,
            &text,
        );
        if is_c {
            warps.add(&file, &text);
            for (pattern, warning) in ports
                .iter_mut()
                .filter(|(pattern, _)| pattern.is_match(&text))
            {
                search(warning, |line| pattern.is_match(line), &file, &text);
            }
        }
    }
    let warnings = [unrepeatable]
        .into_iter()
        .chain(ports.into_iter().map(|it| it.1));
    Scanned {
        lanes: warps,
        warnings: warnings.filter(|it| !it.places.is_empty()).collect(),
    }
}

/// Each with the value that turns it on.
fn variables_in(script: &str) -> Vec<(&str, &str)> {
    let variable = Regex::new(concat!(
        r#"(?:(?<holder>\w+) *= *[\w.]*)?(?:environ|getenv)[^\n"']{0,6}["']"#,
        r#"(?<switch>(?:\w*_)?(?:(?:FORCE|WITH|USE|BUILD|"#,
        r#"ENABLE|COMPILE)(?:_\w+)?_(?:CUDA|GPU|HIP|ROCM|OPS)"#,
        r#"|\w+_EXT(?:ENSIONS?)?|FORCE_BUILD))["']"#,
        r#"(?:[^\n=]{0,30}==\s*["'](?<value>\w+)["'])?"#
    ))
    .expect("valid");
    let is_negative = Regex::new(r"(^|_)(NO|NOT|SKIP|DISABLE|ONLY|CPU)_").expect("valid");
    let compared_with = |holder: regex::Match| {
        let comparison = Regex::new(&format!(
            r#"\b{}(?:\.\w+\(\))? *== *["'](\w+)["']"#,
            holder.as_str()
        ))
        .ok()?;
        comparison.captures(script)?.get(1)
    };
    let is_on = |value: &&str| ["1", "true", "on", "yes"].contains(&value.to_lowercase().as_str());
    let found = variable
        .captures_iter(script)
        .filter(|found| !is_negative.is_match(&found["switch"]));
    let with_value = found.filter_map(|found| {
        let value = found
            .name("value")
            .or_else(|| compared_with(found.name("holder")?));
        Some((
            found.name("switch")?.as_str(),
            value.map(|it| it.as_str()).filter(is_on).unwrap_or("1"),
        ))
    });
    with_value.collect()
}

/// The variables and options by which a setup.py may turn its GPU code on.
pub fn switches(folder: &Path, target: &str) -> Vec<Shortfall> {
    let shortfall =
        |kind, detail: String| Shortfall::new(kind, target, &format!("so far; setup.py {detail}"));
    let text = text_of(&folder.join("setup.py")).unwrap_or_default();
    let variables = variables_in(&text).into_iter().map(|(switch, on)| {
        let values = vec![("switch", switch.into()), ("on", on.into())];
        Shortfall {
            values,
            ..shortfall(
                ShortfallKind::SwitchOff,
                format!("reads the switch {switch}={on}"),
            )
        }
    });
    let option =
        Regex::new(r#"["'](--(?:with[-_])?(?:cuda|gpu)[\w-]*)["'] in sys\.argv"#).expect("valid");
    let options = option.captures_iter(&text).map(|found| {
        shortfall(
            ShortfallKind::OptionOff,
            format!("takes --build-arg={}", &found[1]),
        )
    });
    let each_once: BTreeMap<_, _> = variables
        .chain(options)
        .map(|it| (it.message.clone(), it))
        .collect();
    each_once.into_values().collect()
}

#[test]
fn a_switch_is_found_with_the_value_that_it_is_compared_with() {
    let script = "wanted = os.getenv('LAB_EXT')\n\
        if wanted == 'True' or os.environ.get('WITH_OPS', '0') == 'on': pass
        os.environ['USE_CUDA'], os.getenv('LAB_NO_EXT'), os.getenv('CUDA_HOME')";
    assert_eq!(
        variables_in(script),
        [("LAB_EXT", "True"), ("WITH_OPS", "on"), ("USE_CUDA", "1")]
    );
}

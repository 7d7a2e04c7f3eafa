//! A build's report, for people.

use crate::artifact::ARCHIVE_ENDING;
use crate::model::{
    Artifact, Attempt, Check, ChosenRoute, Finding, NEEDS_PORT, Recipe, Report, Route, Situation,
    Status, Target, Times, Verdict, listed,
};
use crate::recipe::Others;
use crate::repair::first_fixes;
use crate::rules::{Language, OTHER, Rules};
use crate::toolchain;
use std::collections::BTreeMap;
use std::path::Path;

pub fn heading(recipe: &Recipe, toolchain: &str, targets: &[Target]) -> String {
    let version = recipe
        .version
        .as_ref()
        .map(|version| format!(" {version}"))
        .unwrap_or_default();
    let targets: Vec<_> = targets.iter().map(ToString::to_string).collect();
    let targets = if targets.is_empty() {
        String::new()
    } else {
        format!(" · {}", targets.join(", "))
    };
    format!("{}{version}{targets} · {toolchain}", recipe.shown_name())
}

pub fn failed_attempt(number: usize, attempt: &Attempt, rules: &Rules) -> String {
    let language = rules.language;
    let failed = language.pick(
        format!("attempt {number} failed"),
        format!("第 {number} 次尝试失败"),
    );
    let mut lines = Vec::new();
    for finding in &attempt.findings {
        let lead = if lines.is_empty() {
            &failed
        } else {
            language.pick("and", "另有")
        };
        lines.push(format!("{lead}: {}", title(finding, language)));
        let trials = |kept: bool| {
            let trials = attempt
                .trials
                .iter()
                .filter(|trial| trial.kind == finding.kind && trial.kept == kept);
            trials.map(|trial| trial.fix.clone()).collect::<Vec<_>>()
        };
        let applied = trials(true);
        let useless = trials(false);
        lines.extend(explanation(finding, language));
        if !useless.is_empty() {
            lines.push(format!(
                "  {}: {}",
                language.pick("did not help", "无效"),
                useless.join(", ")
            ));
        }
        if !applied.is_empty() {
            let lead = language.pick("dcuforge applied", "dcuforge 已应用");
            lines.push(format!("  {lead} {}. {}", applied.join(", "), finding.fix));
            continue;
        }
        let is_untried = |fix: &String| attempt.trials.is_empty() && !attempt.fixes.contains(fix);
        let untried: Vec<_> = first_fixes(rules, finding)
            .into_iter()
            .filter(is_untried)
            .collect();
        let untried = if untried.is_empty() {
            String::new()
        } else {
            format!("{}. ", untried.join(", "))
        };
        lines.push(format!(
            "  {}: {untried}{}",
            language.pick("fix", "解决"),
            finding.fix
        ));
    }
    if lines.is_empty() {
        failed
    } else {
        lines.join("\n")
    }
}

pub fn title(finding: &Finding, language: Language) -> String {
    let kind = &finding.kind;
    let count = finding.count;
    let one_cause = if kind == OTHER {
        ""
    } else {
        language.pick(", one cause", "，同一原因")
    };
    match count {
        1 => kind.clone(),
        _ => format!(
            "{kind} ({count} {}{one_cause})",
            language.pick("errors", "个错误")
        ),
    }
}

pub fn explanation(finding: &Finding, language: Language) -> Vec<String> {
    let chain = finding.short_chain().join(" → ");
    let lines = [
        &chain,
        &finding.cause,
        &format!(
            "{}: {}",
            language.pick("first error", "首个错误"),
            finding.message
        ),
    ];
    lines
        .iter()
        .filter(|line| !line.is_empty())
        .map(|line| format!("  {line}"))
        .collect()
}

/// None if nothing is known.
pub fn situation(situation: &Situation, language: Language) -> Option<String> {
    let facts: Vec<_> = situation
        .shown()
        .map(|(name, value)| format!("{} {value}", name.replace('_', " ")))
        .collect();
    (!facts.is_empty()).then(|| {
        format!(
            "  {}: {}",
            language.pick("situation", "情况"),
            facts.join(", ")
        )
    })
}

pub fn check_lines(checks: &[Check]) -> impl Iterator<Item = String> {
    let width = checks
        .iter()
        .map(|check| check.name.len())
        .max()
        .unwrap_or(0);
    checks.iter().map(move |check| {
        let result = match check.result {
            Verdict::Pass => "pass",
            Verdict::Fail => "fail",
            Verdict::Unknown => "unknown",
        };
        format!("  {result:7} {:width$} {}", check.name, check.detail)
    })
}

pub fn warning_lines(report: &Report) -> impl Iterator<Item = String> {
    report
        .warnings
        .iter()
        .map(|warning| format!("warning: {}{}", warning.message, listed(&warning.places)))
}

pub fn translated_ptx(report: &Report) -> Option<String> {
    let diff = report
        .attempts
        .last()
        .map(|it| format!(" The diff is in {}", it.log))
        .unwrap_or_default();
    let lines = if report.ptx.len() == 1 {
        "1 line".into()
    } else {
        format!("{} lines", report.ptx.len())
    };
    (!report.ptx.is_empty()).then(|| format!("Inline PTX was translated on {lines}.{diff}"))
}

pub fn how_built(report: &Report) -> Vec<String> {
    if report.status == Status::Cached {
        return vec![format!(
            "cached: nothing has changed since the last build ({:.1} s)",
            report.seconds
        )];
    }
    let attempts = match report.attempts.len() {
        1 => "1 attempt".into(),
        count => format!("{count} attempts"),
    };
    let fixes = if report.fixes.is_empty() {
        String::new()
    } else {
        format!(", with {}", report.fixes.join(", "))
    };
    let Times {
        image,
        prepare,
        compile,
        check,
    } = report.times;
    let objects = &report.objects;
    let times = [
        ("image", image),
        ("prepare", prepare),
        ("compile", compile),
        ("check", check),
    ];
    let times: Vec<_> = times
        .iter()
        .filter(|it| it.1 >= 0.5)
        .map(|(name, it)| format!("{name} {it:.0} s"))
        .collect();
    vec![
        format!("built in {:.0} s and {attempts}{fixes}", report.seconds),
        format!("  time    {}", times.join(", ")),
        format!(
            "  objects {} reused, {} compiled ({} with precompiled headers)",
            objects.reused, objects.compiled, objects.with_precompiled_headers
        ),
    ]
}

/// They may be why a build failed.
pub fn ports(report: &Report) -> impl Iterator<Item = String> {
    warning_lines(report)
        .zip(&report.warnings)
        .filter(|(_, warning)| warning.kind == NEEDS_PORT)
        .map(|(text, _)| text)
}

pub fn tally(reports: &[&Report]) -> String {
    let names = |has_failed: bool| {
        let reports = reports
            .iter()
            .filter(|report| (report.status == Status::Failed) == has_failed);
        reports
            .map(|report| report.package.as_deref().unwrap_or(&report.recipe))
            .collect::<Vec<_>>()
    };
    let built = names(false);
    let failed = names(true);
    let ending = if failed.is_empty() {
        format!(": {}", built.join(", "))
    } else {
        format!("; failed: {}", failed.join(", "))
    };
    format!("{} of {} built{ending}", built.len(), reports.len())
}

pub fn other_requirements(others: &Others) -> Vec<String> {
    let parts = [
        (
            "These exist for CUDA alone, and are set aside; look for the vendor's build, or do \
             without",
            &others.cuda_only,
        ),
        (
            "These come with the toolchain, and are set aside; pip would replace them",
            &others.from_toolchain,
        ),
        (
            "These are the vendor's builds, and come from there; `dcuforge build NAME==VERSION` \
             builds the public source",
            &others.from_vendor,
        ),
        (
            "These are conda's, with no known twin in the Python index; get them from conda, or \
             put them in the `pip:` list",
            &others.for_conda,
        ),
        ("The rest is for pip", &others.for_pip),
    ];
    let parts = parts.into_iter().filter(|(_, lines)| !lines.is_empty());
    let lists = parts.map(|(title, lines)| format!("{title}:\n  {}", lines.join("\n  ")));
    lists
        .chain(
            others
                .warnings
                .iter()
                .map(|warning| format!("warning: {warning}")),
        )
        .collect()
}

/// The pip of the Python that was built for.
pub fn pip(python: Option<&Path>) -> String {
    python.map_or("pip".into(), |it| {
        format!(
            "{} -m pip",
            shlex::try_quote(&it.to_string_lossy()).unwrap_or_default()
        )
    })
}

fn route_line(route: &ChosenRoute) -> String {
    let name = match route.name {
        Route::Cuda => "CUDA",
        Route::Hip => "HIP",
    };
    format!("It took the {name} route, because {}.", route.reason)
}

pub fn built(report: &Report) -> String {
    let mut lines = how_built(report);
    lines.extend(check_lines(&report.checks));
    lines.extend(report.route.iter().map(route_line));
    lines.extend(
        report
            .lanes
            .iter()
            .map(|it| format!("A warp has {} lanes, because {}.", it.width, it.reason)),
    );
    lines.extend(translated_ptx(report));
    lines.extend(warning_lines(report));
    let Some((artifact, listings)) = report.artifacts.split_first() else {
        return lines.join("\n");
    };
    let is_archive = artifact.path.ends_with(ARCHIVE_ENDING);
    if report.compile_only && is_archive {
        lines.push(
            "This archive is compile-only. For a card, build with a DTK or ROCm toolchain.".into(),
        );
    } else if report.compile_only {
        lines.push(
            "This wheel is compile-only: it runs only with --emulate. For a card, build with a \
             DTK or ROCm toolchain."
                .into(),
        );
    }
    if let Some(inplace) = &report.inplace {
        for path in &inplace.copied {
            lines.push(format!("copied {}", path.display()));
        }
        for path in &inplace.kept {
            lines.push(format!(
                "kept your {}, though the build made one",
                path.display()
            ));
        }
    }
    lines.extend(
        listings
            .iter()
            .map(|listing| format!("wrote {}", listing.path)),
    );
    lines.join("\n")
}

fn quoted(paths: &[&str]) -> String {
    shlex::try_join(paths.iter().copied()).unwrap_or_default()
}

/// What a variable leads to gets a folder of its own: there it replaces no file, and mixes with no
/// other build's.
fn unpacking(archive: &Artifact, exports: &BTreeMap<String, String>) -> String {
    let own = format!("~/.local/opt/dcuforge-{}", &archive.sha256[..12]);
    let folder = if exports.is_empty() { "~/.local" } else { &own };
    let unpack = format!(
        "mkdir -p {folder} && tar -xf {} --strip-components=1 -C {folder}",
        quoted(&[&archive.path])
    );
    exports.iter().fold(unpack, |line, (name, inside)| {
        format!("{line} && export {name}={folder}/{inside}")
    })
}

/// One command for all the wheels, and one for each archive.
pub fn commands(reports: &[&Report], pip: &str) -> Vec<String> {
    let artifacts = reports
        .iter()
        .filter_map(|report| Some((report.artifacts.first()?, &report.exports)));
    let (archives, wheels): (Vec<_>, Vec<_>) =
        artifacts.partition(|(it, _)| it.path.ends_with(ARCHIVE_ENDING));
    let wheels: Vec<_> = wheels
        .into_iter()
        .map(|(wheel, _)| wheel.path.as_str())
        .collect();
    let mut lines: Vec<_> = archives
        .into_iter()
        .map(|(archive, exports)| unpacking(archive, exports))
        .collect();
    if let Some(report) = reports.first().filter(|_| !wheels.is_empty()) {
        if report.toolchain != toolchain::HOST {
            lines.push(format!(
                "Install where the torch of {} is, or let `dcuforge run --with` do it:",
                report.toolchain
            ));
        }
        // Without --no-deps, pip may replace the vendor's torch with one for CUDA.
        lines.push(format!("{pip} install --no-deps {}", quoted(&wheels)));
    }
    lines
}

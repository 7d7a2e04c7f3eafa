//! What nvcc says of itself. Build tools know it by these very words.

use super::architecture::LISTED;
use super::options::{self, Meaning, Question, Takes};
use super::request::Request;
use super::toolkit::Toolkit;

pub fn answer(question: Question, toolkit: &Toolkit) -> String {
    let listed = |prefix| LISTED.map(|number| format!("{prefix}_{number}\n")).concat();
    match question {
        Question::Version => version(&toolkit.version),
        Question::Architectures => listed("compute"),
        Question::Codes => listed("sm"),
        Question::Help => help() + "\nArchitectures:\n" + &listed("compute") + &listed("sm"),
    }
}

/// Some scripts count its lines.
fn version(version: &str) -> String {
    let release = version.rsplit_once('.').map_or(version, |(it, _)| it);
    format!(
        "nvcc: NVIDIA (R) Cuda compiler driver\n\
         This is dcuforge's stand-in for it, and no product of NVIDIA's\n\
         It compiles for Hygon DCUs and AMD GPUs\n\
         Cuda compilation tools, release {release}, V{version}\n\
         Build cuda_{release}.r{release}/dcuforge\n"
    )
}

fn help() -> String {
    let mut text = String::from("Usage  : nvcc [options] <inputfile>\n\n");
    for option in options::all() {
        let short = Some(option.short).filter(|it| !it.is_empty());
        let value = match option.takes {
            Takes::Nothing => String::new(),
            Takes::Value => " VALUE".into(),
            Takes::OneOf(values) | Takes::ListOf(values) => format!(" {}", values.join("|")),
            Takes::List | Takes::Arguments => " VALUE,...".into(),
        };
        let fate = match option.meaning {
            Meaning::Dropped => ": has no effect".into(),
            Meaning::Refused(reason) => format!(": is refused, since {reason}"),
            _ => String::new(),
        };
        let (long, short) = (option.long, short.unwrap_or(option.long));
        text += &format!("--{long}{value} (-{short}){fate}\n");
    }
    text
}

/// What `--verbose` prints before the steps. CMake learns the toolkit's folders and its default
/// architecture from it, and takes the step that has `LIBRARIES` for the link.
pub fn verbose_lines(request: &Request, toolkit: &Toolkit) -> Vec<String> {
    let quoted = |flag: String| shlex::try_quote(&flag).unwrap_or_default().into_owned();
    vec![
        format!("_HERE_={}/bin", toolkit.folder),
        format!("TOP={}", toolkit.folder),
        format!("INCLUDES={}", quoted(toolkit.include_flag())),
        format!(
            "LIBRARIES={}",
            quoted(format!("-L{}", toolkit.library_folder()))
        ),
        format!("ARCH=-arch compute_{}", request.architectures.chosen()),
    ]
}

//! What a build script in Python says about ROCm. It is read as tokens, and never run.

use crate::files::{Files, Sighting, has_suffix, text_of};
use regex::Regex;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("valid")
}

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"#.*|(?s:"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?''')"#,
        r#"|"(?:\\(?s:.)|[^\\"\n])*"|'(?:\\(?s:.)|[^\\'\n])*'"#,
        r"|\\\n|\n|[0-9A-Za-z_]+|\S"
    ))
});
/// These are matched against a statement's `code`.
static ASKS_FOR_ROCM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"version (?:\. hip |, "hip")|[ "](?:ROCM_HOME|ROCM_PATH|IS_HIP_EXTENSION)[ "]"#,
        r#"| hipify(?:_python)? [(.]|[/"]hipcc"|\.hip""#
    ))
});
static ASKS_FOR_CUDA: LazyLock<Regex> = LazyLock::new(|| pattern(r"version \. cuda "));
static SOURCE_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""([^" ]*\.(?:cu|hip|cpp|cc|cxx))""#));

struct Statement {
    line: usize,
    indent: usize,
    /// Its tokens, with a space around each. A string is in double quotes. It is emptied if it has
    /// more than one word, since it is then for people.
    code: String,
}

impl Statement {
    fn starts_with(&self, keywords: &[&str]) -> bool {
        let first = self.code.split_whitespace().next();
        first.is_some_and(|first| keywords.contains(&first))
    }

    fn is_import(&self) -> bool {
        self.starts_with(&["import", "from"])
    }
}

fn statements_in(text: &str) -> Vec<Statement> {
    let mut statements: Vec<Statement> = Vec::new();
    let (mut line, mut line_start, mut open_brackets, mut is_begun) = (1, 0, 0_usize, false);
    for found in TOKEN.find_iter(text) {
        let token = found.as_str();
        if token == "\n" {
            is_begun &= open_brackets > 0;
            line_start = found.end();
        } else if !token.starts_with(['#', '\\']) {
            if !is_begun {
                let (indent, code) = (found.start() - line_start, " ".into());
                statements.push(Statement { line, indent, code });
                is_begun = true;
            }
            match token {
                "(" | "[" | "{" => open_brackets += 1,
                ")" | "]" | "}" => open_brackets = open_brackets.saturating_sub(1),
                _ => {}
            }
            let code = &mut statements.last_mut().expect("begun").code;
            code.push_str(&spelling_of(token));
            code.push(' ');
        }
        line += token.matches('\n').count();
    }
    statements
}

fn spelling_of(token: &str) -> String {
    let content = token.trim_matches(['"', '\'']);
    match content {
        _ if content == token => token.into(),
        _ if content.contains(char::is_whitespace) => "\"\"".into(),
        _ => format!("\"{content}\""),
    }
}

struct Module {
    file: PathBuf,
    statements: Vec<Statement>,
}

impl Module {
    fn read(file: &Path) -> Self {
        Self {
            file: file.into(),
            statements: statements_in(&text_of(file)),
        }
    }

    fn uses_torchs_builder(&self) -> bool {
        let mut statements = self.statements.iter();
        statements.any(|it| it.code.contains(" cpp_extension "))
    }

    fn sighting(&self, statement: &Statement) -> Sighting {
        Sighting {
            file: self.file.clone(),
            line: Some(statement.line),
            text: String::new(),
        }
    }

    /// The expressions that hold the answer to a question: torch's own, and variables.
    fn answers_to(&self, question: &Regex, torchs: &[&'static str]) -> BTreeSet<&str> {
        let asking = self.statements.iter().filter_map(|statement| {
            let (variable, value) = statement.code.split_once(" =")?;
            let is_plain = ![" is None ", " or ", " if "]
                .iter()
                .any(|it| value.contains(it));
            (is_plain && !value.starts_with(" not ") && question.is_match(value))
                .then_some(variable.trim())
        });
        asking.chain(torchs.iter().copied()).collect()
    }

    fn extension_for_cuda_alone(&self) -> Option<Sighting> {
        let cuda = self.answers_to(&ASKS_FOR_CUDA, &["torch . version . cuda"]);
        let torchs = ["torch . version . hip", "IS_HIP_EXTENSION", "ROCM_HOME"];
        let rocm = self.answers_to(&ASKS_FOR_ROCM, &torchs);
        let excludes_rocm = |test: &str| {
            let denied = test.strip_prefix("not ").or(test.strip_suffix(" is None"));
            denied.is_some_and(|it| rocm.contains(it))
                || cuda.contains(test.strip_suffix(" is not None").unwrap_or(test))
        };
        let is_for_cuda_alone = |statement: &Statement| {
            let condition = statement.code.strip_prefix(" if ")?.strip_suffix(" : ")?;
            Some(!condition.contains(" or ") && condition.split(" and ").any(excludes_rocm))
        };
        let mut rest = &self.statements[..];
        while let [first, after @ ..] = rest {
            rest = after;
            if is_for_cuda_alone(first) != Some(true) {
                continue;
            }
            let length = after.iter().take_while(|it| it.indent > first.indent);
            let (block, after_block) = after.split_at(length.count());
            let has_alternative = after_block
                .first()
                .is_some_and(|it| it.indent == first.indent && it.starts_with(&["else", "elif"]));
            // A script may also have a block for each kind of torch.
            let adds = |it: &Statement| it.code.contains(" append ( CUDAExtension ( ");
            if !has_alternative && block.iter().any(adds) {
                return Some(self.sighting(first));
            }
            rest = after_block;
        }
        None
    }
}

pub struct Script {
    modules: Vec<Module>,
    pub uses_torch: bool,
}

impl Script {
    /// setup.py, the modules beside it that it imports, and those in the packages that it imports
    /// which use torch's builder.
    pub fn of_project(folder: &Path, files: &Files) -> Self {
        let setup = Module::read(&folder.join("setup.py"));
        let imports = setup.statements.iter().filter(|it| it.is_import());
        let imported: BTreeSet<_> = imports.flat_map(|it| it.code.split(' ')).collect();
        let helper = |file: &PathBuf| {
            let relative = file.strip_prefix(folder).ok()?;
            let top = Path::new(relative.iter().next()?).file_stem()?.to_str()?;
            let module = (top != "setup" && imported.contains(top)).then(|| Module::read(file))?;
            (file.parent() == Some(folder) || module.uses_torchs_builder()).then_some(module)
        };
        let python_files = files.all().filter(|file| has_suffix(file, &["py"]));
        let mut modules: Vec<_> = python_files.filter_map(helper).collect();
        modules.insert(0, setup);
        Self {
            uses_torch: modules.iter().any(Module::uses_torchs_builder),
            modules,
        }
    }

    pub fn of_caller(file: &Path) -> Self {
        Self {
            modules: vec![Module::read(file)],
            uses_torch: true,
        }
    }

    /// A name that is only imported makes no branch.
    pub fn branch_for_rocm(&self) -> Option<Sighting> {
        let asks = |it: &&Statement| !it.is_import() && ASKS_FOR_ROCM.is_match(&it.code);
        self.modules
            .iter()
            .find_map(|module| Some(module.sighting(module.statements.iter().find(asks)?)))
    }

    /// An `if` that adds an extension, does not hold on ROCm, and has no `else`.
    pub fn extension_for_cuda_alone(&self) -> Option<Sighting> {
        let mut modules = self.modules.iter();
        modules.find_map(Module::extension_for_cuda_alone)
    }

    /// The strings that end as a source's name does. Patterns and parts of names are among them.
    pub fn named_sources(&self) -> BTreeSet<&str> {
        let statements = self.modules.iter().flat_map(|it| &it.statements);
        statements
            .flat_map(|it| SOURCE_NAME.captures_iter(&it.code))
            .filter_map(|found| Some(found.get(1)?.as_str()))
            .collect()
    }
}

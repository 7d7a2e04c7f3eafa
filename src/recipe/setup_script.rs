//! The name and the version that a setup.py states as literals. The script is parsed, never run.

use crate::model::normalized_name;
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{Expr, ExprCall, ModModule, PySourceType, Stmt};
use ruff_python_parser::{Mode, Parsed, lexer, parse_unchecked_source};
use std::collections::HashMap;

/// PyTorch's own setup.py is a tenth of this.
const MAX_SCRIPT_BYTES: usize = 1 << 20;
/// Walking and freeing a syntax tree recurse, and a statement's tree is no deeper than it is long.
const MAX_STATEMENT_TOKENS: usize = 10_000;
/// Enough for a tree of that depth.
const STACK_BYTES: usize = 64 << 20;

/// What the script's last call of `setup` is given.
#[derive(Default)]
struct Metadata {
    name: Option<String>,
    /// For `name=VARIABLE`, the first literal that is assigned to it.
    name_by_variable: Option<String>,
    version: Option<String>,
    /// By `version`, by an argument such as `use_scm_version`, or by `**kwargs`.
    may_set_version: bool,
}

/// The name may also be in a variable.
pub(super) fn name_in(script: &str) -> Option<String> {
    let metadata = read(script)?;
    metadata.name.or(metadata.name_by_variable)
}

/// As in `name-version`. Other settings are those of a setup.cfg or a pyproject.toml.
pub fn release_in(script: &str, has_other_settings: bool) -> Option<String> {
    let metadata = read(script)?;
    let version = match &metadata.version {
        Some(version) => version,
        None if has_other_settings || metadata.may_set_version => return None,
        None => "0.0.0",
    };
    Some(format!("{}-{version}", normalized_name(&metadata.name?)))
}

/// None if the script calls no `setup`, or is over the limits.
fn read(script: &str) -> Option<Metadata> {
    if script.len() > MAX_SCRIPT_BYTES {
        return None;
    }
    let read = || {
        let module = parse(script)?;
        let mut finder = Finder::default();
        finder.visit_body(module.suite());
        finder.metadata()
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, read).ok()?.join().ok()?
    })
}

/// The parser recovers from errors, so it also reads the `setup` call of a script for Python 2.
fn parse(script: &str) -> Option<Parsed<ModModule>> {
    if has_overlong_statement(script) {
        return None;
    }
    let module = parse_unchecked_source(script, PySourceType::Python);
    // In GBK, Big5 and Shift JIS, the second byte of a character may read as a backslash.
    const MISREAD_CHARACTER: &str = "\u{fffd}\\";
    if module.has_valid_syntax() || !script.contains(MISREAD_CHARACTER) {
        return Some(module);
    }
    parse(&script.replace(MISREAD_CHARACTER, "?"))
}

fn has_overlong_statement(script: &str) -> bool {
    let mut lexer = lexer::lex(script, Mode::Module);
    let mut length = 0;
    while length <= MAX_STATEMENT_TOKENS {
        match lexer.next_token() {
            TokenKind::EndOfFile => return false,
            TokenKind::Newline => length = 0,
            TokenKind::Comment | TokenKind::NonLogicalNewline => {}
            _ => length += 1,
        }
    }
    true
}

/// A string literal that can be a name or a version.
fn literal(expression: &Expr) -> Option<&str> {
    let text = expression.as_string_literal_expr()?.value.to_str();
    let is_allowed = |it: char| it.is_alphanumeric() || "_.+!-".contains(it);
    (!text.is_empty() && text.chars().all(is_allowed)).then_some(text)
}

/// `setup`, `setuptools.setup`, or a wrapper such as `skbuild_setup`.
fn is_setup(function: &Expr) -> bool {
    match function {
        Expr::Name(name) => name.id.ends_with("setup"),
        Expr::Attribute(attribute) => attribute.attr.ends_with("setup"),
        _ => false,
    }
}

#[derive(Default)]
struct Finder<'a> {
    last_call: Option<&'a ExprCall>,
    /// The first literal that each variable is assigned.
    variables: HashMap<&'a str, &'a str>,
}

impl<'a> Visitor<'a> for Finder<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        if let Stmt::Assign(assignment) = statement
            && let Some(value) = literal(&assignment.value)
        {
            for variable in assignment.targets.iter().filter_map(Expr::as_name_expr) {
                self.variables.entry(variable.id.as_str()).or_insert(value);
            }
        }
        walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Call(call) if is_setup(&call.func) => self.last_call = Some(call),
            _ => walk_expr(self, expression),
        }
    }
}

impl Finder<'_> {
    fn metadata(&self) -> Option<Metadata> {
        let mut metadata = Metadata::default();
        for keyword in &self.last_call?.arguments.keywords {
            let key = keyword.arg.as_ref().map(|it| it.as_str());
            metadata.may_set_version |= key.is_none_or(|key| key.contains("version"));
            match (key, &keyword.value) {
                (Some("name"), Expr::Name(variable)) => {
                    let value = self.variables.get(variable.id.as_str());
                    metadata.name_by_variable = value.map(|it| it.to_string());
                }
                (Some("name"), value) => metadata.name = literal(value).map(String::from),
                (Some("version"), value) => metadata.version = literal(value).map(String::from),
                _ => {}
            }
        }
        Some(metadata)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CALL: &str = "setup(name='ops', version='1.2')\n";

    fn assert_is_read(script: &str) {
        let release = release_in(script, false);
        assert_eq!(release.as_deref(), Some("ops-1.2"), "{script:.200}");
        assert_eq!(name_in(script).as_deref(), Some("ops"), "{script:.200}");
    }

    #[test]
    fn only_plain_words_name_a_wheel() {
        let extension = "ext_modules=[CUDAExtension(name='ops._C', sources=['a.cu'])]";
        let named = |arguments: &str| {
            let script = format!("setup({extension}, {arguments})\nname = 'later'");
            release_in(&script, false)
        };
        assert_eq!(
            named("name='Lab_Ops', version='1.2'").unwrap(),
            "lab-ops-1.2"
        );
        assert_eq!(named("name='ops'").unwrap(), "ops-0.0.0");
        assert_eq!(named("name='ops' + suffix"), None);
        assert_eq!(named("name='ops', version=read()"), None);
        assert_eq!(named("name='ops', use_scm_version=True"), None);
        assert_eq!(named("name='ops', **more"), None);
        assert_eq!(release_in("setup(name='ops')", true), None);
        let by_variable = format!("NAME = 'Lab_Ops'\nsetup({extension}, name=NAME)");
        assert_eq!(name_in(&by_variable).unwrap(), "Lab_Ops");
    }

    #[test]
    fn strings_and_comments_are_not_code() {
        for script in [
            "setup(description='fast :)', name='ops', version='1.2')",
            "setup(description='in [0, 1', name='ops', version='1.2')",
            "setup(  # 1) the name\n name='ops',\n version='1.2'  # (see below\n)",
            "setup(\n # name='old',\n name='ops', version='1.2')",
            "setup(description=\"name='other', too\", name='ops', version='1.2')",
            "setup(name='ops', version='1.2')\n# setup(name='old', version='0.1')",
            "setup(name='ops', version='1.2')\nprint('setup() is done')",
            "setuptools.setup (name=('ops'), version='1.' '2')",
        ] {
            assert_is_read(script);
        }
        let unversioned = "setup(name='ops', description='a **fast** version')";
        assert_eq!(release_in(unversioned, false).unwrap(), "ops-0.0.0");
        let by_variable = "'''\nNAME = 'old'\n'''\nNAME = 'ops'  # on the index\nsetup(name=NAME)";
        assert_eq!(name_in(by_variable).unwrap(), "ops");
    }

    #[test]
    fn line_endings_and_encodings_do_not_matter() {
        assert_is_read("\u{feff}import os\r\nsetup(\r\n  name='ops',\r\n  version='1.2',\r\n)\r\n");
        assert_is_read("import os\rsetup(name='ops',\rversion='1.2')\r");
        // Latin-1, and Shift JIS.
        for author in [&b"Andr\xe9"[..], b"d\xe9\\'a", b"\x95\x5c"] {
            let script = [b"setup(author='", author, b"', name='ops', version='1.2')"].concat();
            assert_is_read(&String::from_utf8_lossy(&script));
        }
    }

    #[test]
    fn a_script_for_python_2_is_read() {
        for before in [
            "print 'building', x\n",
            "print >>sys.stderr, 'no CUDA'\n",
            "try:\n    import torch\nexcept ImportError, error:\n    raise Exit, `error`\n",
            "exec open('v.py').read() in scope\n",
            "os.chmod(path, 0755)\nif size <> 10L: pass\n",
            "def pair((a, b)):\n\tif a:\n\t    pass\n        return ur'\\d'\n",
            "if __name__ == '__main__':\n    print 'building'\n    ",
        ] {
            assert_is_read(&format!("{before}{CALL}"));
        }
        for argument in [
            "ur'x'",
            "`x`",
            "0755",
            "10L",
            "'C:\\users'",
            "a <> b",
            "lambda (a, b): a",
        ] {
            assert_is_read(&format!(
                "setup(other={argument}, name='ops', version='1.2')"
            ));
        }
    }

    #[test]
    fn no_depth_or_size_overflows_the_stack() {
        let nestings = [
            ("(", ")"),
            ("[", "]"),
            ("f(", ")"),
            ("-", ""),
            ("1+", ""),
            ("", ".a"),
            ("", "()"),
            ("lambda:", ""),
            ("f'{", "}'"),
        ];
        for (opening, closing) in nestings {
            let nested = |depth| {
                let (left, right) = (opening.repeat(depth), closing.repeat(depth));
                format!("{CALL}{left}x{right} = 1\n")
            };
            assert_is_read(&nested(MAX_STATEMENT_TOKENS / 4 - 10));
            assert_eq!(name_in(&nested(100_000)), None);
        }
        let deepest = "-".repeat(MAX_STATEMENT_TOKENS - 1);
        assert_is_read(&format!("{CALL}{deepest}x\n"));
        assert_is_read(&format!("{CALL}{}", "(".repeat(MAX_STATEMENT_TOKENS - 10)));
        assert_is_read(&format!("{}{CALL}", "x = 1\n".repeat(20_000)));
        assert_eq!(
            name_in(&format!("{}{CALL}", "x = 1\n".repeat(1 << 20))),
            None
        );
    }
}

//! Reads the line tables.

use std::collections::HashMap;
use std::path::Path;

use super::syntax::{leading_number, number_after, string_after};
use crate::Location;

struct File {
    path: String,
    is_users: bool,
}

/// A place in a function, which may have been inlined.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// Each call that was inlined has a node of its own.
    pub node: usize,
    pub is_users: bool,
    path: &'a str,
    line: usize,
    column: usize,
}

impl Frame<'_> {
    /// Where the optimizer has merged two instructions, the line is 0.
    pub fn is_users_line(&self) -> bool {
        self.is_users && self.line > 0
    }

    pub fn location(&self) -> Location {
        Location {
            file: self.path.into(),
            line: self.line,
            column: self.column,
        }
    }
}

pub struct Places<'a> {
    /// In the order of their numbers.
    nodes: Vec<(usize, &'a str)>,
    files: HashMap<usize, File>,
}

impl<'a> Places<'a> {
    /// `lines` are those of the module's metadata.
    pub fn new(lines: &[&'a str], is_users: &dyn Fn(&str) -> bool) -> Self {
        let numbered = |line: &&'a str| {
            let (name, node) = line.strip_prefix('!')?.split_once(" = ")?;
            Some((name.parse().ok()?, node))
        };
        let nodes: Vec<(usize, &str)> = lines.iter().filter_map(numbered).collect();
        let file = |&(number, node): &(usize, &str)| {
            let fields = node.strip_prefix("!DIFile(")?;
            let name = string_after(fields, "filename: \"")?;
            let path = Path::new(&string_after(fields, "directory: \"")?).join(name);
            let path = path.to_string_lossy().into_owned();
            let is_users = is_users(&path);
            Some((number, File { path, is_users }))
        };
        let files = nodes.iter().filter_map(file).collect();
        Self { nodes, files }
    }

    fn node(&self, number: usize) -> Option<&'a str> {
        let at = self.nodes.binary_search_by_key(&number, |it| it.0).ok()?;
        Some(self.nodes[at].1)
    }

    /// Of a `DISubprogram`.
    pub fn name(&self, number: usize) -> Option<String> {
        string_after(self.node(number)?, "(name: \"")
    }

    /// Of a `DILocation` or a `DISubprogram`.
    pub fn frame(&self, number: usize) -> Option<Frame<'_>> {
        let node = self.node(number)?;
        let scope = match node.contains("!DILocation(") {
            true => self.node(number_after(node, "scope: !")?)?,
            false => node,
        };
        let file = self.files.get(&number_after(scope, " file: !")?)?;
        Some(Frame {
            node: number,
            is_users: file.is_users,
            path: &file.path,
            line: number_after(node, "line: ").unwrap_or(0),
            column: number_after(node, "column: ").unwrap_or(0),
        })
    }

    /// The innermost first, and then the calls that it was inlined at.
    pub fn frames(&self, location: Option<usize>) -> impl Iterator<Item = Frame<'_>> {
        const DEEPEST: usize = 4096;
        let caller = |number: &usize| number_after(self.node(*number)?, "inlinedAt: !");
        let numbers = std::iter::successors(location, caller).take(DEEPEST);
        numbers.filter_map(|it| self.frame(it))
    }

    /// The outermost frames in which two locations differ, and how many are around those.
    pub fn parting(&self, locations: [Option<usize>; 2]) -> Option<(usize, [Frame<'_>; 2])> {
        let [one, other] = locations.map(|it| Vec::from_iter(self.frames(it)).into_iter().rev());
        let mut frames = one.zip(other).map(<[Frame; 2]>::from).enumerate();
        frames.find(|(_, [one, other])| one.node != other.node)
    }

    /// The innermost line that the user wrote.
    pub fn users_line(&self, location: Option<usize>) -> Option<Location> {
        let frame = self.frames(location).find(Frame::is_users_line);
        frame.map(|it| it.location())
    }

    /// Where the statement with this `!llvm.loop` begins.
    pub fn start_of_loop(&self, number: usize) -> Option<Frame<'_>> {
        let members = self.node(number)?.split('!').filter_map(leading_number);
        members.filter_map(|it| self.frame(it)).next()
    }
}

//! Which module of a crate uses which. A name counts for the module that defines it, whatever
//! re-exports it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use syn::visit::{self, Visit};

/// From the crate's root.
pub type Names = Vec<String>;

#[derive(Default)]
struct Module {
    /// What each `use` brings in, as it is written.
    aliases: BTreeMap<String, Names>,
    /// Those of its code, and of each `use` that is no re-export.
    paths: BTreeSet<Names>,
}

fn is_for_tests(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().any(|attribute| match &attribute.meta {
        syn::Meta::List(list) => list.path.is_ident("cfg") && list.tokens.to_string() == "test",
        other => other.path().is_ident("test"),
    })
}

impl Module {
    fn add_use(&mut self, mut path: Names, tree: &syn::UseTree, is_reexport: bool) {
        let (name, alias) = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree, is_reexport);
            }
            syn::UseTree::Group(group) => {
                let add = |tree| self.add_use(path.clone(), tree, is_reexport);
                return group.items.iter().for_each(add);
            }
            syn::UseTree::Name(it) => (it.ident.to_string(), None),
            syn::UseTree::Rename(it) => (it.ident.to_string(), Some(it.rename.to_string())),
            syn::UseTree::Glob(_) => ("*".into(), None),
        };
        if name != "self" {
            path.push(name);
        }
        if !is_reexport {
            self.paths.insert(path.clone());
        }
        self.aliases
            .insert(alias.unwrap_or(path[path.len() - 1].clone()), path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let is_reexport = !matches!(item.vis, syn::Visibility::Inherited);
        if !is_for_tests(&item.attrs) {
            self.add_use(Names::new(), &item.tree, is_reexport);
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        assert!(
            item.content.is_none() || is_for_tests(&item.attrs),
            "{} needs a file",
            item.ident
        );
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        if !is_for_tests(&item.attrs) {
            visit::visit_item_fn(self, item);
        }
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        // A name alone may be a variable's.
        if path.segments.len() > 1 {
            self.paths.insert(
                path.segments
                    .iter()
                    .map(|it| it.ident.to_string())
                    .collect(),
            );
        }
        visit::visit_path(self, path);
    }
}

pub struct Crate(BTreeMap<Names, Module>);

impl Crate {
    /// Without its tests and its main.rs.
    pub fn read(sources: &Path) -> Self {
        let mut modules = BTreeMap::new();
        for file in walkdir::WalkDir::new(sources) {
            let file = file.unwrap().into_path();
            let relative = file.strip_prefix(sources).unwrap().to_str().unwrap();
            let Some(stem) = relative.strip_suffix(".rs") else {
                continue;
            };
            let steps = stem
                .split('/')
                .filter(|step| !["mod", "lib"].contains(step));
            let names: Names = steps.map(String::from).collect();
            if stem != "main" && !names.contains(&"tests".into()) {
                let mut module = Module::default();
                module
                    .visit_file(&syn::parse_file(&std::fs::read_to_string(file).unwrap()).unwrap());
                modules.insert(names, module);
            }
        }
        Self(modules)
    }

    /// The module that a path leads to, and whether it names an item there. None for another crate.
    fn resolve(&self, start: &Names, path: &[String]) -> Option<(Names, bool)> {
        let mut module = start.clone();
        for (depth, step) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(step)].concat();
            let alias = self.0[&module].aliases.get(step);
            match step.as_str() {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                "self" => {}
                _ if self.0.contains_key(&child) && (depth + 1 < path.len() || alias.is_none()) => {
                    module = child;
                }
                _ => match alias.filter(|alias| {
                    alias[0] != *step || alias.len() > 1 && self.0.contains_key(&child)
                }) {
                    Some(alias) if step != "*" => match self.resolve(&module, alias)? {
                        (other, false) => module = other,
                        item => return Some(item),
                    },
                    _ => return (depth > 0).then_some((module, true)),
                },
            }
        }
        Some((module, false))
    }

    /// Each module, with another whose items it uses.
    pub fn imports(&self) -> BTreeSet<(Names, Names)> {
        let mut imports = BTreeSet::new();
        for (user, module) in &self.0 {
            for (used, _) in module
                .paths
                .iter()
                .filter_map(|path| self.resolve(user, path))
            {
                if used != *user {
                    imports.insert((user.clone(), used));
                }
            }
        }
        imports
    }
}

/// The imports that lie on a cycle, or between two. Where two modules lie in different folders, it
/// is the folders that count.
pub fn cycles(imports: &BTreeSet<(Names, Names)>) -> BTreeSet<(String, String)> {
    let between_siblings = |(user, used): &(Names, Names)| {
        let shared = user.iter().zip(used).take_while(|(a, b)| a == b).count();
        let name = |names: &Names| match names.get(..=shared) {
            Some(child) => child.join("/"),
            None => names.join("/") + "/mod.rs",
        };
        (name(user), name(used))
    };
    let mut edges: BTreeSet<_> = imports.iter().map(between_siblings).collect();
    loop {
        let (users, used): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        let count = edges.len();
        edges.retain(|(from, to)| used.contains(from) && users.contains(to));
        if edges.len() == count {
            return edges;
        }
    }
}

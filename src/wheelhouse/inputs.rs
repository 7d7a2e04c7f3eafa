//! All that a cell's artifact depends on. Each toolchain and each source is looked at once, and only when asked for.

use super::{Cell, OfCell, Plan, Site, Slot, Task, Wheelhouse};
use crate::error::Result;
use crate::model::Recipe;
use crate::pipeline::{Builder, Options, program_key};
use crate::rules::Rules;
use crate::source::Fetcher;
use crate::system::{digest, file_name};
use crate::toolchain;
use std::path::PathBuf;
use std::sync::OnceLock;

type Once<T> = Vec<OnceLock<Result<T>>>;

pub struct Inputs {
    program: String,
    /// Each with the stamp of what is in it. The first list is of those that were there already.
    sites: [Once<(Site, String)>; 2],
    recipes: Once<String>,
    cells: Vec<OnceLock<String>>,
}

fn unset<T>(count: usize) -> Vec<OnceLock<T>> {
    (0..count).map(|_| OnceLock::new()).collect()
}

impl Inputs {
    pub fn new(plan: &Plan, rules: &Rules) -> Result<Self> {
        Ok(Self {
            program: program_key(rules)?,
            sites: [unset(plan.setups.len()), unset(plan.setups.len())],
            recipes: unset(plan.recipes.len()),
            cells: unset(plan.cells.len()),
        })
    }
}

impl Wheelhouse<'_> {
    fn options_of(&self, cell: &Cell) -> Options {
        let setup = &self.plan.setups[cell.setup];
        Options {
            targets: self.plan.targets(cell).to_vec(),
            env_scripts: setup.scripts.clone(),
            out: self.out.join(&setup.folder),
            wheelhouse: Some(self.out.clone()),
            ..self.options.clone()
        }
    }

    fn site(&self, cell: &Cell, gets_image: bool) -> Result<&(Site, String)> {
        let setup = &self.plan.setups[cell.setup];
        let look = || {
            let (engine, toolchain) = toolchain::choose_for(setup.toolchain.clone(), &setup.choice)?;
            let offline = self.options.offline || !gets_image;
            // A target that the toolchain lacks fails its own cells, not this look.
            let options = &Options { targets: Vec::new(), offline, ..self.options_of(cell) };
            let observer = &OfCell(&setup.name, self.watcher);
            let builder = Builder { engine: &*engine, toolchain: &toolchain, rules: self.rules, options, observer };
            Ok((Site::of(&setup.name, &*engine, &toolchain), builder.toolchain_stamp()?))
        };
        let [present, made] = self.inputs.sites.each_ref().map(|sites| &sites[cell.setup]);
        let found = match present.get() {
            Some(found @ Ok(_)) => found,
            _ => if gets_image { made } else { present }.get_or_init(look),
        };
        found.as_ref().map_err(Clone::clone)
    }

    /// A folder or a branch is known by what it holds now.
    fn recipe_key(&self, index: usize) -> Result<&String> {
        let recipe = &self.plan.recipes[index];
        let key = self.inputs.recipes[index].get_or_init(|| {
            let is_pinned = recipe.source.is_pinned() && recipe.extra_sources.iter().all(|it| it.source.is_pinned());
            let fetcher = Fetcher::without_toolchain(self.options.offline, self.options.timeout, self.watcher);
            let tree = (!is_pinned).then(|| fetcher.tree_of(recipe, &self.out)).transpose()?;
            let contents = tree.map(|tree| tree.sha256().map(|sha256| (sha256, tree.histories.clone()))).transpose()?;
            Ok(digest::key(&(Recipe { is_only_needed: false, ..recipe.clone() }, contents)))
        });
        key.as_ref().map_err(Clone::clone)
    }

    fn key(&self, index: usize, gets_image: bool) -> Result<&String> {
        if let Some(key) = self.inputs.cells[index].get() {
            return Ok(key);
        }
        let cell = &self.plan.cells[index];
        let needs = cell.needs.iter().map(|need| self.key(*need, gets_image)).collect::<Result<Vec<_>>>()?;
        let (site, recipe) = (self.site(cell, gets_image)?, self.recipe_key(cell.recipe)?);
        let key = digest::key(&(&self.inputs.program, site, recipe, self.options_of(cell).key(), needs));
        Ok(self.inputs.cells[index].get_or_init(|| key))
    }

    pub(super) fn record_path(&self, cell: &Cell) -> PathBuf {
        let name = format!("{}-{}", file_name(&self.plan.labels[cell.recipe]), digest::key(&cell.name));
        self.state().join("cells").join(name)
    }

    pub fn slot(&self, index: usize, gets_image: bool) -> Result<Slot> {
        let cell = &self.plan.cells[index];
        let out = self.out.join(&self.plan.setups[cell.setup].folder);
        Ok(Slot { path: self.record_path(cell), key: self.key(index, gets_image)?.clone(), out })
    }

    /// Pulls or makes the toolchain's image, if need be.
    pub fn task(&self, index: usize) -> Result<Task> {
        let cell = &self.plan.cells[index];
        Ok(Task {
            name: cell.name.clone(),
            slot: self.slot(index, true)?,
            needs: cell.needs.iter().map(|need| self.slot(*need, true)).collect::<Result<_>>()?,
            site: self.site(cell, true)?.0.clone(),
            recipe: self.plan.recipes[cell.recipe].clone(),
            options: self.options_of(cell),
        })
    }
}

//! What to build: recipes × toolchains × cards as cells, each after those that it needs. One build
//! is a plan of one cell.
//!
//! Time and memory grow with the number of cells alone.

use super::Setup;
use crate::error::{Error, Result};
use crate::model::{Recipe, Target, normalized_name};
use crate::pipeline::{Built, Options};
use crate::recipe::{Entry, InstallAs, Others};
use crate::rules::Rules;
use std::collections::{BTreeMap, HashMap, HashSet};

const MAX_CELLS: usize = 100_000;

/// Places in the plan's lists; None stands for all.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Exclusion {
    pub recipe: Option<usize>,
    pub setup: Option<usize>,
    pub column: Option<usize>,
}

pub struct Cell {
    pub name: String,
    pub recipe: usize,
    pub setup: usize,
    /// None for a recipe whose artifact is the same for every card.
    pub column: Option<usize>,
    /// Earlier cells.
    pub needs: Vec<usize>,
    pub install_as: InstallAs,
    /// Set if its source is known to have nothing to build.
    pub refusal: Option<Error>,
}

/// What a plan is made of.
pub struct Axes {
    /// In build order.
    pub entries: Vec<Entry>,
    pub setups: Vec<Setup>,
    pub columns: Vec<Vec<Target>>,
    pub exclusions: HashSet<Exclusion>,
}

pub struct Plan {
    /// In build order.
    pub recipes: Vec<Recipe>,
    /// What tells the recipes apart, where their names do not.
    pub labels: Vec<String>,
    pub setups: Vec<Setup>,
    /// Each with the targets of one artifact.
    pub columns: Vec<Vec<Target>>,
    pub cells: Vec<Cell>,
    /// Those that all cells share.
    pub options: Options,
    pub rules: Rules,
    /// Artifacts that recipes need, and that no cell builds.
    pub given: Built,
    /// The rest of the requirements files.
    pub others: Option<Others>,
}

/// A wheelhouse goes by the names that its matrix has.
fn labels(recipes: &[Recipe], is_wheelhouse: bool) -> Vec<String> {
    let names: Vec<_> = recipes
        .iter()
        .map(|it| {
            if is_wheelhouse {
                &it.name
            } else {
                it.shown_name()
            }
        })
        .collect();
    let mut uses_of_name = HashMap::<_, usize>::new();
    for name in &names {
        *uses_of_name.entry(name).or_default() += 1;
    }
    let mut uses_of_label = HashMap::<_, usize>::new();
    let mut labels = Vec::new();
    for (recipe, name) in recipes.iter().zip(&names) {
        let label = match &recipe.version {
            Some(version) if uses_of_name[name] > 1 => format!("{name}=={version}"),
            _ => name.to_string(),
        };
        let count = uses_of_label.entry(label.clone()).or_default();
        *count += 1;
        labels.push(match count {
            1 => label,
            _ => format!("{label} ({count})"),
        });
    }
    labels
}

/// Where a cell lies on the plan's axes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    recipe: usize,
    setup: usize,
    column: Option<usize>,
}

fn is_excluded(place: Place, exclusions: &HashSet<Exclusion>) -> bool {
    for recipe in [None, Some(place.recipe)] {
        for setup in [None, Some(place.setup)] {
            for column in [None, place.column] {
                if exclusions.contains(&Exclusion {
                    recipe,
                    setup,
                    column,
                }) {
                    return true;
                }
            }
        }
    }
    false
}

impl Plan {
    /// For one toolchain, and one artifact of each recipe with all of the options' targets.
    pub fn of_entries(
        entries: Vec<Entry>,
        setup: Setup,
        options: Options,
        rules: Rules,
    ) -> Result<Self> {
        let columns = vec![options.targets.clone()];
        let axes = Axes {
            entries,
            setups: vec![setup],
            columns,
            exclusions: HashSet::new(),
        };
        Self::new(axes, options, rules)
    }

    pub fn new(axes: Axes, options: Options, rules: Rules) -> Result<Self> {
        let Axes {
            entries,
            setups,
            columns,
            ref exclusions,
        } = axes;
        let count = entries
            .len()
            .saturating_mul(setups.len())
            .saturating_mul(columns.len());
        if count > MAX_CELLS {
            return Err(Error::usage(format!(
                "the matrix has {count} cells, over the limit of {MAX_CELLS}"
            ))
            .hint("split it into several files."));
        }
        let recipes: Vec<_> = entries.iter().map(|entry| entry.recipe.clone()).collect();
        let mut plan = Self {
            labels: labels(&recipes, options.wheelhouse.is_some()),
            recipes,
            setups,
            columns,
            cells: Vec::new(),
            options,
            rules,
            given: Built::default(),
            others: None,
        };
        plan.cells = plan.cells_for(&entries, exclusions)?;
        if plan.cells.is_empty() && plan.is_wheelhouse() && !plan.recipes.is_empty() {
            return Err(Error::usage("nothing is left to build")
                .hint("check the recipes and the exclusions."));
        }
        Ok(plan)
    }

    /// Those that were asked for, and those that they need.
    fn cells_for(&self, entries: &[Entry], exclusions: &HashSet<Exclusion>) -> Result<Vec<Cell>> {
        // A need is the first recipe of its name.
        let mut by_name = HashMap::new();
        for (index, recipe) in self.recipes.iter().enumerate() {
            by_name
                .entry(normalized_name(&recipe.name))
                .or_insert(index);
        }
        let needs_of = |place: Place| {
            let mut needs = Vec::new();
            for name in &self.recipes[place.recipe].needs {
                if let Some(&recipe) = by_name.get(&normalized_name(name)) {
                    let column = place
                        .column
                        .filter(|_| !self.recipes[recipe].ignores_targets);
                    needs.push(Place {
                        recipe,
                        column,
                        ..place
                    });
                }
            }
            needs
        };

        let places = self.places();
        let mut wanted = HashSet::new();
        for &place in &places {
            if self.recipes[place.recipe].is_only_needed || is_excluded(place, exclusions) {
                continue;
            }
            for need in needs_of(place) {
                if is_excluded(need, exclusions) {
                    let message = format!(
                        "{} is excluded, and {} needs it",
                        self.name(need),
                        self.labels[place.recipe]
                    );
                    return Err(Error::usage(message).hint("exclude both, or neither."));
                }
                wanted.insert(need);
            }
            wanted.insert(place);
        }

        let mut cells = Vec::new();
        let mut index_of = HashMap::new();
        for place in places.into_iter().filter(|place| wanted.contains(place)) {
            let Place {
                recipe,
                setup,
                column,
            } = place;
            index_of.insert(place, cells.len());
            let needs = needs_of(place).iter().map(|need| index_of[need]).collect();
            cells.push(Cell {
                name: self.name(place),
                recipe,
                setup,
                column,
                needs,
                install_as: entries[recipe].install_as.clone(),
                refusal: entries[recipe].refusal.clone(),
            });
        }
        Ok(cells)
    }

    fn places(&self) -> Vec<Place> {
        let mut places = Vec::new();
        for (index, recipe) in self.recipes.iter().enumerate() {
            for setup in 0..self.setups.len() {
                let place = |column| Place {
                    recipe: index,
                    setup,
                    column,
                };
                if recipe.ignores_targets {
                    places.push(place(None));
                } else {
                    places.extend((0..self.columns.len()).map(Some).map(place));
                }
            }
        }
        places
    }

    fn name(&self, place: Place) -> String {
        let Place {
            recipe,
            setup,
            column,
        } = place;
        let targets: Vec<_> = column
            .iter()
            .flat_map(|it| &self.columns[*it])
            .map(|it| it.id.as_str())
            .collect();
        let parts = [
            &self.labels[recipe],
            &self.setups[setup].name,
            &targets.join(","),
        ];
        parts
            .into_iter()
            .filter(|it| !it.is_empty())
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(" · ")
    }

    /// A wheelhouse keeps a record of each cell among its results, and may build several at a time.
    pub fn is_wheelhouse(&self) -> bool {
        self.options.wheelhouse.is_some()
    }

    pub fn options_of(&self, cell: &Cell) -> Options {
        let setup = &self.setups[cell.setup];
        let mut options = self.options.clone();
        options.targets = self.targets(cell).to_vec();
        options.env_scripts = setup.scripts.clone();
        let is_named = !self.recipes[cell.recipe].is_only_needed;
        options.inplace = options.inplace && is_named || cell.install_as.is_editable;
        if cell.column.is_none() {
            let by_id: BTreeMap<_, _> = self
                .columns
                .iter()
                .flatten()
                .map(|target| (&target.id, target))
                .collect();
            options.unused_targets = by_id.into_values().cloned().collect();
        }
        options.out.extend(&setup.folder);
        options
    }

    pub fn targets(&self, cell: &Cell) -> &[Target] {
        cell.column.map_or(&[], |column| &self.columns[column])
    }
}

//! What to build: recipes × toolchains × cards as cells, each after those that it needs. One build is a plan of one cell.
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

type Place = (usize, usize, Option<usize>);

fn is_excluded((recipe, setup, column): Place, exclusions: &HashSet<Exclusion>) -> bool {
    for recipe in [None, Some(recipe)] {
        for setup in [None, Some(setup)] {
            for column in [None, column] {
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
        // A need is the first recipe of its name.
        let by_name: HashMap<_, _> = plan
            .recipes
            .iter()
            .enumerate()
            .rev()
            .map(|(index, it)| (normalized_name(&it.name), index))
            .collect();
        let needs_of = |(recipe, setup, column): Place| -> Vec<Place> {
            let needs = plan.recipes[recipe]
                .needs
                .iter()
                .filter_map(|name| by_name.get(&normalized_name(name)).copied());
            needs
                .map(|need| {
                    (
                        need,
                        setup,
                        column.filter(|_| !plan.recipes[need].ignores_targets),
                    )
                })
                .collect()
        };

        let asked = plan
            .places()
            .filter(|it| !plan.recipes[it.0].is_only_needed && !is_excluded(*it, exclusions));
        let mut wanted = HashSet::new();
        for place in asked {
            if let Some(need) = needs_of(place)
                .into_iter()
                .find(|need| is_excluded(*need, exclusions))
            {
                let message = format!(
                    "{} is excluded, and {} needs it",
                    plan.name(need),
                    plan.labels[place.0]
                );
                return Err(Error::usage(message).hint("exclude both, or neither."));
            }
            wanted.extend(needs_of(place).into_iter().chain([place]));
        }
        let mut cells = Vec::new();
        let mut index_of = HashMap::new();
        for place @ (recipe, setup, column) in plan.places().filter(|place| wanted.contains(place))
        {
            index_of.insert(place, cells.len());
            let needs = needs_of(place).iter().map(|need| index_of[need]).collect();
            cells.push(Cell {
                name: plan.name(place),
                recipe,
                setup,
                column,
                needs,
                install_as: entries[recipe].install_as.clone(),
                refusal: entries[recipe].refusal.clone(),
            });
        }
        if cells.is_empty() && plan.is_wheelhouse() && !plan.recipes.is_empty() {
            return Err(Error::usage("nothing is left to build")
                .hint("check the recipes and the exclusions."));
        }
        plan.cells = cells;
        Ok(plan)
    }

    fn places(&self) -> impl Iterator<Item = Place> {
        self.recipes
            .iter()
            .enumerate()
            .flat_map(move |(index, recipe)| {
                let columns = if recipe.ignores_targets {
                    1
                } else {
                    self.columns.len()
                };
                (0..self.setups.len() * columns).map(move |at| {
                    (
                        index,
                        at / columns,
                        (!recipe.ignores_targets).then_some(at % columns),
                    )
                })
            })
    }

    fn name(&self, (recipe, setup, column): Place) -> String {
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

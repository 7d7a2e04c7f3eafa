//! What to build: recipes × toolchains × cards as cells, each after those that it needs. One build is a plan of one cell.
//!
//! Time and memory grow with the number of cells alone.

use super::Setup;
use crate::error::{Error, Result};
use crate::model::{Recipe, Target, normalized_name};
use crate::pipeline::{Built, Options};
use crate::recipe::Others;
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
}

/// What a plan is made of.
pub struct Axes {
    /// In build order.
    pub recipes: Vec<Recipe>,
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
    let mut namesakes = HashMap::<_, usize>::new();
    names
        .iter()
        .for_each(|name| *namesakes.entry(name).or_default() += 1);
    let mut seen = HashMap::<_, usize>::new();
    let label = |(recipe, name): (&Recipe, &&str)| {
        let version = recipe.version.as_ref().filter(|_| namesakes[name] > 1);
        let label =
            version.map_or_else(|| name.to_string(), |version| format!("{name}=={version}"));
        let count = seen
            .entry(label.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        if *count == 1 {
            label
        } else {
            format!("{label} ({count})")
        }
    };
    recipes.iter().zip(&names).map(label).collect()
}

type Place = (usize, usize, Option<usize>);

fn is_excluded((recipe, setup, column): Place, exclusions: &HashSet<Exclusion>) -> bool {
    (0..8).any(|kept: u8| {
        let part = |bit: u8, value: Option<usize>| value.filter(|_| kept & bit != 0);
        exclusions.contains(&Exclusion {
            recipe: part(1, Some(recipe)),
            setup: part(2, Some(setup)),
            column: part(4, column),
        })
    })
}

impl Plan {
    /// For one toolchain, and one artifact of each recipe with all of the options' targets.
    pub fn of_recipes(
        recipes: Vec<Recipe>,
        setup: Setup,
        options: Options,
        rules: Rules,
    ) -> Result<Self> {
        let columns = vec![options.targets.clone()];
        Self::new(
            Axes {
                recipes,
                setups: vec![setup],
                columns,
                exclusions: HashSet::new(),
            },
            options,
            rules,
        )
    }

    pub fn new(axes: Axes, options: Options, rules: Rules) -> Result<Self> {
        let Axes {
            recipes,
            setups,
            columns,
            ref exclusions,
        } = axes;
        let count = recipes
            .len()
            .saturating_mul(setups.len())
            .saturating_mul(columns.len());
        if count > MAX_CELLS {
            return Err(Error::usage(format!(
                "the matrix has {count} cells, over the limit of {MAX_CELLS}"
            ))
            .hint("split it into several files."));
        }
        let (labels, cells, given) = (
            labels(&recipes, options.wheelhouse.is_some()),
            Vec::new(),
            Built::default(),
        );
        let mut plan = Self {
            recipes,
            labels,
            setups,
            columns,
            cells,
            options,
            rules,
            given,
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
        let (mut cells, mut index_of) = (Vec::new(), HashMap::new());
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
        (options.targets, options.env_scripts) =
            (self.targets(cell).to_vec(), setup.scripts.clone());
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

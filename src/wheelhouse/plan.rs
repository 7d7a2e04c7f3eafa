//! The cells of a matrix, each after those that it needs. Time and memory grow with their number alone.

use crate::error::{Error, Result};
use crate::model::{Recipe, Script, Target, normalized_name};
use crate::toolchain::{Choice, Toolchain};
use std::collections::{HashMap, HashSet};

const MAX_CELLS: usize = 100_000;

/// One of the toolchains.
pub struct Setup {
    pub name: String,
    /// Where in `--out` its artifacts go.
    pub folder: String,
    /// None for one of the host.
    pub toolchain: Option<Toolchain>,
    pub choice: Choice,
    pub scripts: Vec<Script>,
}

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

pub struct Plan {
    /// In build order.
    pub recipes: Vec<Recipe>,
    /// What tells the recipes apart, where their names do not.
    pub labels: Vec<String>,
    pub setups: Vec<Setup>,
    /// Each with the targets of one artifact.
    pub columns: Vec<Vec<Target>>,
    pub cells: Vec<Cell>,
}

fn labels(recipes: &[Recipe]) -> Vec<String> {
    let mut namesakes = HashMap::<_, usize>::new();
    recipes.iter().for_each(|recipe| *namesakes.entry(&recipe.name).or_default() += 1);
    let mut seen = HashMap::<_, usize>::new();
    let label = |recipe: &Recipe| {
        let version = recipe.version.as_ref().filter(|_| namesakes[&recipe.name] > 1);
        let label = version.map_or_else(|| recipe.name.clone(), |version| format!("{}=={version}", recipe.name));
        let count = seen.entry(label.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count == 1 { label } else { format!("{label} ({count})") }
    };
    recipes.iter().map(label).collect()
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
    pub fn new(
        recipes: Vec<Recipe>,
        setups: Vec<Setup>,
        columns: Vec<Vec<Target>>,
        exclusions: &HashSet<Exclusion>,
    ) -> Result<Self> {
        let count = recipes.len().saturating_mul(setups.len()).saturating_mul(columns.len());
        if count > MAX_CELLS {
            return Err(Error::usage(format!("the matrix has {count} cells, over the limit of {MAX_CELLS}"))
                .hint("split it into several files."));
        }
        let mut plan = Self { labels: labels(&recipes), recipes, setups, columns, cells: Vec::new() };
        // A need is the first recipe of its name.
        let by_name: HashMap<_, _> =
            plan.recipes.iter().enumerate().rev().map(|(index, it)| (normalized_name(&it.name), index)).collect();
        let needs_of = |(recipe, setup, column): Place| -> Vec<Place> {
            let needs = plan.recipes[recipe].needs.iter().map(|name| by_name[&normalized_name(name)]);
            needs.map(|need| (need, setup, column.filter(|_| !plan.recipes[need].ignores_targets))).collect()
        };

        let asked = plan.places().filter(|it| !plan.recipes[it.0].is_only_needed && !is_excluded(*it, exclusions));
        let mut wanted = HashSet::new();
        for place in asked {
            if let Some(need) = needs_of(place).into_iter().find(|need| is_excluded(*need, exclusions)) {
                let message = format!("{} is excluded, and {} needs it", plan.name(need), plan.labels[place.0]);
                return Err(Error::usage(message).hint("exclude both, or neither."));
            }
            wanted.extend(needs_of(place).into_iter().chain([place]));
        }
        let (mut cells, mut index_of) = (Vec::new(), HashMap::new());
        for place @ (recipe, setup, column) in plan.places().filter(|place| wanted.contains(place)) {
            index_of.insert(place, cells.len());
            let needs = needs_of(place).iter().map(|need| index_of[need]).collect();
            cells.push(Cell { name: plan.name(place), recipe, setup, column, needs });
        }
        if cells.is_empty() {
            return Err(Error::usage("nothing is left to build").hint("check the recipes and the exclusions."));
        }
        plan.cells = cells;
        Ok(plan)
    }

    fn places(&self) -> impl Iterator<Item = Place> {
        self.recipes.iter().enumerate().flat_map(move |(index, recipe)| {
            let columns = if recipe.ignores_targets { 1 } else { self.columns.len() };
            (0..self.setups.len() * columns)
                .map(move |at| (index, at / columns, (!recipe.ignores_targets).then_some(at % columns)))
        })
    }

    fn name(&self, (recipe, setup, column): Place) -> String {
        let targets: Vec<_> = column.iter().flat_map(|it| &self.columns[*it]).map(|it| it.id.as_str()).collect();
        let parts = [&self.labels[recipe], &self.setups[setup].name, &targets.join(",")];
        parts.into_iter().filter(|it| !it.is_empty()).map(String::as_str).collect::<Vec<_>>().join(" · ")
    }

    pub fn targets(&self, cell: &Cell) -> &[Target] {
        cell.column.map_or(&[], |column| &self.columns[column])
    }
}

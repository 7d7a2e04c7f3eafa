//! Makes a wheelhouse's plan from a matrix file and the flags, or from the flags alone.

use super::console::Console;
use super::flags::Cards;
use super::order::{self, Order, Purpose};
use crate::error::{Error, Result};
use crate::pipeline::Options;
use crate::progress::Progress;
use crate::rules::Rules;
use crate::sandbox::{Engine, EngineName};
use crate::source::Fetcher;
use crate::toolchain::{self, Choice, Toolchain};
use crate::wheelhouse::{Matrix, Plan, Setup};

/// The one toolchain of the flags, whose artifacts go straight into `--out`.
fn sole_setup(engine: &dyn Engine, toolchain: Toolchain, choice: Choice, options: &Options) -> Setup {
    Setup {
        name: toolchain.name.clone(),
        folder: String::new(),
        toolchain: engine.images().map(|_| toolchain),
        choice: Choice { engine: Some(engine.name()), ..choice },
        scripts: options.env_scripts.clone(),
    }
}

pub fn plan_of_order(order: Order, choice: Choice) -> Result<(Plan, Options, Rules)> {
    let Order { recipes, options, rules, toolchain, engine, .. } = order;
    let setups = vec![sole_setup(&*engine, toolchain, choice, &options)];
    Ok((Plan::new(recipes, setups, vec![options.targets.clone()], &Default::default())?, options, rules))
}

/// The flags fill in what the file leaves out.
pub fn plan_of_matrix(
    matrix: &Matrix,
    args: &order::Args,
    purpose: Purpose,
    console: &Console,
) -> Result<(Plan, Options)> {
    if args.place.source.is_some() {
        return Err(Error::usage("--source replaces the source of one recipe").hint("list the fork in the matrix."));
    }
    let on_nodes = purpose == Purpose::CompileOnNodes;
    let (options, choice) = (args.options()?, args.place.choice());
    let mut setups = matrix.setups(choice.engine.or(on_nodes.then_some(EngineName::Apptainer)))?;
    let mut columns = matrix.columns()?;
    let names_toolchain = choice.toolchain.is_some()
        || choice.image.is_some()
        || options.env_scripts.iter().any(toolchain::loads_toolchain);
    for (is_overruled, what) in [
        (names_toolchain && !setups.is_empty(), "toolchains"),
        (!options.targets.is_empty() && !columns.is_empty(), "cards"),
    ] {
        if is_overruled {
            console.note(&format!("the matrix names its {what}, so those of the flags and the config are not used"));
        }
    }
    for setup in &mut setups {
        setup.scripts.extend(options.env_scripts.iter().filter(|it| !toolchain::loads_toolchain(it)).cloned());
    }
    let mut entries = matrix.recipes(&Fetcher::without_toolchain(options.offline, options.timeout, console))?;
    entries.iter_mut().try_for_each(|(_, recipes)| args.sources.add_extras(recipes))?;
    if columns.is_empty() {
        let has_kernels =
            purpose != Purpose::Fetch && entries.iter().flat_map(|it| &it.1).any(|recipe| recipe.expects_gpu_code);
        let targets =
            if options.targets.is_empty() && has_kernels { Cards::detected()? } else { options.targets.clone() };
        columns = if targets.is_empty() { vec![targets] } else { targets.into_iter().map(|it| vec![it]).collect() };
    }
    if setups.is_empty() {
        let choice = if on_nodes { choice.on_nodes() } else { choice };
        let (engine, toolchain) = toolchain::choose(&choice)?;
        setups.push(sole_setup(&*engine, toolchain, choice, &options));
    }
    Ok((matrix.plan(entries, setups, columns)?, options))
}

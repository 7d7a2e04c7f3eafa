//! The matrix file, format 1.

use crate::cluster::{Resources, SlurmSettings};
use crate::error::{Error, Result, nearest};
use crate::model::{Recipe, Target, normalized_name};
use crate::recipe::{self, Entry, in_build_order};
use crate::runner::{Axes, Exclusion, Setup};
use crate::sandbox::EngineName;
use crate::source::Fetcher;
use crate::toml_file::{Format, TomlFile};
use crate::toolchain::{self, Choice};
use serde::Deserialize;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use toml::Spanned;

type Word = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: Format,
    matrix: Lists,
    #[serde(default)]
    exclude: Vec<Spanned<Exclude>>,
    #[serde(default)]
    toolchain: BTreeMap<String, OwnToolchain>,
    #[serde(default)]
    slurm: SlurmSettings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lists {
    recipes: Vec<Word>,
    #[serde(default)]
    toolchains: Vec<Word>,
    #[serde(default)]
    cards: Vec<Word>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Exclude {
    recipe: Option<Word>,
    toolchain: Option<Word>,
    card: Option<Word>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
struct OwnToolchain {
    image: Option<String>,
    modules: Vec<String>,
    dtk_root: Option<PathBuf>,
    python: Option<PathBuf>,
    env_scripts: Vec<String>,
}

pub struct Matrix {
    text: TomlFile,
    folder: PathBuf,
    file: File,
}

impl Matrix {
    /// None for anything else that can be built, a recipe file among them.
    pub fn open(what: &str) -> Result<Option<Self>> {
        if !what.to_lowercase().ends_with(".toml") {
            return Ok(None);
        }
        let text = TomlFile::read(Path::new(what))?;
        let keys = text.text.parse::<toml::Table>().unwrap_or_default();
        if !keys.keys().any(|key| {
            ["matrix", "recipes"]
                .iter()
                .any(|it| key.eq_ignore_ascii_case(it))
        }) {
            return Ok(None);
        }
        if keys.contains_key("recipes") {
            return Err(
                Error::usage(format!("{what} lists recipes outside a [matrix] table"))
                    .hint("put the line `[matrix]` above them."),
            );
        }
        let folder = std::path::absolute(what)?
            .parent()
            .map(Path::to_path_buf)
            .unwrap_or_default();
        Ok(Some(Self {
            file: text.parse()?,
            text,
            folder,
        }))
    }

    fn at<T>(&self, place: &Spanned<T>, error: Error) -> Error {
        Error {
            message: self.text.error_at(place.span(), &error.message).message,
            ..error
        }
    }

    pub fn slurm(&self) -> Result<SlurmSettings> {
        let by_target = |(card, resources): (&String, &Resources)| {
            let target = crate::gpu::target_of_card(card)
                .map_err(|it| it.within(&format!("{}: [slurm.card]", self.text.label)))?;
            Ok((target.id, resources.clone()))
        };
        let card = self
            .file
            .slurm
            .card
            .iter()
            .map(by_target)
            .collect::<Result<_>>()?;
        Ok(SlurmSettings {
            card,
            ..self.file.slurm.clone()
        })
    }

    fn targets(&self, cards: &Word) -> Result<Vec<Target>> {
        let targets = cards
            .get_ref()
            .split(',')
            .map(|name| crate::gpu::target_of_card(name.trim()));
        targets
            .collect::<Result<_>>()
            .map(Target::each_once)
            .map_err(|error| self.at(cards, error))
    }

    /// Cards of one target share a column. Empty if the file names none.
    pub fn columns(&self) -> Result<Vec<Vec<Target>>> {
        let mut columns = self
            .file
            .matrix
            .cards
            .iter()
            .map(|it| self.targets(it))
            .collect::<Result<Vec<_>>>()?;
        let mut seen = HashSet::new();
        columns.retain(|targets| seen.insert(ids(targets)));
        Ok(columns)
    }

    /// Empty if the file names none. `engine` is for those with an image.
    pub fn setups(&self, engine: Option<EngineName>) -> Result<Vec<Setup>> {
        let known = toolchain::all()?;
        let mut folders = HashMap::new();
        let own: HashMap<_, _> = self
            .file
            .toolchain
            .iter()
            .map(|(name, it)| (name.to_lowercase(), it))
            .collect();
        let mut setups = Vec::new();
        for word in &self.file.matrix.toolchains {
            let lower = word.get_ref().to_lowercase();
            let setup = self.setup(word.get_ref(), own.get(&lower).copied(), engine, &known);
            let setup = setup.map_err(|error| self.at(word, error))?;
            match folders.insert(setup.folder.clone(), lower.clone()) {
                None => setups.push(setup),
                Some(other) if other == lower => {}
                Some(other) => {
                    let error = Error::usage(format!(
                        "it would share the folder {} with `{other}`",
                        setup.folder.unwrap_or_default()
                    ));
                    return Err(self.at(word, error.hint("rename one of them.")));
                }
            }
        }
        Ok(setups)
    }

    fn setup(
        &self,
        name: &str,
        own: Option<&OwnToolchain>,
        engine: Option<EngineName>,
        known: &[toolchain::Toolchain],
    ) -> Result<Setup> {
        let plain = OwnToolchain::default();
        let OwnToolchain {
            image,
            modules,
            dtk_root,
            python,
            env_scripts,
        } = own.unwrap_or(&plain);
        let beside = |path: &Option<PathBuf>| path.as_ref().map(|path| self.folder.join(path));
        let loads = toolchain::loading_scripts(
            modules,
            beside(dtk_root).as_deref(),
            beside(python).as_deref(),
        );
        let is_host = !loads.is_empty() || image.is_none() && name.eq_ignore_ascii_case("host");
        if is_host && image.is_some() {
            return Err(
                Error::usage("it has an image, and also software of the host")
                    .hint("keep one of them."),
            );
        }
        if !is_host && engine == Some(EngineName::Host) {
            return Err(
                Error::usage("it is an image, which --engine host cannot run")
                    .hint("drop that flag: toolchains of the host need none."),
            );
        }
        let in_folder = |image: &String| Some(self.folder.join(image)).filter(|it| it.exists());
        let image = image
            .as_ref()
            .map(|it| in_folder(it).map_or(it.clone(), |path| path.to_string_lossy().into()));
        let choice = Choice {
            engine: if is_host {
                Some(EngineName::Host)
            } else {
                engine
            },
            toolchain: (!is_host && image.is_none()).then(|| name.into()),
            image,
            is_loaded_by_scripts: !modules.is_empty() || dtk_root.is_some(),
            ..Choice::default()
        };
        let toolchain = toolchain::named(&choice, known).map_err(|error| {
            let hint = format!(
                "{} A [toolchain.NAME] table adds one.",
                error.hint.as_deref().unwrap_or("")
            );
            error.hint(hint)
        })?;
        let name = toolchain
            .as_ref()
            .filter(|_| choice.image.is_none())
            .map_or(name, |it| &it.name)
            .to_string();
        let scripts = loads
            .into_iter()
            .chain(env_scripts.iter().map(|it| toolchain::script(it)))
            .collect();
        Ok(Setup::listed(name, toolchain, choice, scripts))
    }

    /// By the word that names them. A project with several extensions gives several for one word.
    pub fn entries(&self, fetcher: &Fetcher) -> Result<Vec<(String, Vec<Entry>)>> {
        let mut seen = HashSet::new();
        let mut listed = Vec::new();
        for word in &self.file.matrix.recipes {
            if seen.insert(word.get_ref()) {
                let recipe = recipe::resolve_from(&self.folder, word.get_ref())
                    .map_err(|error| self.at(word, error))?;
                listed.push((
                    word.get_ref().clone(),
                    recipe::expanded(recipe, fetcher, &[]),
                ));
            }
        }
        Ok(listed)
    }

    pub fn axes(
        &self,
        listed: Vec<(String, Vec<Entry>)>,
        setups: Vec<Setup>,
        columns: Vec<Vec<Target>>,
    ) -> Result<Axes> {
        let identity =
            |recipe: &Recipe| crate::system::digest::key(&(&recipe.name, &recipe.source));
        let mut word_of = HashMap::new();
        let mut entries = Vec::new();
        for (word, of_word) in listed {
            for entry in of_word {
                word_of.insert(identity(&entry.recipe), word.clone());
                entries.push(entry);
            }
        }
        let entries = in_build_order(entries)?;
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, Entry { recipe, .. }) in entries.iter().enumerate() {
            let word = word_of.get(&identity(recipe));
            for name in [&recipe.name].into_iter().chain(word) {
                by_name
                    .entry(normalized_name(name))
                    .or_default()
                    .push(Some(index));
            }
        }
        let setup_of: HashMap<_, _> = setups
            .iter()
            .enumerate()
            .map(|(at, it)| (it.name.to_lowercase(), at))
            .collect();
        let column_of: HashMap<_, _> = columns
            .iter()
            .enumerate()
            .map(|(at, it)| (ids(it), at))
            .collect();

        let mut exclusions = HashSet::new();
        for entry in &self.file.exclude {
            let Exclude {
                recipe,
                toolchain,
                card,
            } = entry.get_ref();
            if recipe.is_none() && toolchain.is_none() && card.is_none() {
                let error = Error::usage("this would exclude everything")
                    .hint("name a recipe, toolchain or card.");
                return Err(self.at(entry, error));
            }
            let setup = toolchain.as_ref().map(|it| {
                self.find(&setup_of, it, &it.get_ref().to_lowercase())
                    .copied()
            });
            let column = card
                .as_ref()
                .map(|it| self.find(&column_of, it, &ids(&self.targets(it)?)).copied());
            let named = recipe
                .as_ref()
                .map(|it| self.find(&by_name, it, &normalized_name(it.get_ref())));
            let setup = setup.transpose()?;
            let column = column.transpose()?;
            for recipe in named.transpose()?.map_or(&[None][..], Vec::as_slice) {
                exclusions.insert(Exclusion {
                    recipe: *recipe,
                    setup,
                    column,
                });
            }
        }
        Ok(Axes {
            entries,
            setups,
            columns,
            exclusions,
        })
    }

    pub fn label(&self) -> &str {
        &self.text.label
    }

    /// An exclusion that matches nothing is a slip, and would have hours spent on what was not
    /// wanted.
    fn find<'a, T>(&self, known: &'a HashMap<String, T>, word: &Word, key: &str) -> Result<&'a T> {
        known.get(key).ok_or_else(|| {
            let near = nearest(key, known.keys().map(String::as_str))
                .map(|it| format!("did you mean `{it}`?"));
            let error = Error::usage(format!("`{}` is not in the matrix", word.get_ref()));
            self.at(
                word,
                error.hint(near.unwrap_or_else(|| "remove this exclusion.".into())),
            )
        })
    }
}

fn ids(targets: &[Target]) -> String {
    targets
        .iter()
        .map(|target| target.id.as_str())
        .collect::<Vec<_>>()
        .join(",")
}

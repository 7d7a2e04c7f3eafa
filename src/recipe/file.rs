//! The recipe file, format 1.

use crate::data;
use crate::error::{Error, Result, nearest};
use crate::gpu;
use crate::model::{
    ArtifactKind, Compiler, ExtraSource, Fix, KnownFault, Origin, OwnCheck, Patch, Recipe, Route,
    Script, Source, Suite, UrlText, is_below, is_variable_name, stays_inside, takes_args,
};
use crate::source::origin_of_path;
use crate::toml_file::{Format, TomlFile};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;
use toml::Spanned;

type Text = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct RecipeFile {
    #[serde(rename = "format")]
    _format: Format,
    name: Text,
    version: Option<String>,
    #[serde(default)]
    description: String,
    #[serde(default)]
    artifact: ArtifactKind,
    gpu_code: Option<bool>,
    #[serde(default)]
    needs: Vec<Text>,
    source: Spanned<SourceTable>,
    #[serde(default)]
    extra_source: Vec<Spanned<SourceTable>>,
    #[serde(default)]
    packages: Packages,
    #[serde(default)]
    build: Build,
    #[serde(default)]
    test: Test,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SourceTable {
    index: Option<Text>,
    url: Option<Text>,
    git: Option<Text>,
    path: Option<Text>,
    debian: Option<Text>,
    component: Option<Text>,
    /// Of an extra source.
    folder: Option<Text>,
    sha256: Option<Text>,
    #[serde(rename = "ref")]
    reference: Option<Text>,
    submodules: Option<bool>,
    subdirectory: Option<Text>,
    #[serde(default)]
    patches: Vec<Text>,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, default)]
struct Packages {
    os: Vec<Text>,
    python: Vec<Text>,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
struct Build {
    scripts: Vec<ScriptEntry>,
    env: BTreeMap<Text, String>,
    steps: Vec<String>,
    args: Vec<Text>,
    route: Option<Route>,
    shims: Vec<Text>,
    hip_flags: Vec<Text>,
    host_flags: Vec<Text>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a script's path, or a list of its path and arguments"
)]
enum ScriptEntry {
    Path(String),
    WithArguments(Script),
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
struct Test {
    import: Vec<Text>,
    card: Vec<String>,
    suite: Option<SuiteTable>,
    known_fault: Vec<KnownFault>,
    check: Vec<CheckTable>,
    doctor: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SuiteTable {
    source: Option<Spanned<SourceTable>>,
    #[serde(default)]
    python: Vec<Text>,
    run: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CheckTable {
    name: Text,
    run: String,
}

const RELATIVES: &str = "DCUFORGE_RELATIVES";
const BUILT_IN_CHECKS: [&str; 5] = ["gpu-code", "install", "load", "import", "card"];

/// It names a log too.
fn is_check_name(name: &str) -> bool {
    let is_plain = name
        .chars()
        .all(|it| it.is_alphanumeric() || it == '-' || it == '_');
    (1..=64).contains(&name.len())
        && is_plain
        && !BUILT_IN_CHECKS.contains(&name)
        && !name.starts_with("attempt-")
}

fn is_package(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
}

fn is_argument(text: &str) -> bool {
    !text.is_empty() && !text.contains('\0')
}

/// Gives a recipe the tests in its own text, which a lock holds. The files beside that text are not
/// at hand.
pub fn with_its_tests(recipe: Recipe) -> Recipe {
    let file = TomlFile {
        label: recipe.name.clone(),
        text: recipe.text.clone().unwrap_or_default(),
    };
    let test = toml::from_str::<RecipeFile>(&file.text)
        .map(|file| file.test)
        .unwrap_or_default();
    let checks = test.check.into_iter().map(|it| OwnCheck {
        name: it.name.into_inner(),
        run: it.run,
    });
    let suite = test.suite.and_then(|table| {
        Reader {
            file: &file,
            folder: Path::new(""),
        }
        .suite(&table)
        .ok()
    });
    Recipe {
        imports: test.import.into_iter().map(Text::into_inner).collect(),
        checks: checks.filter(|check| is_check_name(&check.name)).collect(),
        card_test: test.card,
        known_faults: test.known_fault,
        // A stranger's lock must not lead to this machine's files.
        suite: suite.filter(|suite| {
            suite
                .source
                .as_ref()
                .is_none_or(|source| source.origin.is_remote())
        }),
        ..recipe
    }
}

/// Whether the recipe's file says that `doctor --run` is to build and run it.
pub fn is_for_doctor(recipe: &Recipe) -> bool {
    let file = recipe.text.as_deref().map(toml::from_str::<RecipeFile>);
    file.is_some_and(|file| file.is_ok_and(|file| file.test.doctor))
}

struct Reader<'a> {
    file: &'a TomlFile,
    /// What relative paths start from.
    folder: &'a Path,
}

pub fn parse(file: &TomlFile, folder: &Path) -> Result<Recipe> {
    let RecipeFile {
        name,
        version,
        description,
        artifact,
        gpu_code,
        needs,
        source,
        extra_source,
        packages,
        build,
        test,
        ..
    } = file.parse()?;
    let reader = Reader { file, folder };
    if let Some(folder) = &source.get_ref().folder {
        return Err(file
            .error_at(folder.span(), "`folder` is for an [[extra-source]]")
            .hint("remove it."));
    }
    let check = |it: CheckTable| {
        let expected = format!(
            "a name of letters and dashes, other than {}",
            BUILT_IN_CHECKS.join(", ")
        );
        Ok(OwnCheck {
            name: reader.checked(&it.name, is_check_name, &expected)?,
            run: it.run,
        })
    };
    let is_name =
        |name: &str| name.starts_with(char::is_alphanumeric) && !name.contains(['/', ' ', '\0']);
    let is_module = |name: &str| name.split('.').all(is_variable_name);
    let mut env = BTreeMap::new();
    for (name, value) in build.env {
        env.insert(
            reader.checked(&name, is_variable_name, "a variable's name")?,
            value,
        );
    }
    // As one of the recipe's variables, it is locked and bundled. Another machine may have other
    // card files.
    if build.steps.iter().any(|step| step.contains(RELATIVES)) && !env.contains_key(RELATIVES) {
        let pairs = gpu::relatives()?
            .into_iter()
            .map(|(target, relative)| format!("{target}={relative}"));
        env.insert(RELATIVES.into(), Vec::from_iter(pairs).join(" "));
    }
    let scripts = build.scripts.into_iter().map(|entry| match entry {
        ScriptEntry::Path(path) => vec![path],
        ScriptEntry::WithArguments(words) => words,
    });
    let mut recipe = Recipe {
        name: reader.checked(&name, is_name, "a package's name")?,
        version,
        description,
        patches: source
            .get_ref()
            .patches
            .iter()
            .map(|path| reader.patch(path))
            .collect::<Result<_>>()?,
        source: reader.source(&source)?,
        os_packages: reader.all_checked(&packages.os, is_package, "a package's name")?,
        python_packages: reader.requirements(&packages.python)?,
        scripts: scripts.filter(|words| !words.is_empty()).collect(),
        env: env.into(),
        args: reader.all_checked(
            &build.args,
            |_| takes_args(&build.steps),
            "it in `steps`, or let those take \"${DCUFORGE_ARGS[@]}\"",
        )?,
        steps: build.steps,
        route: build.route,
        fixes: reader
            .shims(&build.shims)?
            .into_iter()
            .map(Fix::Shim)
            .collect(),
        text: Some(file.text.clone()),
        file: None,
        locked_source: None,

        is_patched: false,
        expects_gpu_code: gpu_code.unwrap_or(true),
        imports: reader.all_checked(&test.import, is_module, "a module's name")?,
        card_test: test.card,
        known_faults: test.known_fault,
        suite: test.suite.map(|table| reader.suite(&table)).transpose()?,
        checks: test.check.into_iter().map(check).collect::<Result<_>>()?,
        artifact,
        extra_sources: extra_source
            .iter()
            .map(|table| reader.extra_source(table))
            .collect::<Result<_>>()?,
        needs: needs
            .iter()
            .map(|need| reader.need(need))
            .collect::<Result<_>>()?,
        ignores_targets: artifact == ArtifactKind::Archive && gpu_code == Some(false),
        is_only_needed: false,

        package: None,
    };
    for (compiler, flags) in [
        (Compiler::Hip, &build.hip_flags),
        (Compiler::Host, &build.host_flags),
    ] {
        recipe.add_flags(
            compiler,
            &reader.all_checked(flags, is_argument, "one argument of the compiler")?,
        );
    }
    Ok(recipe)
}

impl Reader<'_> {
    fn checked(
        &self,
        text: &Text,
        is_valid: impl Fn(&str) -> bool,
        expected: &str,
    ) -> Result<String> {
        if !is_valid(text.get_ref()) {
            let error = self.file.error_at(
                text.span(),
                &format!("`{}` is not valid here", text.get_ref()),
            );
            return Err(error.hint(format!("write {expected}.")));
        }
        Ok(text.get_ref().clone())
    }

    fn all_checked(
        &self,
        texts: &[Text],
        is_valid: impl Fn(&str) -> bool,
        expected: &str,
    ) -> Result<Vec<String>> {
        texts
            .iter()
            .map(|text| self.checked(text, &is_valid, expected))
            .collect()
    }

    fn requirements(&self, texts: &[Text]) -> Result<Vec<UrlText>> {
        let checked =
            self.all_checked(texts, is_package, "a requirement such as `einops==0.7.0`")?;
        Ok(checked.into_iter().map(UrlText::from).collect())
    }

    fn shims(&self, names: &[Text]) -> Result<Vec<String>> {
        let known = if names.is_empty() {
            Default::default()
        } else {
            data::SHIMS.entries()?
        };
        if let Some(name) = names
            .iter()
            .find(|name| !known.contains_key(name.get_ref()))
        {
            let near = nearest(name.get_ref(), known.keys().map(String::as_str));
            let hint = near.map_or("`dcuforge list shims` shows all.".into(), |near| {
                format!("did you mean `{near}`?")
            });
            return Err(self
                .file
                .error_at(name.span(), &format!("unknown shim `{}`", name.get_ref()))
                .hint(hint));
        }
        Ok(names.iter().map(|name| name.get_ref().clone()).collect())
    }

    /// The path of a recipe file, or else a name.
    fn need(&self, need: &Text) -> Result<String> {
        let name = need.get_ref();
        let is_file = name.to_lowercase().ends_with(".toml");
        match self.folder.join(if is_file {
            name.clone()
        } else {
            format!("{name}.toml")
        }) {
            path if path.is_file() => Ok(path.to_string_lossy().into()),
            _ if is_file || name.contains('/') => {
                Err(self.missing(need, &format!("there is no recipe `{name}`")))
            }
            _ => Ok(name.clone()),
        }
    }

    fn extra_source(&self, spanned: &Spanned<SourceTable>) -> Result<ExtraSource> {
        let table = spanned.get_ref();
        let (Some(folder), []) = (&table.folder, &table.patches[..]) else {
            let error = self.file.error_at(
                spanned.span(),
                "an extra source has a `folder`, and no `patches`",
            );
            return Err(error
                .hint("say where in the source it goes. The patches of [source] reach it there."));
        };
        let folder = self.checked(folder, is_below, "a path inside the source")?;
        Ok(ExtraSource {
            folder,
            source: self.source(spanned)?,
        })
    }

    fn suite(&self, table: &SuiteTable) -> Result<Suite> {
        let has_other_keys = |it: &&Spanned<SourceTable>| {
            it.get_ref().folder.is_some() || !it.get_ref().patches.is_empty()
        };
        if let Some(source) = table.source.as_ref().filter(has_other_keys) {
            return Err(self
                .file
                .error_at(
                    source.span(),
                    "a suite's source has no `folder` or `patches`",
                )
                .hint("remove it."));
        }
        Ok(Suite {
            source: table
                .source
                .as_ref()
                .map(|source| self.source(source))
                .transpose()?,
            python_packages: self.requirements(&table.python)?,
            run: table.run.clone(),
        })
    }

    fn patch(&self, path: &Text) -> Result<Patch> {
        let name = path.get_ref().clone();
        let shipped = |error| {
            data::RECIPES
                .shipped_file(&name)
                .map(Vec::from)
                .ok_or(error)
        };
        match fs_err::read(self.folder.join(&name)).or_else(shipped) {
            Ok(bytes) => Ok(Patch::of_file(name, &bytes)),
            Err(error) => Err(self.missing(path, &error.to_string())),
        }
    }

    fn missing(&self, path: &Text, why: &str) -> Error {
        self.file
            .error_at(path.span(), why)
            .hint("a relative path starts at the recipe's folder.")
    }

    fn source(&self, spanned: &Spanned<SourceTable>) -> Result<Source> {
        let table = spanned.get_ref();
        let wrong =
            |message: &str, hint: &str| self.file.error_at(spanned.span(), message).hint(hint);
        let is_hash =
            |text: &str| text.len() == 64 && text.bytes().all(|it| it.is_ascii_hexdigit());
        let sha256 = table
            .sha256
            .as_ref()
            .map(|hash| self.checked(hash, is_hash, "the 64 digits that `sha256sum` prints"));
        let sha256 = sha256.transpose()?.map(|hash| hash.to_lowercase());
        let not_an_option = |text: &str| !text.is_empty() && !text.starts_with('-');
        let origin = match (
            &table.index,
            &table.url,
            &table.git,
            &table.path,
            &table.debian,
        ) {
            (None, None, None, None, Some(_)) if sha256.is_none() => {
                return Err(wrong(
                    "a Debian source needs its `sha256`",
                    "`apt-cache showsrc` lists that of the orig.tar.",
                ));
            }
            (None, None, None, None, Some(pin)) => {
                let pin = self.checked(
                    pin,
                    |pin| Origin::of_debian_pin(pin, None).is_some(),
                    "`name=version`",
                )?;
                let expected = "the NAME in the file `orig-NAME.tar`";
                let component = table
                    .component
                    .as_ref()
                    .map(|it| self.checked(it, Origin::is_debian_component, expected));
                Origin::of_debian_pin(&pin, component.transpose()?).expect("checked")
            }
            (Some(pin), None, None, None, None) => {
                let pin =
                    self.checked(pin, |pin| Origin::of_pin(pin).is_some(), "`name==version`")?;
                Origin::of_pin(&pin).expect("checked")
            }
            (None, Some(url), None, None, None) => Origin::Url(
                self.checked(url, |url| url::Url::parse(url).is_ok(), "a whole address")?
                    .into(),
            ),
            (None, None, Some(url), None, None) => {
                let url = self.checked(url, not_an_option, "a repository's address")?;
                let beside = self.folder.join(&url);
                let reference = table
                    .reference
                    .as_ref()
                    .map(|it| self.checked(it, not_an_option, "a branch, tag or commit"));
                Origin::Git {
                    url: if beside.exists() {
                        beside.to_string_lossy().as_ref().into()
                    } else {
                        url.into()
                    },
                    reference: reference.transpose()?,
                    submodules: table.submodules.unwrap_or(true),
                }
            }
            (None, None, None, Some(path), None) => {
                origin_of_path(&self.folder.join(path.get_ref()))
                    .or_else(|| {
                        data::RECIPES
                            .shipped_folder(path.get_ref())
                            .map(|_| Origin::Shipped(path.get_ref().clone()))
                    })
                    .ok_or_else(|| {
                        self.missing(path, &format!("there is no `{}`", path.get_ref()))
                    })?
            }
            _ => {
                return Err(wrong(
                    "a source has exactly one origin",
                    "give one of `index`, `url`, `git`, `path` and `debian`.",
                ));
            }
        };
        if table.git.is_none() && (table.reference.is_some() || table.submodules.is_some()) {
            return Err(wrong(
                "`ref` and `submodules` go with `git`",
                "remove them.",
            ));
        }
        if table.debian.is_none() && table.component.is_some() {
            return Err(wrong("`component` goes with `debian`", "remove it."));
        }
        if sha256.is_some()
            && matches!(
                origin,
                Origin::Git { .. } | Origin::Folder(_) | Origin::File(_) | Origin::Shipped(_)
            )
        {
            return Err(wrong(
                "`sha256` is for archives",
                "remove it. A commit in `ref` pins a repository.",
            ));
        }
        let subdirectory = table
            .subdirectory
            .as_ref()
            .map(|it| self.checked(it, stays_inside, "a path inside the source"));
        Ok(Source {
            origin,
            sha256,
            subdirectory: subdirectory.transpose()?,
        })
    }
}

//! Stores a recipe's text with a mark such as `***HF_TOKEN***` for each secret, and puts the
//! secrets back.

use super::{IS_EXPOSING, Variables, with_secrets_exposed};
use crate::error::{Error, Result};
use crate::model::Env;
use crate::redaction::HIDDEN;
use crate::redaction::finding::{self, is_secret_name, is_secret_variable, replace_ranges};
use regex::Regex;
use serde::{Deserialize, Serialize, Serializer, de::DeserializeOwned};
use serde_json::Value;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// With a recipe's name and a number, it names a secret that is no variable's value.
const GENERATED: &str = "DCUFORGE_SECRET_";

static MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\*\*\*([A-Za-z0-9_]+)\*\*\*").expect("valid"));

fn is_generated_name(name: &str) -> bool {
    name.starts_with(GENERATED)
}

fn mark_of(name: &str) -> String {
    format!("{HIDDEN}{name}{HIDDEN}")
}

/// Those of one build. Another recipe's never count, or the bytes would depend on what is built
/// beside it.
#[derive(Default, Deserialize)]
pub struct Secrets {
    by_name: Env,
    /// The recipe's values that the user's replace.
    #[serde(skip)]
    overridden: Env,
    /// A part of the generated names, so that two recipes of one bundle are never given each
    /// other's secrets.
    #[serde(skip)]
    owner: String,
}

/// Changes every string in a value, whatever its fields are.
fn with_strings<T: Serialize + DeserializeOwned>(
    value: &T,
    change: &mut dyn FnMut(&str) -> String,
) -> Result<T> {
    fn walk(value: &mut Value, change: &mut dyn FnMut(&str) -> String) {
        match value {
            Value::String(text) => *text = change(text),
            Value::Array(items) => {
                for item in items {
                    walk(item, change);
                }
            }
            Value::Object(fields) => {
                for field in fields.values_mut() {
                    walk(field, change);
                }
            }
            _ => {}
        }
    }
    let mut json =
        with_secrets_exposed(|| serde_json::to_value(value)).map_err(std::io::Error::from)?;
    walk(&mut json, change);
    serde_json::from_value(json).map_err(|_| {
        Error::usage(
            "a variable that is named as a secret has one of dcuforge's own words for its value",
        )
        .hint("rename the variable, if it is no secret.")
    })
}

/// The longest first, since one may hold another.
fn replace_values<'a>(text: &str, values: impl Iterator<Item = (&'a String, String)>) -> String {
    let mut values: Vec<_> = values.filter(|(value, _)| text.contains(*value)).collect();
    values.sort_by_key(|(value, _)| Reverse(value.len()));
    let mut text = text.to_string();
    for (value, mark) in values {
        text = text.replace(value, &mark);
    }
    text
}

impl Secrets {
    pub fn among(of_recipe: &Variables, of_user: &Variables) -> Self {
        let secret = |variables: &Variables| {
            let mut env = variables.exposed().clone();
            env.retain(|name, value| is_secret_variable(name, value));
            env
        };
        let by_name = secret(&of_recipe.overridden_by(of_user));
        let mut overridden = secret(of_recipe);
        overridden.retain(|_, value| !by_name.values().any(|known| known == value));
        Self {
            by_name,
            overridden,
            ..Self::default()
        }
    }

    /// What the user gives for the marks in something stored.
    pub fn given(variables: &Variables) -> Self {
        Self {
            by_name: variables.exposed().clone(),
            ..Self::default()
        }
    }

    pub(in crate::model) fn name_after(&mut self, recipe: &str) {
        let plain = recipe.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        self.owner = format!("{}_", plain.to_uppercase());
    }

    /// For a process that is to undo the marks. `Secrets` is deserialized from it.
    pub fn exposed(&self) -> String {
        serde_json::json!({ "by_name": self.by_name }).to_string()
    }

    fn mark_for(&mut self, secret: &str) -> String {
        if let Some((name, _)) = self.by_name.iter().find(|(_, known)| *known == secret) {
            return mark_of(name);
        }
        let mut names = (1..).map(|number| format!("{GENERATED}{}{number}", self.owner));
        let name = names
            .find(|name| !self.by_name.contains_key(name))
            .expect("there are numbers left");
        self.by_name.insert(name.clone(), secret.into());
        mark_of(&name)
    }

    fn with_variables_marked(&self, text: &str) -> String {
        let variables = self
            .by_name
            .iter()
            .filter(|(name, _)| !is_generated_name(name));
        replace_values(text, variables.map(|(name, value)| (value, mark_of(name))))
    }

    fn marked(&mut self, text: &str) -> String {
        let mut text = self.with_variables_marked(text);
        let given = self
            .by_name
            .iter()
            .filter(|(name, _)| is_generated_name(name))
            .map(|(_, value)| value);
        let mut nameless: Vec<_> = given
            .chain(self.overridden.values())
            .filter(|it| text.contains(*it))
            .cloned()
            .collect();
        nameless.sort_by_key(|secret| Reverse(secret.len()));
        for secret in nameless {
            text = text.replace(&secret, &self.mark_for(&secret));
        }
        // The whole URL is what a user has at hand to give back.
        let urls = finding::urls_in(&text)
            .filter(|url| !url.secrets.is_empty())
            .map(|url| url.whole);
        let text = replace_ranges(&text, urls, |url| self.mark_for(&self.unmarked(url)));
        replace_ranges(&text, finding::assigned_secrets_in(&text), |value| {
            self.mark_for(value)
        })
    }

    fn unmarked(&self, text: &str) -> String {
        let value_of = |mark: &regex::Captures| match self.by_name.get(&mark[1]) {
            Some(value) => value.clone(),
            None => mark[0].to_string(),
        };
        MARK.replace_all(text, value_of).into_owned()
    }

    /// For what will be run: with a mark for each secret in it.
    pub fn conceal<T: Serialize + DeserializeOwned>(&mut self, value: &T) -> Result<T> {
        with_strings(value, &mut |text| self.marked(text))
    }

    /// Undoes `conceal`, as far as these secrets reach.
    pub fn reveal<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<T> {
        with_strings(value, &mut |text| self.unmarked(text))
    }

    /// For what is only read. A secret with no name of its own becomes `***`.
    pub fn public(&self, text: &str) -> String {
        let text = self.with_variables_marked(text);
        let overridden = self.overridden.iter();
        let text = replace_values(
            &text,
            overridden.map(|(name, value)| (value, mark_of(name))),
        );
        finding::with_evident_secrets_hidden(&text)
    }

    pub fn public_variables(&self, variables: &Variables) -> Env {
        let mut public = Env::new();
        for (name, value) in variables.exposed() {
            if is_generated_name(name) {
                continue;
            }
            let shown = if is_secret_variable(name, value) {
                HIDDEN.into()
            } else {
                self.public(value)
            };
            public.insert(name.clone(), shown);
        }
        public
    }

    /// TOML's escapes may spell a secret otherwise. Then the file is written anew, without its
    /// comments.
    pub fn public_recipe_file(&self, text: &str) -> String {
        let public = self.public(text);
        let of_table =
            |table: toml::Table| with_strings(&table, &mut |text| self.public(text)).ok();
        match text.parse().ok().and_then(of_table) {
            Some(table) if public.parse().ok().as_ref() != Some(&table) => table.to_string(),
            _ => public,
        }
    }

    /// The names that `--env` must give for these texts and variables to be whole again.
    pub fn missing_from(texts: &impl Serialize, variables: &Variables) -> BTreeSet<String> {
        let json =
            with_secrets_exposed(|| serde_json::to_string(&(texts, variables))).unwrap_or_default();
        let marked = MARK
            .captures_iter(&json)
            .map(|mark| mark[1].to_string())
            .filter(|name| is_secret_name(name));
        let is_hidden = |name: &str, value: &str| {
            if value == HIDDEN {
                return is_secret_name(name);
            }
            let without_marks = MARK.replace_all(value, "");
            let hidden_parts = ["://***@", "=***", "/t/***/"];
            hidden_parts.iter().any(|it| without_marks.contains(it))
        };
        let hidden = variables
            .exposed()
            .iter()
            .filter(|(name, value)| is_hidden(name, value));
        marked.chain(hidden.map(|(name, _)| name.clone())).collect()
    }
}

impl Serialize for Variables {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        if IS_EXPOSING.get() {
            return self.exposed().serialize(serializer);
        }
        let secrets = Secrets::among(self, &Self::default());
        secrets.public_variables(self).serialize(serializer)
    }
}

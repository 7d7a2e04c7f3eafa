//! Reads nvcc's words: options with their values, lists, and files of further options.

use super::fatal::{Fatal, Result, fatal};
use super::options::{self, Definition, Meaning, Takes};
use super::toolkit::Machine;

/// A file of options may name another, or itself.
const MAX_OPTION_FILES: usize = 1000;
/// Their value may follow with nothing between.
const JOINED: [&str; 8] = ["isystem", "I", "L", "l", "D", "U", "o", "x"];
/// So may theirs, if it is a number. `-march` and `-Os` are the host compiler's.
const JOINED_TO_NUMBER: [&str; 3] = ["O", "m", "t"];

pub enum Argument {
    File(String),
    Unknown(String),
    /// An option with a list gives one for each value. One with no value has an empty one.
    Known(Meaning, String),
}

fn words_in(text: &str, place: &str) -> Result<Vec<String>> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    shlex::split(&text).ok_or_else(|| Fatal(format!("A quote is not closed in {place}")))
}

pub fn read(args: &[String], machine: &dyn Machine) -> Result<Vec<Argument>> {
    let in_variable = |name| words_in(&machine.variable(name).unwrap_or_default(), name);
    let mut pending = in_variable("NVCC_PREPEND_FLAGS")?;
    pending.extend_from_slice(args);
    pending.extend(in_variable("NVCC_APPEND_FLAGS")?);
    pending.reverse();

    let (mut arguments, mut files_read) = (Vec::new(), 0);
    while let Some(word) = pending.pop() {
        let Some((option, joined)) = option_in(&word) else {
            arguments.extend(other_than_option(word));
            continue;
        };
        let values = values_of(&option, joined, &mut pending)?;
        match option.meaning {
            Meaning::Refused(reason) => {
                return fatal(format!("dcuforge's nvcc refuses '{word}': {reason}"));
            }
            Meaning::OptionsFile => {
                files_read += values.len();
                if files_read > MAX_OPTION_FILES {
                    return fatal("The options files name each other without end");
                }
                for path in values.iter().rev() {
                    pending.extend(words_in_file(path, machine)?.into_iter().rev());
                }
            }
            meaning => arguments.extend(values.into_iter().map(|it| Argument::Known(meaning, it))),
        }
    }
    Ok(arguments)
}

fn other_than_option(word: String) -> Option<Argument> {
    match word.chars().next()? {
        '-' => Some(Argument::Unknown(word)),
        _ => Some(Argument::File(word)),
    }
}

fn words_in_file(path: &str, machine: &dyn Machine) -> Result<Vec<String>> {
    match machine.read(path) {
        Ok(text) => words_in(&text, path),
        Err(error) => fatal(format!("Could not open options file '{path}': {error}")),
    }
}

/// With its value, if the word has that too.
fn option_in(word: &str) -> Option<(Definition, Option<&str>)> {
    let short = word.strip_prefix('-')?;
    let bare = short.strip_prefix('-').unwrap_or(short);
    if let Some(option) = options::named(bare) {
        return Some((option, None));
    }
    if let Some((name, value)) = bare.split_once('=')
        && let Some(option) = options::named(name).filter(|it| it.takes != Takes::Nothing)
    {
        return Some((option, Some(value)));
    }
    JOINED.iter().chain(&JOINED_TO_NUMBER).find_map(|name| {
        let value = short.strip_prefix(name)?;
        let fits = JOINED.contains(name) || value.bytes().all(|it| it.is_ascii_digit());
        Some((options::named(name).filter(|_| fits)?, Some(value)))
    })
}

fn values_of(
    option: &Definition,
    joined: Option<&str>,
    pending: &mut Vec<String>,
) -> Result<Vec<String>> {
    let name = option.long;
    if option.takes == Takes::Nothing {
        return Ok(vec![String::new()]);
    }
    // Makefiles write `-O` alone, as they would for g++.
    let is_number = |word: &String| word.parse::<u8>().is_ok();
    if option.meaning == Meaning::Optimize && joined.is_none() {
        return Ok(vec![
            pending.pop_if(|it| is_number(it)).unwrap_or("1".into()),
        ]);
    }
    let Some(value) = joined.map(String::from).or_else(|| pending.pop()) else {
        return fatal(format!("argument expected after '--{name}'"));
    };
    let checked = |value: &str, allowed: &[&str]| match unquoted(value) {
        value if allowed.contains(&value) => Ok(value.to_owned()),
        _ => fatal(format!(
            "Value '{value}' is not defined for option '{name}'. It takes {}",
            allowed.join(", ")
        )),
    };
    match option.takes {
        Takes::OneOf(allowed) => Ok(vec![checked(&value, allowed)?]),
        Takes::ListOf(allowed) => value.split(',').map(|it| checked(it, allowed)).collect(),
        // A macro's quotes make it a string.
        Takes::List if option.meaning == Meaning::Preprocessor("-D") => Ok(items_of(&value)),
        Takes::List => Ok((items_of(&value).iter().map(|it| unquoted(it).into())).collect()),
        Takes::Arguments => words_in(&items_of(&value).join(" "), &format!("'--{name} {value}'")),
        _ => Ok(vec![unquoted(&value).into()]),
    }
}

/// nvcc hands its values to a shell, so build tools quote them once more.
fn unquoted(value: &str) -> &str {
    let within = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    within('"').or(within('\'')).unwrap_or(value)
}

/// A comma parts them, unless it follows a backslash or stands in double quotes or parentheses.
fn items_of(list: &str) -> Vec<String> {
    let (mut items, mut item) = (Vec::new(), String::new());
    let (mut is_quoted, mut depth) = (false, 0_usize);
    let mut rest = list.chars().peekable();
    while let Some(character) = rest.next() {
        match character {
            '\\' if rest.peek() == Some(&',') => {
                item.extend(rest.next());
                continue;
            }
            ',' if !is_quoted && depth == 0 => {
                items.push(std::mem::take(&mut item));
                continue;
            }
            '"' => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        item.push(character);
    }
    items.push(item);
    items.retain(|item| !item.is_empty());
    items
}

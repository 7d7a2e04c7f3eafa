//! The one way into a user's folder. It replaces only what dcuforge wrote, and what has not
//! changed since.

use super::digest;
use super::scratch::{HIDDEN_PREFIX, Scratch, cached_json, publish, publish_copy, save_json};
use crate::error::{Error, Result};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

/// What dcuforge keeps for itself in a user's folder.
pub const OWN_FOLDER: &str = ".dcuforge";
const SET_ASIDE: &str = ".dcuforge-kept-";

/// That folder, a file that was moved aside, or the scratch folder of a write that was killed.
pub fn is_own_name(name: &str) -> bool {
    name == OWN_FOLDER || name.starts_with(HIDDEN_PREFIX) || name.contains(SET_ASIDE)
}

/// Whose the file is that lies where a new one is to go.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Dcuforge,
    /// It looks like the output of some build, and nothing proves whose. It is moved aside.
    Unproven,
    User,
}

pub enum Delivery {
    Made { set_aside: Option<PathBuf> },
    Refused,
}

impl Delivery {
    /// For a file without which the command has failed. Returns where an earlier file went.
    pub fn or_error(self, target: &Path) -> Result<Option<PathBuf>> {
        match self {
            Self::Made { set_aside } => Ok(set_aside),
            Self::Refused => Err(not_ours(target)),
        }
    }
}

pub fn not_ours(file: &Path) -> Error {
    Error::usage(format!(
        "{} was not written by dcuforge, or was changed since",
        file.display()
    ))
    .hint("move it elsewhere, or name another folder.")
}

/// Whether `new` has all that `old` has: it is the same, or `old` was cut short.
fn begins_with(new: &Path, old: &Path) -> Result<bool> {
    let mut new = fs_err::File::open(new)?;
    let mut old = BufReader::with_capacity(1 << 16, fs_err::File::open(old)?);
    let mut of_new = Vec::new();
    loop {
        let of_old = old.fill_buf()?;
        if of_old.is_empty() {
            return Ok(true);
        }
        of_new.resize(of_old.len(), 0);
        if new.read_exact(&mut of_new).is_err() || of_new != of_old {
            return Ok(false);
        }
        old.consume(of_new.len());
    }
}

/// `owner` is asked only about a plain file whose bytes would be lost.
pub fn deliver(new: &Path, target: &Path, owner: impl FnOnce() -> Owner) -> Result<Delivery> {
    let owner = match target.symlink_metadata() {
        Err(_) => Owner::Dcuforge,
        Ok(found) if !found.is_file() => Owner::User,
        Ok(_) if begins_with(new, target)? => Owner::Dcuforge,
        Ok(_) => owner(),
    };
    let set_aside = match owner {
        Owner::User => return Ok(Delivery::Refused),
        Owner::Unproven => Some(set_aside(target)?),
        Owner::Dcuforge => None,
    };
    publish_copy(new, target)?;
    Ok(Delivery::Made { set_aside })
}

/// Named by its contents, so that it never replaces another.
fn place_aside(file: &Path) -> Result<PathBuf> {
    let mut name = file.as_os_str().to_owned();
    name.push(format!("{SET_ASIDE}{}", &digest::of_file(file)?[..12]));
    Ok(name.into())
}

fn set_aside(file: &Path) -> Result<PathBuf> {
    let place = place_aside(file)?;
    fs_err::rename(file, &place)?;
    Ok(place)
}

/// Calls `deliver` with a file that holds the bytes.
pub fn as_file<T>(bytes: &[u8], deliver: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let scratch = Scratch::new()?;
    fs_err::write(scratch.join("file"), bytes)?;
    deliver(&scratch.join("file"))
}

/// The hashes of the files in a folder that cannot show by themselves that dcuforge wrote them.
///
/// It lies in that folder, so it outlives the cache and moves with the files. Each file has an
/// entry of its own, since several builds may write at once.
pub struct Ledger(PathBuf);

impl Ledger {
    pub fn of(folder: &Path) -> Self {
        Self(folder.into())
    }

    fn entry(&self, file: &Path) -> PathBuf {
        let name = file.strip_prefix(&self.0).unwrap_or(file).to_string_lossy();
        self.0
            .join(OWN_FOLDER)
            .join("written")
            .join(digest::key(&name))
    }

    /// None if it has no entry for the file.
    pub fn owner(&self, file: &Path) -> Option<Owner> {
        let hashes: Vec<String> = cached_json(&self.entry(file))?;
        let is_unchanged = digest::of_file(file).is_ok_and(|hash| hashes.contains(&hash));
        Some(if is_unchanged {
            Owner::Dcuforge
        } else {
            Owner::User
        })
    }

    /// Every file that a delivery to `target` may write.
    pub fn changed_for(&self, target: &Path) -> Vec<PathBuf> {
        let always = [target.into(), self.entry(target), self.gitignore()];
        always.into_iter().chain(place_aside(target).ok()).collect()
    }

    fn gitignore(&self) -> PathBuf {
        self.0.join(OWN_FOLDER).join(".gitignore")
    }

    /// `unlisted` tells whose a file is that has no entry.
    pub fn deliver(
        &self,
        new: &Path,
        target: &Path,
        unlisted: impl FnOnce() -> Owner,
    ) -> Result<Delivery> {
        let owner = if target.exists() {
            self.owner(target).unwrap_or_else(unlisted)
        } else {
            Owner::Dcuforge
        };
        if owner == Owner::User || target.is_symlink() {
            return Ok(Delivery::Refused);
        }
        // Until the new file is there, the entry holds for both, so a kill leaves neither unlisted.
        let hash = digest::of_file(new)?;
        let mut both = vec![hash.clone()];
        if owner == Owner::Dcuforge {
            both.extend(digest::of_file(target).ok());
        }
        self.note(target, both)?;
        let delivery = deliver(new, target, || owner)?;
        self.note(target, vec![hash])?;
        Ok(delivery)
    }

    fn note(&self, file: &Path, hashes: Vec<String>) -> Result<()> {
        let ignored_by_git = self.gitignore();
        if !ignored_by_git.exists() {
            publish(&ignored_by_git, |part| fs_err::write(part, "*\n"))?;
        }
        save_json(&self.entry(file), &hashes)
    }
}

#[test]
fn only_what_is_ours_and_unchanged_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let (ledger, target) = (Ledger::of(folder.path()), folder.path().join("made.txt"));
    let put = |text: &str, unlisted| {
        as_file(text.as_bytes(), |new| {
            ledger.deliver(new, &target, || unlisted)
        })
        .unwrap()
    };
    let text = |path: &Path| std::fs::read_to_string(path).unwrap();

    std::fs::write(&target, "theirs").unwrap();
    assert!(matches!(put("one", Owner::User), Delivery::Refused));
    let Delivery::Made {
        set_aside: Some(kept),
    } = put("one", Owner::Unproven)
    else {
        panic!("nothing was kept")
    };
    assert_eq!(text(&kept), "theirs");
    assert_eq!(text(&target), "one");
    assert!(matches!(
        put("two", Owner::User),
        Delivery::Made { set_aside: None }
    ));
    std::fs::write(&target, "two, edited").unwrap();
    assert!(matches!(put("three", Owner::Dcuforge), Delivery::Refused));
    assert_eq!(text(&target), "two, edited");
}

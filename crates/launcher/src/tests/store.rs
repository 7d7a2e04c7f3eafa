//! Trimming the cache.

use super::Folder;
use crate::cache::store::{Bucket, trim};
use crate::{digest, paths};
use std::fs;
use std::time::{Duration, SystemTime};

const KEY: &str = "0123456789abcdef0123456789abcdef";

fn aged(path: String, minutes: u64) -> String {
    let time = SystemTime::now() - Duration::from_mins(minutes);
    fs::File::open(&path).unwrap().set_modified(time).unwrap();
    path
}

fn bucket(cache: &Folder, kind: &str, key: &str) -> Bucket {
    Bucket::new(&cache.top, &format!("{kind}-{}", digest::key(&key)))
}

fn entry(cache: &Folder, key: &str, minutes: u64) -> String {
    let bucket = bucket(cache, "object", key);
    bucket.add(&(), &(), b"object");
    aged(bucket.files("", "").remove(0), minutes)
}

fn size(path: &str) -> u64 {
    fs::metadata(path).unwrap().len()
}

fn exists(path: &str) -> bool {
    fs::symlink_metadata(path).is_ok()
}

#[test]
fn what_was_used_longest_ago_goes_first_with_its_folder() {
    let cache = Folder::new();
    let [used, middle, new] =
        [("a", 3), ("b", 2), ("c", 1)].map(|(key, age)| entry(&cache, key, age));
    bucket(&cache, "object", "a").mark_used(&used);
    assert_eq!(trim(&cache.top, 2 * size(&new) + 1), 2 * size(&new));
    assert_eq!(
        [&used, &middle, paths::folder(&middle), &new].map(exists),
        [true, false, false, true]
    );
}

#[test]
fn nothing_of_its_own_stays_under_a_limit_of_0() {
    let cache = Folder::new();
    entry(&cache, "a", 0);
    let headers = bucket(&cache, "headers", "any");
    let part = cache.write(&headers.new_part().unwrap(), "precompiled");
    headers
        .publish(&part, &format!("{KEY}-89abcdef.pch"))
        .unwrap();
    trim(&cache.top, 0);
    assert_eq!(cache.shell("ls -A"), "");
}

#[test]
fn a_part_goes_only_once_it_is_abandoned() {
    let cache = Folder::new();
    let part = || cache.write(&bucket(&cache, "object", "any").new_part().unwrap(), "half");
    let (running, abandoned) = (aged(part(), 30), aged(part(), 120));
    // As clang 19 names its output until that is whole.
    let clangs = aged(
        cache.write(&abandoned.replace(".part", "-99c2ba05.part.tmp"), ""),
        120,
    );
    trim(&cache.top, 0);
    assert_eq!(
        [&running[..], &abandoned, &clangs].map(exists),
        [true, false, false]
    );
}

#[test]
fn other_files_stay_and_do_not_count() {
    let cache = Folder::new();
    let (own, name) = (entry(&cache, "a", 540), format!("{KEY}.entry"));
    let beside = [
        "notes.txt",
        "my.entry",
        "my.pch",
        "video.part",
        &format!("{name}.bak"),
        &format!("sub/{name}"),
    ];
    let mut others = Vec::from(beside.map(|it| paths::join(paths::folder(&own), it)));
    others.extend(["", "object-notes", &format!("other-{KEY}")].map(|it| paths::join(it, &name)));
    let others: Vec<_> = others
        .iter()
        .map(|it| aged(cache.write(it, "the user's"), 120))
        .collect();
    trim(&cache.top, size(&own));
    assert!(exists(&own));
    trim(&cache.top, 0);
    assert!(!exists(&own));
    assert!(others.iter().all(|other| exists(other)));
}

#[test]
fn links_are_neither_followed_nor_removed() {
    let (cache, elsewhere) = (Folder::new(), Folder::new());
    let outside = aged(elsewhere.write(&format!("{KEY}.entry"), "the user's"), 120);
    let to_folder = cache.path(&format!("object-{KEY}"));
    let to_file = paths::join(paths::folder(&entry(&cache, "a", 0)), paths::name(&outside));
    cache.shell(&format!(
        "ln -s {} {to_folder}; ln -s {outside} {to_file}",
        elsewhere.top
    ));
    trim(&cache.top, 0);
    assert_eq!([&outside[..], &to_folder, &to_file].map(exists), [true; 3]);
}

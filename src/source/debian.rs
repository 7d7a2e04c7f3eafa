//! Finds the upstream archive of a Debian source package on the user's mirror.

use super::{Fetcher, download};
use crate::error::{Error, Result};
use crate::system::network;
use url::Url;

fn mirror(fetcher: &Fetcher) -> Result<String> {
    let of_host = network::apt_mirror().filter(|mirror| mirror.distribution == "debian").map(|mirror| mirror.address);
    let of_toolchain = || {
        let listed =
            (fetcher.ask_toolchain)(&["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]);
        listed.ok()?.lines().find(|address| address.ends_with("/debian/")).map(String::from)
    };
    of_host.or_else(of_toolchain).ok_or_else(|| {
        Error::environment("neither this host nor the toolchain names a Debian mirror")
            .hint("set DCUFORGE_DEBIAN_MIRROR to one.")
    })
}

/// The pool's files are named without the version's epoch and Debian's revision.
fn candidates(name: &str, version: &str) -> Vec<String> {
    let version = version.split_once(':').map_or(version, |(_, rest)| rest);
    let upstream = version.rsplit_once('-').map_or(version, |(upstream, _)| upstream);
    let letters: String = name.chars().take(if name.starts_with("lib") { 4 } else { 1 }).collect();
    let mut paths = Vec::new();
    for component in ["main", "contrib", "non-free"] {
        for ending in ["orig.tar.gz", "orig.tar.xz", "orig.tar.bz2", "tar.xz", "tar.gz"] {
            paths.push(format!("pool/{component}/{letters}/{name}/{name}_{upstream}.{ending}"));
        }
    }
    paths
}

pub fn find_archive(name: &str, version: &str, fetcher: &Fetcher) -> Result<Url> {
    let mirror = mirror(fetcher)?;
    for path in candidates(name, version) {
        let url = download::parse(&format!("{}/{path}", mirror.trim_end_matches('/')))?;
        if download::exists(&url)? {
            return Ok(url);
        }
    }
    Err(Error::usage(format!("the Debian mirror has no source archive of {name} {version}"))
        .hint("check name and version with `apt-cache showsrc`. A mirror keeps only those of current releases."))
}

#[test]
fn the_pool_names_a_file_by_its_upstream_version() {
    assert_eq!(candidates("libfoo", "2:1.0-rc1-3+b1")[0], "pool/main/libf/libfoo/libfoo_1.0-rc1.orig.tar.gz");
    assert_eq!(candidates("native", "5.1")[3], "pool/main/n/native/native_5.1.tar.xz");
}

//! Finds the upstream archive of a Debian source package on the user's mirror.

use super::{Fetcher, download};
use crate::error::{Error, Result};
use crate::system::network;
use url::Url;

fn mirror(fetcher: &Fetcher) -> Result<String> {
    let of_host = network::apt_mirror()
        .filter(|mirror| mirror.distribution == "debian")
        .map(|mirror| mirror.address);
    let of_toolchain = || {
        let listed = (fetcher.ask_toolchain)(&[
            "apt-get",
            "indextargets",
            "--no-release-info",
            "--format",
            "$(REPO_URI)",
        ]);
        listed
            .ok()?
            .lines()
            .find(|address| address.ends_with("/debian/"))
            .map(String::from)
    };
    of_host.or_else(of_toolchain).ok_or_else(|| {
        Error::environment("neither this host nor the toolchain names a Debian mirror")
            .hint("set DCUFORGE_DEBIAN_MIRROR to one.")
    })
}

/// The pool's files are named without the version's epoch and Debian's revision.
fn candidates(name: &str, version: &str, component: Option<&str>) -> Vec<String> {
    let version = version.split_once(':').map_or(version, |(_, rest)| rest);
    let upstream = version
        .rsplit_once('-')
        .map_or(version, |(upstream, _)| upstream);
    let prefix_length = if name.starts_with("lib") { 4 } else { 1 };
    let prefix: String = name.chars().take(prefix_length).collect();
    let orig = component.map_or("orig".into(), |component| format!("orig-{component}"));
    let mut endings =
        Vec::from(["gz", "xz", "bz2"].map(|compression| format!("{orig}.tar.{compression}")));
    if component.is_none() {
        endings.extend(["tar.xz".into(), "tar.gz".into()]);
    }
    let mut paths = Vec::new();
    for area in ["main", "contrib", "non-free"] {
        for ending in &endings {
            paths.push(format!(
                "pool/{area}/{prefix}/{name}/{name}_{upstream}.{ending}"
            ));
        }
    }
    paths
}

pub fn find_archive(
    name: &str,
    version: &str,
    component: Option<&str>,
    fetcher: &Fetcher,
) -> Result<Url> {
    let mirror = mirror(fetcher)?;
    for path in candidates(name, version, component) {
        let url = download::parse(&format!("{}/{path}", mirror.trim_end_matches('/')))?;
        if download::exists(&url)? {
            return Ok(url);
        }
    }
    let part = component
        .map(|component| format!(" with the component {component}"))
        .unwrap_or_default();
    let message = format!("the Debian mirror has no source archive of {name} {version}{part}");
    Err(Error::usage(message).hint(
        "check name and version with `apt-cache showsrc`. A mirror keeps only those of current \
         releases.",
    ))
}

#[test]
fn the_pool_names_a_file_by_its_upstream_version() {
    assert_eq!(
        candidates("libfoo", "2:1.0-rc1-3+b1", None)[0],
        "pool/main/libf/libfoo/libfoo_1.0-rc1.orig.tar.gz"
    );
    assert_eq!(
        candidates("native", "5.1", None)[3],
        "pool/main/n/native/native_5.1.tar.xz"
    );
    assert_eq!(
        candidates("two", "1-1", Some("docs"))[1],
        "pool/main/t/two/two_1.orig-docs.tar.xz"
    );
}

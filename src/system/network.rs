//! The host's mirrors, proxies and certificates, as pip, apt and micromamba have them.

use super::process::{ask, find_program};
use super::{folders, variable};
use crate::model::Files;
use crate::redaction;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{LazyLock, OnceLock};
use url::Url;

const PROXY_VARIABLES: [&str; 4] = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"];
const PIP_KEYS: [&str; 8] = [
    "index-url",
    "extra-index-url",
    "no-index",
    "find-links",
    "trusted-host",
    "proxy",
    "default-timeout",
    "timeout",
];
/// These count on the host alone.
const HOSTS_PIP_KEYS: [&str; 5] = ["cert", "constraint", "pre", "only-binary", "no-binary"];
const SYSTEM_BUNDLES: [&str; 2] = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
];

/// pip's settings by key. Its files come before the variables, which win.
static PIP: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let listing = ask("python3", &["-m", "pip", "config", "list"]).unwrap_or_default();
    let mut settings = BTreeMap::new();
    for section in ["global.", "install.", "download."] {
        let lines = listing
            .lines()
            .filter_map(|line| line.strip_prefix(section));
        for (key, quoted) in lines.filter_map(|line| line.split_once('=')) {
            let value = quoted.trim_matches('\'').replace("\\n", " ");
            settings.insert(key.to_string(), value.trim().to_string());
        }
    }
    for key in PIP_KEYS.iter().chain(&HOSTS_PIP_KEYS) {
        if let Some(value) = variable(&pip_name(key)) {
            settings.insert(key.to_string(), value);
        }
    }
    note_secrets_of(&settings);
    settings
});

static ADOPTED: OnceLock<BTreeMap<String, String>> = OnceLock::new();

/// For `install`, whose pip need not be that of the first Python on PATH.
pub fn adopt_pip_settings(settings: BTreeMap<String, String>) {
    note_secrets_of(&settings);
    ADOPTED.get_or_init(|| settings);
}

fn note_secrets_of(settings: &BTreeMap<String, String>) {
    let as_variable = |(key, value): (&String, &String)| (pip_name(key), value.clone());
    redaction::note_environment(settings.iter().map(as_variable));
}

pub fn pip_name(key: &str) -> String {
    format!("PIP_{}", key.to_uppercase().replace('-', "_"))
}

pub fn pip_setting(key: &str) -> Option<&'static str> {
    let settings = ADOPTED.get().unwrap_or_else(|| &PIP);
    settings.get(key).map(String::as_str)
}

pub fn is_pip_flag_on(key: &str) -> bool {
    pip_setting(key).is_some_and(|it| {
        ["1", "true", "t", "yes", "y", "on"].contains(&it.to_lowercase().as_str())
    })
}

/// The path that a word of `find-links` or `constraint` stands for, unless it is on a server.
pub fn local_path(word: &str) -> Option<PathBuf> {
    if let Ok(url) = Url::parse(word) {
        return url.to_file_path().ok().filter(|_| url.scheme() == "file");
    }
    let path = match word.strip_prefix("~/") {
        Some(in_home) => folders::home().join(in_home),
        None => word.into(),
    };
    std::path::absolute(path).ok()
}

/// Whether pip is told to take this server's certificate unseen.
pub fn is_trusted(url: &Url) -> bool {
    let host = url.host_str().unwrap_or("");
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or(0));
    let mut trusted = pip_setting("trusted-host").unwrap_or("").split_whitespace();
    trusted.any(|it| it.eq_ignore_ascii_case(host) || it.eq_ignore_ascii_case(&with_port))
}

/// With the login that the user's netrc has for its host, unless it has one.
pub fn with_netrc_login(url: &Url) -> Url {
    static NETRC: LazyLock<Option<netrc::Netrc>> = LazyLock::new(|| netrc::Netrc::new().ok());
    let mut url = url.clone();
    if let Some(netrc) = &*NETRC
        && url.username().is_empty()
        && let Some(entry) = url.host_str().and_then(|host| netrc.hosts.get(host))
    {
        redaction::note_secret(&entry.password);
        let [login, password] = [&entry.login, &entry.password]
            .map(|it| utf8_percent_encode(it, NON_ALPHANUMERIC).to_string());
        let _ = url.set_username(&login);
        let _ = url.set_password(Some(&password));
    }
    url
}

/// The netrc itself stays on the host: it has the logins for other servers too.
fn pip_setting_for_step(key: &str) -> Option<String> {
    let with_login = |word: &str| {
        if let Ok(url) = Url::parse(word) {
            let changed = with_netrc_login(&url);
            if changed != url {
                return changed.into();
            }
        }
        word.to_string()
    };
    let value = pip_setting(key)?;
    if !key.ends_with("index-url") {
        return Some(value.into());
    }
    let indexes: Vec<_> = value.split(' ').map(with_login).collect();
    Some(indexes.join(" "))
}

/// The index that pip names in its help: its own default, or the one configured where it runs.
pub fn index_in_pip_help(help: &str) -> Option<String> {
    let (_, of_option) = help.split_once("--index-url")?;
    let unwrapped: String = of_option.split_whitespace().collect();
    let (_, from_default) = unwrapped.split_once("(default")?;
    let (default, _) = from_default.split_once(')')?;
    Some(default.into())
}

/// Whether a variable is one of those that only networked steps get.
pub fn is_setting(name: &str) -> bool {
    PROXY_VARIABLES.contains(&name.to_lowercase().as_str())
        || PIP_KEYS.iter().any(|key| pip_name(key) == name)
}

pub struct AptMirror {
    /// `debian` or `ubuntu`.
    pub distribution: String,
    pub address: String,
}

pub fn apt_mirror() -> Option<AptMirror> {
    if let Some(address) = variable("DCUFORGE_DEBIAN_MIRROR") {
        return Some(AptMirror {
            distribution: "debian".into(),
            address,
        });
    }
    let release = std::fs::read_to_string("/etc/os-release").ok()?;
    let field = |name: &str| {
        release
            .lines()
            .find_map(|line| line.strip_prefix(name))
            .map(|it| it.trim_matches('"'))
    };
    let distribution = field("ID=")?;
    let filter = format!("Release: {}", field("VERSION_CODENAME=")?);
    let args = [
        "indextargets",
        "--no-release-info",
        "--format",
        "$(REPO_URI)",
        &filter,
        "Component: main",
    ];
    let sources = ask("apt-get", &args)?;
    let web = || {
        sources
            .lines()
            .filter(|address| address.starts_with("http"))
    };
    // Other makers' repositories use the same release names.
    let address = web()
        .find(|address| address.ends_with(&format!("/{distribution}/")))
        .or_else(|| web().next())?;
    Some(AptMirror {
        distribution: distribution.into(),
        address: address.into(),
    })
}

/// `name` is that of the variable, such as `http_proxy`.
fn apt_proxy(name: &str) -> Option<String> {
    let key = format!("Acquire::{}::Proxy", name.strip_suffix("_proxy")?);
    let assignment = ask("apt-config", &["shell", "PROXY", &key])?;
    let proxy = assignment.trim().strip_prefix("PROXY=")?.trim_matches('\'');
    proxy.contains("://").then(|| proxy.into())
}

/// Proxy variables in both spellings, with apt's proxy where none is set.
pub fn proxies() -> BTreeMap<String, String> {
    let mut env = BTreeMap::new();
    for name in PROXY_VARIABLES {
        let of_variable = variable(name).or_else(|| variable(&name.to_uppercase()));
        if let Some(value) = of_variable.or_else(|| apt_proxy(name)) {
            env.insert(name.to_uppercase(), value.clone());
            env.insert(name.to_string(), value);
        }
    }
    env
}

/// The variables of a networked step.
pub fn variables() -> BTreeMap<String, String> {
    let mut env = proxies();
    for key in PIP_KEYS {
        if let Some(value) = pip_setting_for_step(key) {
            env.insert(pip_name(key), value);
        }
    }
    if let Some(alias) = variable("CONDA_CHANNEL_ALIAS") {
        env.insert("CONDA_CHANNEL_ALIAS".into(), alias);
    }
    if let Some(mirror) = apt_mirror() {
        env.insert("DCUFORGE_APT_DISTRIBUTION".into(), mirror.distribution);
        env.insert("DCUFORGE_APT_MIRROR".into(), mirror.address);
    }
    env
}

/// Every certificate that a program on this host is told to trust, as PEM.
pub fn certificates() -> Vec<u8> {
    let variables = ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"];
    let mut paths: Vec<_> = variables.into_iter().filter_map(variable).collect();
    paths.extend(pip_setting("cert").map(String::from));
    paths.extend(SYSTEM_BUNDLES.map(String::from));
    paths.sort();
    paths.dedup();
    let bundles: Vec<_> = paths.iter().flat_map(std::fs::read).collect();
    bundles.join(&b'\n')
}

/// The files of a networked step.
pub fn files() -> Files {
    let in_home = [".mambarc", ".condarc"].map(|name| folders::home().join(name));
    let mut places = variable("CONDARC")
        .map(PathBuf::from)
        .into_iter()
        .chain(in_home);
    let mut files = Files::from([("certificates.pem".into(), certificates())]);
    if let Some(condarc) = places.find_map(|it| std::fs::read(it).ok()) {
        files.insert("condarc".into(), condarc);
    }
    files
}

pub fn micromamba() -> Option<PathBuf> {
    std::fs::canonicalize(find_program("micromamba")?).ok()
}

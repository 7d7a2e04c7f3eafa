//! HTTP with the host's proxies and certificates.

use crate::error::{Error, Result};
use crate::model::UrlText;
use crate::system::network;
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use std::io::ErrorKind::{ConnectionReset, UnexpectedEof};
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;
use ureq::http::Response;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(180);
const TRIES: u32 = 3;
const MAX_REDIRECTS: u32 = 10;
const MAX_PAGE_BYTES: u64 = 64 << 20;

pub fn parse(address: &str) -> Result<Url> {
    let error = match Url::parse(address) {
        Ok(url) => return Ok(url),
        Err(error) => error,
    };
    Url::from_file_path(address).map_err(|()| {
        let shown = UrlText::from(address);
        Error::usage(format!("`{shown}` is not an address: {error}"))
            .hint("it begins with https://, http:// or file://.")
    })
}

fn failure(url: &Url, why: &dyn std::fmt::Display) -> Error {
    let shown = UrlText::from(url.as_str());
    Error::environment(format!("cannot download {shown}: {why}")).hint(
        "check the network, the proxy variables and pip's index-url. With a copy at hand, pass \
         --source FILE.",
    )
}

fn agent(is_trusted: bool, timeout: Option<Duration>) -> ureq::Agent {
    let pem = network::certificates();
    let roots = parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    let roots = if pem.is_empty() {
        RootCerts::WebPki
    } else {
        RootCerts::from(roots)
    };
    let proxy = network::pip_setting("proxy").and_then(|it| ureq::Proxy::new(it).ok());
    let tls = TlsConfig::builder()
        .root_certs(roots)
        .disable_verification(is_trusted)
        .build();
    ureq::Agent::config_builder()
        .tls_config(tls)
        // Each server on the way has its own trust and its own login.
        .max_redirects(0)
        .proxy(ureq::Proxy::try_from_env().or(proxy))
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_recv_response(Some(RESPONSE_TIMEOUT))
        .timeout_global(timeout)
        .build()
        .into()
}

/// The body and the address after redirects, or None if there is no such file.
fn open(url: &Url, timeout: Option<Duration>) -> Result<Option<(Box<dyn Read>, Url)>> {
    if let ("file", Ok(path)) = (url.scheme(), url.to_file_path()) {
        let path = if path.is_dir() {
            path.join("index.html")
        } else {
            path
        };
        let Ok(file) = std::fs::File::open(path) else {
            return Ok(None);
        };
        return Ok(Some((Box::new(file), url.clone())));
    }
    let mut reached = url.clone();
    for _ in 0..=MAX_REDIRECTS {
        let response = match get(&reached, timeout) {
            Ok(response) => response,
            Err(ureq::Error::StatusCode(404)) => return Ok(None),
            Err(error) => return Err(failure(url, &error)),
        };
        let location = response
            .headers()
            .get("location")
            .filter(|_| response.status().is_redirection());
        let Some(next) = location.and_then(|it| reached.join(it.to_str().ok()?).ok()) else {
            let body = response.into_body().into_reader();
            return Ok(Some((Box::new(body), reached)));
        };
        reached = next;
    }
    let why = format!("it is redirected more than {MAX_REDIRECTS} times");
    Err(failure(url, &why))
}

fn get(
    url: &Url,
    timeout: Option<Duration>,
) -> std::result::Result<Response<ureq::Body>, ureq::Error> {
    let mut bare = url.clone();
    let _ = bare.set_username("");
    let _ = bare.set_password(None);
    bare.set_fragment(None);
    let mut request = agent(network::is_trusted(url), timeout).get(bare.as_str());
    let url = network::with_netrc_login(url);
    if !url.username().is_empty() {
        let login = format!("{}:{}", url.username(), url.password().unwrap_or(""));
        let encoded = BASE64_STANDARD.encode(percent_decode_str(&login).collect::<Vec<_>>());
        request = request.header("Authorization", format!("Basic {encoded}"));
    }
    request.call()
}

/// Whether a server is there, whatever it says.
pub fn answers(url: &Url) -> bool {
    if url.scheme() == "file" {
        return true;
    }
    let response = get(url, Some(CONNECT_TIMEOUT));
    matches!(response, Ok(_) | Err(ureq::Error::StatusCode(_)))
}

pub fn exists(url: &Url) -> Result<bool> {
    Ok(open(url, Some(RESPONSE_TIMEOUT))?.is_some())
}

pub fn page(url: &Url) -> Result<Option<(String, Url)>> {
    let Some((body, reached)) = open(url, Some(RESPONSE_TIMEOUT))? else {
        return Ok(None);
    };
    let text = io::read_to_string(body.take(MAX_PAGE_BYTES));
    let text = text.map_err(|error| failure(url, &error))?;
    Ok(Some((text, reached)))
}

/// A download that breaks off is begun again.
pub fn to_file(url: &Url, path: &Path, timeout: Option<Duration>) -> Result<()> {
    let mut tries_left = TRIES;
    loop {
        let Some((mut body, _)) = open(url, timeout)? else {
            return Err(failure(url, &"there is no such file").hint("check the address."));
        };
        tries_left -= 1;
        let Err(error) = io::copy(&mut body, &mut fs_err::File::create(path)?) else {
            return Ok(());
        };
        let is_transient = matches!(error.kind(), UnexpectedEof | ConnectionReset);
        if tries_left == 0 || !is_transient {
            let broke_off = |error| failure(url, &format!("it broke off: {error}"));
            return Err(Error::reading(error, broke_off));
        }
    }
}

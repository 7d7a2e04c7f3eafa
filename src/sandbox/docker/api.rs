//! A request to the engine's API, and its failure in the user's terms.

use crate::error::{Error, Result};
use crate::system::ASYNC;
use bollard::errors::Error as ApiError;
use std::path::Path;

pub(super) const CHECK_ENGINE_HINT: &str =
    "check the engine with `docker info` or `podman info`, then run the same command again.";

pub(super) fn engine_error(doing: &str, error: ApiError) -> Error {
    let said = match error {
        ApiError::DockerResponseServerError { message, .. }
        | ApiError::DockerStreamError { error: message } => message,
        ApiError::IOError { .. }
        | ApiError::HyperResponseError { .. }
        | ApiError::HyperLegacyError { .. } => {
            format!("the connection to it was lost ({error})")
        }
        other => other.to_string(),
    };
    Error::environment(format!("the engine could not {doing}: {said}"))
        .hint("check it with `docker info` or `podman info`, then run the same command again.")
        .unless_disk_full()
}

pub(super) fn call<T>(
    doing: &str,
    request: impl Future<Output = std::result::Result<T, ApiError>>,
) -> Result<T> {
    tracing::debug!("engine: {doing}");
    ASYNC
        .block_on(request)
        .map_err(|error| engine_error(doing, error))
}

pub(super) fn chunks_of(path: &Path) -> Result<tokio_util::io::ReaderStream<tokio::fs::File>> {
    let file = tokio::fs::File::from_std(fs_err::File::open(path)?.into());
    Ok(tokio_util::io::ReaderStream::with_capacity(file, 256 << 10))
}

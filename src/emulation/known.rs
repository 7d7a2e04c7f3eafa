//! The files in known-faults/.

use crate::data;
use crate::error::Result;
use crate::model::KnownFault;
use crate::toml_file::Format;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: Format,
    fault: Vec<KnownFault>,
}

/// The shipped ones and the user's.
pub fn load() -> Result<Vec<KnownFault>> {
    let files = data::KNOWN_FAULTS
        .files()?
        .into_values()
        .map(|file| file.parse::<File>());
    Ok(files
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flat_map(|file| file.fault)
        .collect())
}

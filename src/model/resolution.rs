//! What a choice of packages rested on. source/offers.rs tells whether it still holds.

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Resolution {
    /// The Python projects whose version was not pinned.
    pub open: Vec<String>,
    /// A digest of the files that the indexes had for them.
    pub offers: Option<String>,
    /// The files that came from pip's local `find-links`, each with a stamp.
    #[serde(rename = "lent")]
    pub local_files: Vec<(String, String)>,
    /// For what cannot be asked about: until when it counts, in seconds since 1970.
    pub until: Option<u64>,
}

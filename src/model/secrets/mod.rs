//! Keeps logins and tokens out of all that dcuforge prints and stores.
//!
//! `UrlText` and `Variables` hold what users give. Printed or serialized, they leave their secrets
//! out; only `exposed` has them. They also note those secrets, so that `redaction` can take them
//! out of what other programs say. `Secrets` does the same for a recipe's free text, with marks
//! that can be undone.

mod marks;
mod url_text;
mod variables;

pub use marks::Secrets;
pub use url_text::UrlText;
pub use variables::Variables;

use std::cell::Cell;

thread_local! {
    static IS_EXPOSING: Cell<bool> = const { Cell::new(false) };
}

/// For a digest, which must change when a secret does. What `serialize` gives must never be printed
/// or stored as it is.
pub fn with_secrets_exposed<T>(serialize: impl FnOnce() -> T) -> T {
    let before = IS_EXPOSING.replace(true);
    let serialized = serialize();
    IS_EXPOSING.set(before);
    serialized
}

#[cfg(test)]
mod tests;

//! Format 1 of the lock, and the values that rules and bundles store as it does.
//!
//! These types are what users' files hold: a name here is a key there. Add only fields that have a
//! default and are left out when they have it, or an old wheel would not rebuild. tests/released
//! has files that must keep their bytes.

mod fingerprint;
mod fix;
mod lock;
mod packages;
mod shim;
mod source;

pub use fingerprint::{Fingerprint, local_version_of};
pub use fix::{Compiler, Condition, Fix, FlagChange, Jobs};
pub use lock::{
    HostCompiler, Lock, LockedArchive, LockedLayer, LockedNeed, LockedPackages, LockedRecipe,
    LockedSource, Maker, Script,
};
pub use packages::PackageRequest;
pub use shim::Shim;
pub use source::{ExtraSource, Histories, History, Origin, Patch, Source};

//! Which images are made of the same parts, after Faktor and Irani's clustering by composition.
//!
//! [`orientations`] describes an image densely. A [`Collection`] of descriptors learns how rare each
//! is and finds the [`Region`]s that two images share. A [`Search`] chooses which pairs to try.

mod collection;
mod orientations;
mod regions;
mod search;

pub use collection::{Collection, DIMENSIONS, Descriptor, LENGTH};
pub use orientations::{CELL, orientations};
pub use regions::{REGION_COST, Region};
pub use search::{Budget, Search};

//! The meaningful complexity of an image, in bits, by hierarchical MDL clustering.
//!
//! Each level clusters the points of the level below (pixels, at first), counts the labels in
//! every window, and adds the entropy of those counts to the score. [`score`] and [`analyze`]
//! run the whole hierarchy; each step is a module of its own. [`resizing`], [`votes`], [`statistics`],
//! [`composition`] and [`coarsening`] are the numerics of the Python package's other parts.
//!
//! ```
//! use imcomplexity_core::{Image, Options, Runtime, score};
//!
//! let (height, width) = (96, 96);
//! let halves: Vec<u8> = (0..height * width)
//!     .flat_map(|i| [if i % width < i / width { 0 } else { 255 }; 3])
//!     .collect();
//! let image = Image::new(&halves, height, width)?;
//! let bits = score(image, &Options::default(), &Runtime::new(1))?;
//! assert!(bits > 5.0);
//! # Ok::<(), imcomplexity_core::Error>(())
//! ```
//!
//! Results have the same bits on every instruction set and for every thread count.

#![deny(missing_docs)]
#![forbid(unsafe_code)]

pub mod cells;
mod clustering;
pub mod coarsening;
mod colours;
pub mod composition;
mod error;
mod hierarchy;
mod image;
pub mod kmeans;
mod lanes;
pub mod local_entropy;
pub mod mdl;
pub mod mixture;
pub mod noise;
mod options;
pub mod pca;
pub mod planes;
pub mod points;
mod pose;
pub mod resizing;
mod runtime;
pub mod signatures;
pub mod statistics;
pub mod tally;
pub mod votes;

pub use error::{Error, Result};
pub use hierarchy::{Analysis, Level, Maps, analyze, is_noise, score};
pub use image::{Grid, Image};
pub use options::{EntropyOf, MAX_CLUSTERS, MAX_PATCH_SIZE, Method, Options};
pub use runtime::{Runtime, instruction_sets};

//! What to compute.

use crate::{Error, Result};

/// The most clusters that a level can have.
pub const MAX_CLUSTERS: usize = 8;
/// The largest window side: its counts fit 16 bits.
pub const MAX_PATCH_SIZE: usize = 255;
const MAX_LEVELS: usize = 16;
const MAX_STARTS: usize = 100;

/// How the clusters of each level are found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Method {
    /// Deterministic, fitted on grid cells, and blind to white noise of any kind.
    Fast,
    /// The procedure that Mahon and Lukasiewicz published.
    Paper {
        /// Seeds the k-means++ starts and the subsample.
        seed: u64,
        /// Starts for each number of clusters, 1 to 100; the likeliest fit is kept.
        n_init: usize,
        /// The share of the windows that each entropy is taken from, above 0 and up to 1.
        subsample: f64,
    },
}

/// What a level's entropy is taken of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntropyOf {
    /// The counts of the labels in each window.
    Signatures,
    /// Single labels: the paper's "no patch" ablation.
    Labels,
}

/// The settings of a score.
#[derive(Debug, Clone, PartialEq)]
pub struct Options {
    /// How clusters are found.
    pub method: Method,
    /// The window side of each level: 1 to 16 sides, each 1 to [`MAX_PATCH_SIZE`].
    pub patch_sizes: Vec<usize>,
    /// The most clusters to try, 2 to [`MAX_CLUSTERS`].
    pub max_clusters: usize,
    /// This many clusters in place of the MDL choice: the paper's "no MDL" ablation.
    pub fixed_clusters: Option<usize>,
    /// What each level's entropy is taken of.
    pub entropy_of: EntropyOf,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::Fast,
            patch_sizes: vec![4, 8, 16, 32],
            max_clusters: MAX_CLUSTERS,
            fixed_clusters: None,
            entropy_of: EntropyOf::Signatures,
        }
    }
}

impl Options {
    /// Checks every bound.
    pub fn check(&self) -> Result<()> {
        within("the number of patch_sizes", self.patch_sizes.len(), 1, MAX_LEVELS)?;
        for &size in &self.patch_sizes {
            within("each of patch_sizes", size, 1, MAX_PATCH_SIZE)?;
        }
        within("max_clusters", self.max_clusters, 2, MAX_CLUSTERS)?;
        if let Some(clusters) = self.fixed_clusters {
            within("fixed_clusters", clusters, 2, MAX_CLUSTERS)?;
        }
        if let Method::Paper { n_init, subsample, .. } = self.method {
            within("n_init", n_init, 1, MAX_STARTS)?;
            if !(subsample > 0.0 && subsample <= 1.0) {
                return Err(Error::Option(format!(
                    "subsample must be above 0 and at most 1, not {subsample}"
                )));
            }
        }
        Ok(())
    }

    /// The shortest image side that leaves the last level one window.
    pub fn min_side(&self) -> usize {
        1 + self.patch_sizes.iter().map(|size| size.saturating_sub(1)).sum::<usize>()
    }
}

fn within(name: &str, value: usize, low: usize, high: usize) -> Result<()> {
    if (low..=high).contains(&value) {
        return Ok(());
    }
    Err(Error::Option(format!("{name} must be {low} to {high}, not {value}")))
}

//! The clusters of one level. Each method fits mixtures and chooses one; the rest is shared.

mod fast;
mod paper;

pub use paper::random;

use crate::mixture::Mixture;
use crate::points::Points;
use crate::{Method, Options, Result, Runtime, mdl};

/// What a level makes of its points.
pub struct Clustering {
    /// The description length with no clusters, one, two and so on. Infinite for no candidate.
    pub lengths: Vec<f64>,
    /// None where the level ends the hierarchy.
    pub clusters: Option<Clusters>,
}

pub struct Clusters {
    pub count: usize,
    /// How far the clusters count, above 0 and up to 1.
    pub weight: f64,
    /// The label of each distinct point.
    pub labels: Vec<u8>,
    /// Whether each distinct point is an outlier; empty unless asked for.
    pub outliers: Vec<bool>,
}

/// The search of one level, which records every length that it finds.
struct Search<'a> {
    runtime: &'a Runtime<'a>,
    /// The level, counted from 0.
    depth: usize,
    /// The most clusters to try, at least 2.
    most: usize,
    /// Whether to take `most` clusters whatever the lengths say.
    fixed: bool,
    lengths: Vec<f64>,
}

impl Search<'_> {
    /// The number of clusters, above one, with the shortest length less `allowance` for each cluster.
    fn choose(&self, allowance: f64) -> Option<usize> {
        if self.fixed {
            return Some(self.most);
        }
        let cost = |count: usize| self.lengths[count] - allowance * count as f64;
        (2..=self.most).filter(|&count| cost(count).is_finite()).min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
    }

    /// The bits that `count` clusters save over one or none.
    fn saving(&self, count: usize) -> f64 {
        self.lengths[0].min(self.lengths[1]) - self.lengths[count]
    }
}

/// A mixture of several clusters, and how far it counts, from 0 to 1.
type Choice<const D: usize> = Option<(Mixture<D>, f64)>;

/// Clusters the distinct `points` of level `depth`.
pub fn cluster<const D: usize>(
    runtime: &Runtime,
    points: &Points<D>,
    options: &Options,
    depth: usize,
    with_outliers: bool,
) -> Result<Clustering> {
    let most = options.fixed_clusters.unwrap_or(options.max_clusters);
    let mut lengths = vec![f64::INFINITY; most + 1];
    if points.len == 1 {
        return Ok(Clustering { lengths, clusters: None });
    }
    lengths[0] = mdl::unclustered_length(runtime, points);
    let fixed = options.fixed_clusters.is_some();
    let mut search = Search { runtime, depth, most: most.min(points.len), fixed, lengths };
    let choice = match options.method {
        Method::Fast => fast::choose(&mut search, points)?,
        Method::Paper { seed, n_init, .. } => paper::choose(&mut search, points, seed, n_init)?,
    };
    let clusters = choice.filter(|&(_, weight)| fixed || weight > 0.0).map(|(mixture, weight)| Clusters {
        count: mixture.components.len(),
        weight: if fixed { 1.0 } else { weight },
        labels: mixture.label(runtime, points),
        outliers: if with_outliers { mdl::outliers(runtime, points, &mixture) } else { Vec::new() },
    });
    Ok(Clustering { lengths: search.lengths, clusters })
}

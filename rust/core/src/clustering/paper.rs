//! The published procedure: a mixture from a random start for every number of clusters.

use oorandom::Rand64;

use super::{Choice, Search};
use crate::kmeans::{Partition, draw_centres};
use crate::mixture::{Em, Mixture};
use crate::points::Points;
use crate::{Result, mdl};

/// scikit-learn's defaults, which the published program uses.
const EM: Em = Em { variance_floor: 1e-6, tolerance: 1e-3, max_iterations: 100 };
/// Fewer points are fitted sooner than a thread wakes.
const PARALLEL_POINTS: usize = 1024;

/// A generator for each task, so that no result depends on which thread takes which.
pub fn random(seed: u64, depth: usize, task: usize) -> Rand64 {
    Rand64::new(u128::from(seed) << 64 | (depth as u128) << 32 | task as u128)
}

pub(super) fn choose<const D: usize>(
    search: &mut Search,
    points: &Points<D>,
    seed: u64,
    starts: usize,
) -> Result<Choice<D>> {
    let Search { runtime, depth, most, fixed, .. } = *search;
    let whole = Partition::whole(runtime, points);
    // The longest fits go first, so that the threads finish together.
    let counts: Vec<_> = (if fixed { most } else { 1 }..=most).rev().collect();
    let mut fits = runtime.map(points.len >= PARALLEL_POINTS, &counts, |&count| {
        let mut random = random(seed, depth, count);
        let mut fit = || {
            let mut partition = whole.clone();
            partition.settle(runtime, points, draw_centres(runtime, points, count, &mut random)?)?;
            let mut mixture = Mixture::of_partition(runtime, points, &partition, EM.variance_floor);
            Ok((mixture.fit(runtime, points, EM)?, mixture))
        };
        let mut likeliest = fit()?;
        for _ in 1..starts {
            likeliest = std::cmp::max_by(likeliest, fit()?, |a, b| a.0.total_cmp(&b.0));
        }
        Ok((mdl::length(runtime, points, &likeliest.1), likeliest.1))
    })?;
    for (&count, &(length, _)) in counts.iter().zip(&fits) {
        search.lengths[count] = length;
    }
    Ok(search
        .choose(0.0)
        .map(|count| (fits.swap_remove(most - count).1, f64::from(search.saving(count) > 0.0))))
}

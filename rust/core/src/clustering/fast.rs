//! The default: deterministic starts on grid cells, of which only the chosen one goes through EM.

use super::{Choice, Search};
use crate::kmeans::Partition;
use crate::mixture::{Em, Mixture};
use crate::noise::ramp;
use crate::points::Points;
use crate::{Result, cells, mdl};

/// Up to this many points, as in any grey image, are fitted as they are.
const FEW_POINTS: usize = 256;
/// With more cells, as under heavy noise, the grid is made coarser.
const MAX_CELLS: usize = 4096;
const EM_STEPS: usize = 10;
/// Above the first level, one cluster fewer must save this many bits a point. The lengths of
/// neighbouring counts often differ by less, and by chance, while their entropies differ by bits.
const ALLOWANCE: f64 = 0.05;
/// Colours whose clusters save fewer bits a point form one cloud. No count is then better than
/// another, and the most clusters lose the least of the picture.
const ONE_CLOUD: f64 = 0.5;
/// Above the first level, clusters fade in as their saving, in bits a point, crosses this band.
const FADE: (f64, f64) = (-0.3, -0.1);

pub(super) fn choose<const D: usize>(search: &mut Search, points: &Points<D>) -> Result<Choice<D>> {
    let runtime = search.runtime;
    let first = search.depth == 0;
    // Rounding to whole steps has a variance of a twelfth of a step squared.
    let step: f64 = if first { 1.0 / 255.0 } else { 1.0 };
    let em = Em { variance_floor: step * step / 12.0, tolerance: 1e-3, max_iterations: EM_STEPS };
    let summary = (points.len > FEW_POINTS).then(|| {
        let side = if D == 2 { 64 } else { 32 };
        let fine = cells::summarize(runtime, points, side);
        if fine.len > MAX_CELLS { cells::summarize(runtime, points, side / 2) } else { fine }
    });
    let cells = summary.as_ref().unwrap_or(points);
    search.most = search.most.min(cells.len);

    let mut partition = Partition::whole(runtime, cells);
    let mut starts = Vec::new();
    for count in 1..=search.most {
        if let Some(clusters) = starts.last() {
            partition.settle(runtime, cells, partition.split_widest(runtime, cells, clusters))?;
        }
        let start = Mixture::of_partition(runtime, cells, &partition, em.variance_floor);
        search.lengths[count] = mdl::length(runtime, cells, &start);
        starts.push(start);
    }

    let Some(mut count) = search.choose(if first { 0.0 } else { ALLOWANCE * cells.total_weight }) else {
        return Ok(None);
    };
    if first && search.saving(count) < ONE_CLOUD * cells.total_weight {
        count = search.most;
    }
    let start = starts.swap_remove(count - 1);
    let mut mixture = start.clone();
    mixture.fit(runtime, cells, em)?;
    match mdl::length(runtime, cells, &mixture) {
        length if length.is_finite() => search.lengths[count] = length,
        // EM left a label unused.
        _ => mixture = start,
    }
    // Whether the first level counts depends on how its labels are arranged: see `noise`.
    let weight = if first { 1.0 } else { ramp(search.saving(count) / cells.total_weight, FADE) };
    Ok(Some((mixture, weight)))
}

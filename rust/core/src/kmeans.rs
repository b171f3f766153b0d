//! Lloyd's algorithm, from a random start (greedy k-means++) or by splitting the widest cluster.

use fearless_simd::prelude::*;
use oorandom::Rand64;

use crate::lanes::{LANES, Lanes, Vector, fma, load, splat, total, vectorized};
use crate::mixture::Mixture;
use crate::pca::{principal_axes, scatter};
use crate::points::{Block, Points};
use crate::{Result, Runtime};

/// As in scikit-learn, it stops when the centres' squared movements sum to this share of the variance.
const TOLERANCE: f64 = 1e-4;
const MAX_ITERATIONS: usize = 300;

/// Points assigned to clusters.
#[derive(Debug, Clone)]
pub struct Partition<const D: usize> {
    /// The mean of each cluster.
    pub centres: Vec<[f32; D]>,
    /// The cluster of each point, as a float so that it shares the points' vector type.
    pub(crate) labels: Vec<Lanes>,
    /// The weight and weighted coordinate sums of each cluster. Only points that move change them.
    sums: Vec<(f64, [f64; D])>,
    /// The mean variance of a coordinate, which the tolerance is relative to.
    variance: f64,
}

impl<const D: usize> Partition<D> {
    /// One cluster of all the points.
    pub fn whole(runtime: &Runtime, points: &Points<D>) -> Self {
        let mut sum = [0.0; D];
        for block in &points.blocks {
            for lane in 0..LANES {
                for d in 0..D {
                    sum[d] += f64::from(block.weights[lane]) * f64::from(block.coordinates[d][lane]);
                }
            }
        }
        let mean = sum.map(|sum| (sum / points.total_weight) as f32);
        let matrix = vectorized!(runtime, simd => scatter(simd, points.blocks.len(), mean, |index| points.blocks[index]));
        Self {
            centres: vec![mean],
            labels: vec![[0.0; LANES]; points.blocks.len()],
            sums: vec![(points.total_weight, sum)],
            variance: (0..D).map(|d| matrix[d][d]).sum::<f64>() / points.total_weight / D as f64,
        }
    }

    /// Runs Lloyd's algorithm from `centres`, of which there are no fewer than now.
    pub fn settle(&mut self, runtime: &Runtime, points: &Points<D>, centres: Vec<[f32; D]>) -> Result<()> {
        self.sums.resize(centres.len(), (0.0, [0.0; D]));
        self.centres = centres;
        for _ in 0..MAX_ITERATIONS {
            runtime.check()?;
            vectorized!(runtime, simd => self.assign(simd, points));
            let mut movement = 0.0;
            // An emptied cluster keeps its centre.
            for (centre, (weight, sum)) in
                self.centres.iter_mut().zip(&self.sums).filter(|(_, sums)| sums.0 > 0.0)
            {
                for d in 0..D {
                    let before = std::mem::replace(&mut centre[d], (sum[d] / weight) as f32);
                    movement += f64::from((centre[d] - before) * (centre[d] - before));
                }
            }
            if movement <= TOLERANCE * self.variance {
                break;
            }
        }
        vectorized!(runtime, simd => self.assign(simd, points));
        Ok(())
    }

    /// Moves every point to its nearest centre.
    #[inline(always)]
    fn assign<S: Simd>(&mut self, simd: S, points: &Points<D>) {
        for (block, labels) in points.blocks.iter().zip(&mut self.labels) {
            let (mut least, mut nearest) = (splat(simd, f32::MAX), splat(simd, 0.0));
            let mut label = splat(simd, 0.0);
            for centre in &self.centres {
                let distance = squared_distances(simd, block, centre);
                nearest = distance.simd_lt(least).select(label, nearest);
                least = least.min(distance);
                label += 1.0;
            }
            let mut moved = nearest.simd_ne(*labels).to_bitmask();
            let before = std::mem::replace(labels, *nearest);
            while moved != 0 {
                let lane = moved.trailing_zeros() as usize % LANES;
                moved &= moved - 1;
                let weight = f64::from(block.weights[lane]);
                for (label, weight) in [(before[lane], -weight), (labels[lane], weight)] {
                    let (count, sum) = &mut self.sums[label as u8 as usize];
                    *count += weight;
                    for d in 0..D {
                        sum[d] += weight * f64::from(block.coordinates[d][lane]);
                    }
                }
            }
        }
    }

    /// The centres, with the widest cluster's replaced by two along its main axis.
    ///
    /// `clusters` is the [`Mixture::of_partition`] of this partition.
    pub fn split_widest(
        &self,
        runtime: &Runtime,
        points: &Points<D>,
        clusters: &Mixture<D>,
    ) -> Vec<[f32; D]> {
        let width =
            |k: usize| clusters.components[k].share * clusters.components[k].variance.iter().sum::<f64>();
        let widest = (1..self.centres.len()).fold(0, |best, k| if width(k) > width(best) { k } else { best });
        let centre = clusters.components[widest].mean.map(|x| x as f32);
        let matrix = vectorized!(runtime, simd => scatter(simd, points.blocks.len(), centre, #[inline(always)] |index| {
            Block { weights: *self.weights_in(simd, points, index, widest), ..points.blocks[index] }
        }));
        let (squares, axis) = principal_axes(matrix)[0];
        // The halves of a Gaussian have their means √(2/π) deviations from its own.
        let reach = (std::f64::consts::FRAC_2_PI * squares.max(0.0) / self.sums[widest].0.max(1.0)).sqrt();
        let half = |side: f64| std::array::from_fn(|d| centre[d] + (side * reach * axis[d]) as f32);
        let mut centres = self.centres.clone();
        centres[widest] = half(-1.0);
        centres.push(half(1.0));
        centres
    }

    /// The weights of a block's points, with 0 for those outside `cluster`.
    #[inline(always)]
    pub(crate) fn weights_in<S: Simd>(
        &self,
        simd: S,
        points: &Points<D>,
        block: usize,
        cluster: usize,
    ) -> Vector<S> {
        let inside = load(simd, &self.labels[block]).simd_eq(cluster as u8 as f32);
        inside.select(load(simd, &points.blocks[block].weights), splat(simd, 0.0))
    }
}

/// Greedy k-means++: each new centre is the best of a few drawn by squared distance.
pub fn draw_centres<const D: usize>(
    runtime: &Runtime,
    points: &Points<D>,
    count: usize,
    random: &mut Rand64,
) -> Result<Vec<[f32; D]>> {
    let trials = 2 + libm::log(count as f64) as usize;
    let mut centres = Vec::with_capacity(count);
    // Each point's weight times its squared distance to the nearest centre; at first, its weight.
    let mut costs: Vec<Lanes> = points.blocks.iter().map(|block| block.weights).collect();
    let (mut trial_costs, mut best_costs) = (costs.clone(), costs.clone());
    vectorized!(runtime, simd => { while centres.len() < count {
        runtime.check()?;
        let first = centres.is_empty();
        let mut cumulative = Vec::with_capacity(costs.len());
        let mut sum = 0.0;
        for lanes in &costs {
            sum += total(load(simd, lanes));
            cumulative.push(sum);
        }
        let mut best = (f64::INFINITY, [0.0; D]);
        for _ in 0..if first { 1 } else { trials } {
            let candidate = point_at(points, &costs, &cumulative, random.rand_float() * sum);
            let mut potential = 0.0;
            for ((block, before), after) in points.blocks.iter().zip(&costs).zip(&mut trial_costs) {
                let cost = squared_distances(simd, block, &candidate) * load(simd, &block.weights);
                let cost = if first { cost } else { cost.min(*before) };
                potential += total(cost);
                *after = *cost;
            }
            if potential < best.0 {
                best = (potential, candidate);
                std::mem::swap(&mut best_costs, &mut trial_costs);
            }
        }
        centres.push(best.1);
        std::mem::swap(&mut costs, &mut best_costs);
    } Ok(centres) })
}

/// The point at which the running sum of `costs` passes `target`. `cumulative` sums whole blocks.
fn point_at<const D: usize>(
    points: &Points<D>,
    costs: &[Lanes],
    cumulative: &[f64],
    target: f64,
) -> [f32; D] {
    let block = cumulative.partition_point(|&sum| sum <= target).min(costs.len() - 1);
    let mut sum = cumulative[block];
    let lane = costs[block].iter().rposition(|&cost| {
        sum -= f64::from(cost);
        sum <= target
    });
    points.blocks[block].point(lane.unwrap_or(0))
}

#[inline(always)]
fn squared_distances<S: Simd, const D: usize>(simd: S, block: &Block<D>, centre: &[f32; D]) -> Vector<S> {
    let offset = load(simd, &block.coordinates[0]) - centre[0];
    let mut sum = offset * offset;
    for d in 1..D {
        let offset = load(simd, &block.coordinates[d]) - centre[d];
        sum = fma(offset, offset, sum);
    }
    sum
}

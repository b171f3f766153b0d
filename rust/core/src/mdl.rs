//! Description lengths, in bits, less the cost of precision that every candidate shares.

use fearless_simd::prelude::*;

use crate::lanes::{BLOCKS_PER_SUM, LANES, Vector, fma, load, splat, total, vectorized};
use crate::mixture::{Density, Mixture, likeliest};
use crate::points::Points;
use crate::{MAX_CLUSTERS, Runtime};

/// The bits that a parameter takes beyond those of the points' range.
const PARAMETER_BITS: f64 = 32.0;

/// The length with no clusters: every point is an outlier.
pub fn unclustered_length<const D: usize>(runtime: &Runtime, points: &Points<D>) -> f64 {
    points.total_weight * outlier_cost(runtime, points)
}

/// The length of the mixture and of the points given it. Infinite if it leaves a label unused.
pub fn length<const D: usize>(runtime: &Runtime, points: &Points<D>, mixture: &Mixture<D>) -> f64 {
    let code = Code::new(runtime, points, mixture);
    let clusters = mixture.components.len();
    let mut bits = 2.0 * clusters as f64 * (outlier_cost(runtime, points) + D as f64 * PARAMETER_BITS);
    let (mut members, mut inliers) = ([0.0; MAX_CLUSTERS], [0.0; MAX_CLUSTERS]);
    vectorized!(runtime, simd => for (chunk, blocks) in points.blocks.chunks(BLOCKS_PER_SUM).enumerate() {
        let zero = splat(simd, 0.0);
        let (mut costs, mut weights) = (zero, [(zero, zero); MAX_CLUSTERS]);
        for (index, block) in (chunk * BLOCKS_PER_SUM..).zip(blocks) {
            let (labels, residuals) = code.residuals(simd, points, index);
            let all = load(simd, &block.weights);
            let kept = residuals.simd_gt(code.outlier_cost).select(zero, all);
            costs = fma(residuals.min(code.outlier_cost), all, costs);
            for (k, (members, inliers)) in (0u8..).zip(&mut weights[..clusters]) {
                let here = labels.simd_eq(f32::from(k));
                *members += here.select(all, zero);
                *inliers += here.select(kept, zero);
            }
        }
        bits += total(costs);
        for k in 0..clusters {
            members[k] += total(weights[k].0);
            inliers[k] += total(weights[k].1);
        }
    });
    if members[..clusters].contains(&0.0) {
        return f64::INFINITY;
    }
    bits + (0..clusters).map(|k| inliers[k] * libm::log2(points.total_weight / members[k])).sum::<f64>()
}

/// Whether each point costs more under its own component than on its own.
pub fn outliers<const D: usize>(runtime: &Runtime, points: &Points<D>, mixture: &Mixture<D>) -> Vec<bool> {
    let code = Code::new(runtime, points, mixture);
    let mut outliers = Vec::with_capacity(points.blocks.len() * LANES);
    vectorized!(runtime, simd => for index in 0..points.blocks.len() {
        outliers.extend(code.residuals(simd, points, index).1.map(|residual| residual > code.outlier_cost));
    });
    outliers.truncate(points.len);
    outliers
}

/// The cost of a point that is uniform on the cube that holds them all.
fn outlier_cost<const D: usize>(runtime: &Runtime, points: &Points<D>) -> f64 {
    D as f64 * libm::log2(points.range(runtime))
}

struct Code<const D: usize> {
    densities: Vec<Density<D>>,
    log_shares: Vec<f32>,
    outlier_cost: f32,
}

impl<const D: usize> Code<D> {
    fn new(runtime: &Runtime, points: &Points<D>, mixture: &Mixture<D>) -> Self {
        Self {
            densities: mixture.densities(),
            log_shares: mixture
                .components
                .iter()
                .map(|component| libm::log2(component.share) as f32)
                .collect(),
            outlier_cost: outlier_cost(runtime, points) as f32,
        }
    }

    /// The labels of a block, and each point's cost under its own component.
    #[inline(always)]
    fn residuals<S: Simd>(&self, simd: S, points: &Points<D>, block: usize) -> (Vector<S>, Vector<S>) {
        let (labels, log_joint) =
            likeliest(simd, &points.blocks[block], points.spread(block), &self.densities);
        let mut log_share = splat(simd, 0.0);
        for (k, &own) in (0u8..).zip(&self.log_shares) {
            log_share = labels.simd_eq(f32::from(k)).select(splat(simd, own), log_share);
        }
        (labels, log_share - log_joint)
    }
}

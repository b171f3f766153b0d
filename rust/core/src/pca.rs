//! Principal components of weighted points.

use fearless_simd::prelude::*;

use crate::Runtime;
use crate::lanes::{BLOCKS_PER_SUM, Vector, fma, load, splat, total, vectorized};
use crate::points::{Block, Packed, Points, Unpack};

type Matrix<const D: usize> = [[f64; D]; D];

/// The points' coordinates along their first two principal axes, centred and not whitened.
pub fn project<const D: usize>(runtime: &Runtime, points: &[[f32; D]], weights: &[u32]) -> Points<2> {
    project_packed(runtime, &Packed { items: points, weights, context: () })
}

pub(crate) fn project_packed<T: Unpack<D>, const D: usize>(
    runtime: &Runtime,
    points: &Packed<T, D>,
) -> Points<2> {
    let count = points.block_count();
    let mut blocks = Vec::with_capacity(count);
    vectorized!(runtime, simd => {
        let mean = mean(simd, count, #[inline(always)] |index| points.block(simd, index));
        let matrix = scatter(simd, count, mean, #[inline(always)] |index| points.block(simd, index));
        let axes = principal_axes(matrix).map(|(_, axis)| axis.map(|a| a as f32));
        for index in 0..count {
            let block = points.block(simd, index);
            let mut along = [splat(simd, 0.0); 2];
            for d in 0..D {
                let offset = load(simd, &block.coordinates[d]) - mean[d];
                along = [fma(offset, axes[0][d], along[0]), fma(offset, axes[1][d], along[1])];
            }
            blocks.push(Block { coordinates: [*along[0], *along[1]], weights: block.weights });
        }
    });
    Points::from_blocks(blocks, points.items.len(), points.total_weight())
}

/// The weighted mean of `count` blocks.
#[inline(always)]
fn mean<S: Simd, const D: usize>(simd: S, count: usize, block: impl Fn(usize) -> Block<D>) -> [f32; D] {
    let (mut totals, mut total_weight) = ([0.0; D], 0.0);
    for first in (0..count).step_by(BLOCKS_PER_SUM) {
        let (mut sums, mut weights) = ([splat(simd, 0.0); D], splat(simd, 0.0));
        for index in first..count.min(first + BLOCKS_PER_SUM) {
            let block = block(index);
            weights += load(simd, &block.weights);
            for d in 0..D {
                sums[d] = fma(load(simd, &block.coordinates[d]), block.weights, sums[d]);
            }
        }
        total_weight += total(weights);
        for d in 0..D {
            totals[d] += total(sums[d]);
        }
    }
    totals.map(|sum| (sum / total_weight) as f32)
}

/// The weighted sum of outer products about `mean`, over `count` blocks.
#[inline(always)]
pub(crate) fn scatter<S: Simd, const D: usize>(
    simd: S,
    count: usize,
    mean: [f32; D],
    block: impl Fn(usize) -> Block<D>,
) -> Matrix<D> {
    // The sums outnumber the registers, so each takes several blocks between loading and storing.
    const BATCH: usize = 4;
    let zero = splat(simd, 0.0);
    let mut matrix = [[0.0; D]; D];
    for first in (0..count).step_by(BLOCKS_PER_SUM) {
        let mut sums = [[zero; D]; D];
        let (mut offsets, mut weights): ([[Vector<S>; BATCH]; D], _) = ([[zero; BATCH]; D], [zero; BATCH]);
        for batch in (first..count.min(first + BLOCKS_PER_SUM)).step_by(BATCH) {
            for b in 0..BATCH {
                let block = block((batch + b).min(count - 1));
                weights[b] = if batch + b < count { load(simd, &block.weights) } else { zero };
                for d in 0..D {
                    offsets[d][b] = load(simd, &block.coordinates[d]) - mean[d];
                }
            }
            for i in 0..D {
                let mut weighted = weights;
                for b in 0..BATCH {
                    weighted[b] *= offsets[i][b];
                }
                for j in 0..i + 1 {
                    for b in 0..BATCH {
                        sums[i][j] = fma(weighted[b], offsets[j][b], sums[i][j]);
                    }
                }
            }
        }
        for i in 0..D {
            for j in 0..=i {
                matrix[i][j] += total(sums[i][j]);
                matrix[j][i] = matrix[i][j];
            }
        }
    }
    matrix
}

/// The eigenvalues and unit eigenvectors of a symmetric matrix, largest first.
///
/// Jacobi's rotations need only square roots, which every platform rounds alike.
pub(crate) fn principal_axes<const D: usize>(mut a: Matrix<D>) -> [(f64, [f64; D]); D] {
    const MAX_SWEEPS: usize = 30;
    let mut axes: Matrix<D> = std::array::from_fn(|i| std::array::from_fn(|j| f64::from(i == j)));
    let negligible = 1e-9 * (0..D).map(|d| a[d][d]).sum::<f64>();
    for _ in 0..MAX_SWEEPS {
        let mut rotated = false;
        for (p, q) in (0..D).flat_map(|q| (0..q).map(move |p| (p, q))) {
            if a[p][q].abs() <= negligible {
                continue;
            }
            let cot = (a[q][q] - a[p][p]) / (2.0 * a[p][q]);
            let tan = cot.signum() / (cot.abs() + (cot * cot + 1.0).sqrt());
            let cos = 1.0 / (tan * tan + 1.0).sqrt();
            let rotate = |x: f64, y: f64| (cos * (x - tan * y), cos * (tan * x + y));
            for d in 0..D {
                (a[d][p], a[d][q]) = rotate(a[d][p], a[d][q]);
            }
            for d in 0..D {
                (a[p][d], a[q][d]) = rotate(a[p][d], a[q][d]);
                (axes[p][d], axes[q][d]) = rotate(axes[p][d], axes[q][d]);
            }
            rotated = true;
        }
        if !rotated {
            break;
        }
    }
    let mut pairs = std::array::from_fn(|d| (a[d][d], axes[d]));
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs
}

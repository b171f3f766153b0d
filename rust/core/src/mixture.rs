//! Mixtures of Gaussians with diagonal covariances, fitted by expectation-maximisation.

use std::f64::consts::{LN_2, LOG2_E, TAU};

use fearless_simd::prelude::*;

use crate::kmeans::Partition;
use crate::lanes::{BLOCKS_PER_SUM, Lanes, Vector, exp2, fma, load, log2, splat, total, vectorized};
use crate::points::{Block, Points};
use crate::{MAX_CLUSTERS, Result, Runtime};

/// One Gaussian of a mixture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Component<const D: usize> {
    /// The mixing weight.
    pub share: f64,
    /// The mean of each coordinate.
    pub mean: [f64; D],
    /// The variance of each coordinate.
    pub variance: [f64; D],
}

/// One to [`MAX_CLUSTERS`] components.
#[derive(Debug, Clone, PartialEq)]
pub struct Mixture<const D: usize> {
    /// The components, in the order of their labels.
    pub components: Vec<Component<D>>,
}

/// The settings of EM.
#[derive(Debug, Clone, Copy)]
pub struct Em {
    /// Added to every variance.
    pub variance_floor: f64,
    /// EM stops when the mean log-likelihood changes by less, in nats.
    pub tolerance: f64,
    /// EM stops after this many steps in any case.
    pub max_iterations: usize,
}

impl<const D: usize> Mixture<D> {
    /// A component for each cluster, with that cluster's moments.
    pub fn of_partition(
        runtime: &Runtime,
        points: &Points<D>,
        partition: &Partition<D>,
        variance_floor: f64,
    ) -> Self {
        let mut moments: Vec<_> = partition.centres.iter().map(|&centre| Moments::about(centre)).collect();
        vectorized!(runtime, simd => for (chunk, blocks) in points.blocks.chunks(BLOCKS_PER_SUM).enumerate() {
            for (k, moments) in moments.iter_mut().enumerate() {
                let mut sums = Sums::zero(simd);
                for (index, block) in (chunk * BLOCKS_PER_SUM..).zip(blocks) {
                    let weights = partition.weights_in(simd, points, index, k);
                    sums.add(simd, block, points.spread(index), &moments.origin, weights);
                }
                moments.absorb(&sums);
            }
        });
        Self::of_moments(&moments, points.total_weight, variance_floor)
    }

    /// Runs EM. Returns the mean log-likelihood, in nats, that the last step started from.
    pub fn fit(&mut self, runtime: &Runtime, points: &Points<D>, em: Em) -> Result<f64> {
        let mut likelihood = f64::NEG_INFINITY;
        for _ in 0..em.max_iterations {
            runtime.check()?;
            let densities = self.densities();
            let mut moments: Vec<_> = densities.iter().map(|density| Moments::about(density.mean)).collect();
            let bits = vectorized!(runtime, simd => expect(simd, points, &densities, &mut moments));
            *self = Self::of_moments(&moments, points.total_weight, em.variance_floor);
            let before = std::mem::replace(&mut likelihood, bits * LN_2 / points.total_weight);
            if (likelihood - before).abs() < em.tolerance {
                break;
            }
        }
        Ok(likelihood)
    }

    /// The most probable component of each point.
    pub fn label(&self, runtime: &Runtime, points: &Points<D>) -> Vec<u8> {
        let densities = self.densities();
        let mut labels = vec![[0; _]; points.blocks.len()];
        vectorized!(runtime, simd => for (index, (block, labels)) in points.blocks.iter().zip(&mut labels).enumerate() {
            let likeliest = likeliest(simd, block, points.spread(index), &densities).0;
            *labels = crate::lanes::to_bytes(likeliest);
        });
        let mut labels = labels.into_flattened();
        labels.truncate(points.len);
        labels
    }

    pub(crate) fn densities(&self) -> Vec<Density<D>> {
        self.components.iter().map(Density::new).collect()
    }

    fn of_moments(moments: &[Moments<D>], total_weight: f64, variance_floor: f64) -> Self {
        let component = |moments: &Moments<D>| {
            // A component that lost all its points stays finite, and wins no label.
            let weight = moments.weight + 10.0 * f64::EPSILON;
            let shift = moments.offsets.map(|sum| sum / weight);
            Component {
                share: weight / total_weight,
                mean: std::array::from_fn(|d| f64::from(moments.origin[d]) + shift[d]),
                variance: std::array::from_fn(|d| {
                    (moments.squares[d] / weight - shift[d] * shift[d]).max(0.0) + variance_floor
                }),
            }
        };
        Self { components: moments.iter().map(component).collect() }
    }
}

/// A component in the form that kernels use.
pub(crate) struct Density<const D: usize> {
    mean: [f32; D],
    /// The change of log2 density for each unit of squared offset.
    slope: [f32; D],
    /// log2 of the share times the density at the mean.
    peak: f32,
}

impl<const D: usize> Density<D> {
    fn new(component: &Component<D>) -> Self {
        let volume: f64 = component.variance.iter().map(|variance| TAU * variance).product();
        Self {
            mean: component.mean.map(|mean| mean as f32),
            slope: component.variance.map(|variance| (-0.5 * LOG2_E / variance) as f32),
            peak: libm::log2(component.share / volume.sqrt()) as f32,
        }
    }

    /// log2 of the share times the density; for a cell, the mean of that over its points.
    #[inline(always)]
    fn log_joint<S: Simd>(&self, simd: S, block: &Block<D>, spread: &[Lanes; D]) -> Vector<S> {
        let mut sum = splat(simd, self.peak);
        for d in 0..D {
            let offset = load(simd, &block.coordinates[d]) - self.mean[d];
            sum = fma(fma(offset, offset, spread[d]), self.slope[d], sum);
        }
        sum
    }
}

/// The label of each point's most probable component, and that component's log2 joint density.
#[inline(always)]
pub(crate) fn likeliest<S: Simd, const D: usize>(
    simd: S,
    block: &Block<D>,
    spread: &[Lanes; D],
    densities: &[Density<D>],
) -> (Vector<S>, Vector<S>) {
    let (mut best, mut highest) = (splat(simd, 0.0), splat(simd, f32::MIN));
    let mut label = splat(simd, 0.0);
    for density in densities {
        let log_joint = density.log_joint(simd, block, spread);
        best = log_joint.simd_gt(highest).select(label, best);
        highest = highest.max(log_joint);
        label += 1.0;
    }
    (best, highest)
}

/// The E step: adds each point to every component's moments by its responsibility.
/// Returns the log2 likelihood.
#[inline(always)]
fn expect<S: Simd, const D: usize>(
    simd: S,
    points: &Points<D>,
    densities: &[Density<D>],
    moments: &mut [Moments<D>],
) -> f64 {
    // Each pass runs over a batch that fits the first cache, with its constants in registers.
    const BATCH: usize = 16;
    let zero = splat(simd, 0.0);
    let mut joint = [[zero; BATCH]; MAX_CLUSTERS];
    let joint = &mut joint[..densities.len()];
    let mut likelihood = 0.0;
    for (chunk, blocks) in points.blocks.chunks(BLOCKS_PER_SUM).enumerate() {
        let mut sums = [Sums::zero(simd); MAX_CLUSTERS];
        let mut bits = zero;
        for (batch, blocks) in blocks.chunks(BATCH).enumerate() {
            let first = chunk * BLOCKS_PER_SUM + batch * BATCH;
            let mut highest = [splat(simd, f32::MIN); BATCH];
            for (density, joint) in densities.iter().zip(&mut *joint) {
                for (i, block) in blocks.iter().enumerate() {
                    joint[i] = density.log_joint(simd, block, points.spread(first + i));
                    highest[i] = highest[i].max(joint[i]);
                }
            }
            let mut scale = [zero; BATCH];
            for joint in &mut *joint {
                for i in 0..blocks.len() {
                    joint[i] = exp2(joint[i] - highest[i]);
                    scale[i] += joint[i];
                }
            }
            for (i, block) in blocks.iter().enumerate() {
                bits = fma(highest[i] + log2(scale[i]), block.weights, bits);
                scale[i] = load(simd, &block.weights) / scale[i];
            }
            for ((density, joint), sums) in densities.iter().zip(&*joint).zip(&mut sums) {
                let mut running = *sums;
                for (i, block) in blocks.iter().enumerate() {
                    running.add(simd, block, points.spread(first + i), &density.mean, joint[i] * scale[i]);
                }
                *sums = running;
            }
        }
        likelihood += total(bits);
        for (moments, sums) in moments.iter_mut().zip(&sums) {
            moments.absorb(sums);
        }
    }
    likelihood
}

/// Weighted sums of offsets from an origin near the mean, so that the variance does not cancel.
struct Moments<const D: usize> {
    origin: [f32; D],
    weight: f64,
    offsets: [f64; D],
    squares: [f64; D],
}

impl<const D: usize> Moments<D> {
    fn about(origin: [f32; D]) -> Self {
        Self { origin, weight: 0.0, offsets: [0.0; D], squares: [0.0; D] }
    }

    #[inline(always)]
    fn absorb<S: Simd>(&mut self, sums: &Sums<S, D>) {
        self.weight += total(sums.weight);
        for d in 0..D {
            self.offsets[d] += total(sums.offsets[d]);
            self.squares[d] += total(sums.squares[d]);
        }
    }
}

/// [`Moments`] in the making, lane by lane.
#[derive(Clone, Copy)]
struct Sums<S: Simd, const D: usize> {
    weight: Vector<S>,
    offsets: [Vector<S>; D],
    squares: [Vector<S>; D],
}

impl<S: Simd, const D: usize> Sums<S, D> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self { weight: zero, offsets: [zero; D], squares: [zero; D] }
    }

    #[inline(always)]
    fn add(&mut self, simd: S, block: &Block<D>, spread: &[Lanes; D], origin: &[f32; D], weights: Vector<S>) {
        self.weight += weights;
        for d in 0..D {
            let offset = load(simd, &block.coordinates[d]) - origin[d];
            self.offsets[d] = fma(offset, weights, self.offsets[d]);
            self.squares[d] = fma(fma(offset, offset, spread[d]), weights, self.squares[d]);
        }
    }
}

//! Weighted points, laid out for vector kernels. A weight of n stands for n equal points.

use std::sync::OnceLock;

use fearless_simd::{prelude::*, u32x16};

use crate::Runtime;
use crate::lanes::{LANES, Lanes, load, padded, splat, to_floats, vectorized};

/// [`LANES`] points, coordinate by coordinate.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Block<const D: usize> {
    pub coordinates: [Lanes; D],
    pub weights: Lanes,
}

impl<const D: usize> Block<D> {
    #[inline(always)]
    pub fn point(&self, lane: usize) -> [f32; D] {
        std::array::from_fn(|d| self.coordinates[d][lane])
    }
}

/// A compact form of a point.
pub(crate) trait Unpack<const D: usize>: Copy {
    /// What all the points of a set need for unpacking.
    type Context: Copy;

    fn unpack<S: Simd>(simd: S, items: &[Self; LANES], context: Self::Context) -> [Lanes; D];
}

impl<const D: usize> Unpack<D> for [f32; D] {
    type Context = ();

    #[inline(always)]
    fn unpack<S: Simd>(_: S, points: &[Self; LANES], _: ()) -> [Lanes; D] {
        std::array::from_fn(|d| points.map(|point| point[d]))
    }
}

/// Weighted points that are unpacked block by block, which can beat reading them from memory.
pub(crate) struct Packed<'a, T: Unpack<D>, const D: usize> {
    pub items: &'a [T],
    pub weights: &'a [u32],
    pub context: T::Context,
}

impl<T: Unpack<D>, const D: usize> Packed<'_, T, D> {
    pub fn block_count(&self) -> usize {
        self.items.len().div_ceil(LANES)
    }

    pub fn total_weight(&self) -> f64 {
        self.weights.iter().sum::<u32>().into()
    }

    #[inline(always)]
    pub fn block<S: Simd>(&self, simd: S, index: usize) -> Block<D> {
        let (items, weights) = (&self.items[index * LANES..], &self.weights[index * LANES..]);
        let last;
        let (items, weights) = match items.first_chunk().zip(weights.first_chunk()) {
            Some(whole) => whole,
            None => {
                last = (padded(items, items[0]), padded(weights, 0));
                (&last.0, &last.1)
            }
        };
        Block {
            coordinates: T::unpack(simd, items, self.context),
            weights: *to_floats(u32x16::load_array_ref(simd, weights)),
        }
    }
}

/// Points in `D` dimensions.
#[derive(Debug, Clone)]
pub struct Points<const D: usize> {
    /// The last block is filled up with weightless copies of a real point.
    pub(crate) blocks: Vec<Block<D>>,
    /// The variance within each point, where points stand for grid cells. Else empty.
    pub(crate) spreads: Vec<[Lanes; D]>,
    pub(crate) len: usize,
    pub(crate) total_weight: f64,
    pub(crate) bounds: OnceLock<[(f32, f32); D]>,
}

impl<const D: usize> Points<D> {
    /// Takes one or more points and a positive weight for each.
    pub fn new(runtime: &Runtime, coordinates: &[[f32; D]], weights: &[u32]) -> Self {
        Self::collect(runtime, &Packed { items: coordinates, weights, context: () })
    }

    pub(crate) fn collect<T: Unpack<D>>(runtime: &Runtime, packed: &Packed<T, D>) -> Self {
        let mut blocks = Vec::with_capacity(packed.block_count());
        vectorized!(runtime, simd => for index in 0..packed.block_count() {
            blocks.push(packed.block(simd, index));
        });
        Self::from_blocks(blocks, packed.items.len(), packed.total_weight())
    }

    pub(crate) fn from_blocks(blocks: Vec<Block<D>>, len: usize, total_weight: f64) -> Self {
        Self { blocks, spreads: Vec::new(), len, total_weight, bounds: OnceLock::new() }
    }

    /// The least and the greatest value of each coordinate.
    pub(crate) fn bounds(&self, runtime: &Runtime) -> [(f32, f32); D] {
        *self.bounds.get_or_init(|| {
            vectorized!(runtime, simd => {
                let (mut low, mut high) = ([splat(simd, f32::MAX); D], [splat(simd, f32::MIN); D]);
                for block in &self.blocks {
                    for d in 0..D {
                        let x = load(simd, &block.coordinates[d]);
                        (low[d], high[d]) = (low[d].min(x), high[d].max(x));
                    }
                }
                std::array::from_fn(|d| (low[d].reduce_min(), high[d].reduce_max()))
            })
        })
    }

    /// Each point's coordinates, the variance within it, and its weight.
    pub fn iter(&self) -> impl Iterator<Item = ([f32; D], [f32; D], f32)> {
        (0..self.len).map(|index| {
            let (block, lane) = (index / LANES, index % LANES);
            let spread = self.spread(block).map(|lanes| lanes[lane]);
            (self.blocks[block].point(lane), spread, self.blocks[block].weights[lane])
        })
    }

    #[inline(always)]
    pub(crate) fn spread(&self, block: usize) -> &[Lanes; D] {
        self.spreads.get(block).unwrap_or(const { &[[0.0; LANES]; D] })
    }

    /// From the least to the greatest value of any coordinate.
    pub(crate) fn range(&self, runtime: &Runtime) -> f64 {
        let widest = |(low, high): (f32, f32), &(a, b): &(f32, f32)| (low.min(a), high.max(b));
        let (low, high) = self.bounds(runtime).iter().fold((f32::MAX, f32::MIN), widest);
        (high - low).into()
    }
}

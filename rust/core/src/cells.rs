//! A summary of many points by the cells of a grid, each with its weight, mean and variance.

use fearless_simd::{f32x4, i32x16, prelude::*};

use crate::Runtime;
use crate::lanes::{LANES, fma, load, splat, vectorized};
use crate::points::Points;

/// Blocks that go through each pass together.
const BATCH: usize = 16;

/// Merges the points of each cube of a grid, with at most `side` cubes to the points' extent.
///
/// A cube's width is a power of two and its corners are multiples of that, so that a slight change
/// of the points seldom moves the grid.
pub fn summarize<const D: usize>(runtime: &Runtime, points: &Points<D>, side: usize) -> Points<D> {
    const { assert!(D <= 3, "three offsets and a weight fill a vector") };
    let bounds = points.bounds(runtime);
    let extent = bounds.iter().map(|(low, high)| high - low).fold(1e-6, f32::max);
    let width = libm::exp2(libm::log2(f64::from(extent) / side as f64).ceil()) as f32;
    let firsts = bounds.map(|(low, _)| (low / width).floor());
    let sides: [usize; D] = std::array::from_fn(|d| ((bounds[d].1 / width).floor() - firsts[d]) as usize + 1);
    let mut numbers = vec![u16::MAX; sides.iter().product()];
    assert!(numbers.len() < u16::MAX.into(), "cubes are numbered in 16 bits");
    let (mut means, mut variances, mut weights) = (Vec::new(), Vec::new(), Vec::new());
    vectorized!(runtime, simd => {
        // For each occupied cube, the weighted sums of (offsets, 1) and of their squares.
        let zero = f32x4::splat(simd, 0.0);
        let (mut cubes, mut sums) = (Vec::new(), Vec::new());
        // Each point's cube, and then that cube's number.
        let mut places = [[0; LANES]; BATCH];
        let mut by_point = [[[0.0; 4]; LANES]; BATCH];
        for blocks in points.blocks.chunks(BATCH) {
            for ((block, places), by_point) in blocks.iter().zip(&mut places).zip(&mut by_point) {
                let mut cube = splat(simd, 0.0);
                let mut offsets = [splat(simd, 1.0); 4];
                for d in 0..D {
                    let position = load(simd, &block.coordinates[d]) * (1.0 / width);
                    let corner = position.floor();
                    cube = fma(cube, sides[d] as f32, corner - firsts[d]);
                    offsets[d] = position - corner;
                }
                *places = *cube.to_int::<i32x16<_>>();
                for (quarter, by_point) in by_point.as_flattened_mut().chunks_exact_mut(16).enumerate() {
                    let part = |d: usize| f32x4::from_slice(simd, &offsets[d].as_slice()[4 * quarter..][..4]);
                    f32x4::store_four_interleaved([part(0), part(1), part(2), part(3)], by_point);
                }
            }
            for place in places[..blocks.len()].as_flattened_mut() {
                let number = &mut numbers[*place as usize];
                if *number == u16::MAX {
                    *number = cubes.len() as u16;
                    cubes.push(*place as usize);
                }
                *place = (*number).into();
            }
            sums.resize(cubes.len(), (zero, zero));
            // Neighbouring points tend to share a cube, and would wait for each other's sums.
            for lane in 0..LANES {
                for ((block, places), by_point) in blocks.iter().zip(&places).zip(&by_point) {
                    let offsets = f32x4::load_array_ref(simd, &by_point[lane]);
                    let weighted = offsets * block.weights[lane];
                    let (first, second) = &mut sums[places[lane] as usize];
                    *first += weighted;
                    *second += weighted * offsets;
                }
            }
        }
        for (&cube, (first, second)) in cubes.iter().zip(&sums) {
            let corner = |d: usize| firsts[d] + (cube / sides[d + 1..].iter().product::<usize>() % sides[d]) as f32;
            let mean = *first / first[3];
            let variance = (*second / first[3] - mean * mean).max(0.0) * (width * width);
            means.push(std::array::from_fn(|d| (corner(d) + mean[d]) * width));
            variances.push(std::array::from_fn(|d| variance[d]));
            weights.push(first[3] as u32);
        }
    });
    let spreads = Points::<D>::new(runtime, &variances, &weights)
        .blocks
        .iter()
        .map(|block| block.coordinates)
        .collect();
    Points { spreads, bounds: bounds.into(), ..Points::new(runtime, &means, &weights) }
}

//! Histograms of oriented gradients, for every cell of an image.

use fearless_simd::prelude::*;

use crate::lanes::{LANES, Lanes, load, splat, total, vectorized};
use crate::planes::{Plane, length};
use crate::{Grid, Image, Runtime};

/// The side of a cell in pixels.
pub const CELL: usize = 12;
const HALF: usize = CELL / 2;
/// A cell's histogram has each of 16 directions, and each of the 8 that ignore which side is lighter.
const CHANNELS: usize = LANES + LANES / 2;
/// In grey levels a pixel. Fainter texture than this is not brought up to full contrast.
const FAINT: f32 = 6.0;

/// A row for each whole cell, in reading order.
pub fn orientations(runtime: &Runtime, image: Image) -> Grid<f32> {
    let (rows, columns) = (image.height / CELL, image.width / CELL);
    let mut values = Vec::with_capacity(rows * columns * CHANNELS);
    vectorized!(runtime, simd => {
        let halves = half_cells(simd, image, 2 * rows, 2 * columns);
        // Cells overlap, so that an edge near a border counts on both sides.
        let cells = filtered(simd, &halves, 2, &[0.125, 0.375, 0.375, 0.125]);
        let surroundings = filtered(simd, &cells, 1, &[1.0 / 3.0; 3]);
        for (cell, around) in cells.values.iter().zip(&surroundings.values) {
            let contrast = 0.5 * total(load(simd, cell) + load(simd, around)) as f32 + FAINT;
            let shares = *(load(simd, cell) / contrast);
            values.extend(shares.iter().map(|share| (0.5 * share).sqrt()));
            values.extend((0..LANES / 2).map(|k| (shares[k] + shares[k + LANES / 2]).sqrt()));
        }
    });
    Grid { values, height: rows * columns, width: CHANNELS }
}

/// The mean strength of each direction, one a lane. A gradient is shared by the two nearest.
#[inline(always)]
fn half_cells<S: Simd>(simd: S, image: Image, height: usize, width: usize) -> Grid<Lanes> {
    let angles: Lanes = std::array::from_fn(|k| k as f32 * std::f32::consts::TAU / LANES as f32);
    let (cosines, sines) = (load(simd, &angles.map(libm::cosf)), load(simd, &angles.map(libm::sinf)));
    let next = cosines[1];
    let [luma, ..] = Plane::opponents(image);
    let mut sums = Grid::filled([0.0; LANES], height, width);
    for y in 0..height * HALF {
        let row = &mut sums.values[y / HALF * width..][..width];
        for left in (0..width * HALF).step_by(LANES) {
            let [across, down] = luma.around(simd, y, left).sobel();
            let (least, across, down) = (*(length([across, down]) * next), *across, *down);
            for lane in 0..LANES.min(width * HALF - left) {
                let strengths = (cosines * across[lane] + sines * down[lane] - least[lane]).max(0.0);
                let sum = &mut row[(left + lane) / HALF];
                *sum = *(load(simd, sum) + strengths * (1.0 / (1.0 - next) / (HALF * HALF) as f32));
            }
        }
    }
    sums
}

/// Every `step`th place, filtered with `kernel` both ways from the place before it on. Edges repeat.
#[inline(always)]
fn filtered<S: Simd>(simd: S, grid: &Grid<Lanes>, step: usize, kernel: &[f32]) -> Grid<Lanes> {
    let mut result = Grid::filled([0.0; LANES], grid.height / step, grid.width / step);
    for (place, value) in result.values.iter_mut().enumerate() {
        let (top, left) = (place / result.width * step, place % result.width * step);
        let mut sum = splat(simd, 0.0);
        for (dy, down) in kernel.iter().enumerate() {
            let row = grid.row((top + dy).clamp(1, grid.height) - 1);
            for (dx, across) in kernel.iter().enumerate() {
                sum += load(simd, &row[(left + dx).clamp(1, grid.width) - 1]) * (down * across);
            }
        }
        *value = *sum;
    }
    result
}

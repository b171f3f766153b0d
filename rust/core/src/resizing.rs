//! Bicubic resizing, to the very pixels that Pillow 13 gives.
//!
//! One grey level can move a score by bits, and Pillow's pixels differ from version to version.
//! Its resizing also takes as long as decoding a JPEG. The filter is the cubic of Keys with
//! a = -0.5, widened when shrinking, in fixed point, and with bytes between the two passes.

use fearless_simd::{i32x16, prelude::*, u8x16};

use crate::lanes::{LANES, first_lanes, narrowed, vectorized};
use crate::{Grid, Result, Runtime};

const FRACTION_BITS: u32 = 22;
type Bytes = [u8; LANES];

/// How one side is resized.
#[derive(Debug, Clone, Copy)]
pub struct Side {
    /// The pixels that it has, at least one.
    pub from: usize,
    /// The length that they show, which is less where the last pixel is only partly in the picture.
    pub extent: f32,
    /// The pixels that it gets, at least one.
    pub to: usize,
}

/// Resizes rows of grey or RGB pixels. The result has the same channels.
pub fn resize(runtime: &Runtime, bytes: &[u8], height: Side, width: Side) -> Result<Grid<u8>> {
    let channels = bytes.len() / (height.from * width.from);
    let loss = |side: Side| side.from.saturating_sub(side.to);
    // The order of the passes changes the rounding, so it is Pillow's too.
    let values = if loss(height) > 2 * loss(width) {
        resize_width(runtime, &resize_height(runtime, bytes, height)?, width, channels)?
    } else {
        resize_height(runtime, &resize_width(runtime, bytes, width, channels)?, height)?
    };
    Ok(Grid { values, height: height.to, width: width.to * channels })
}

fn resize_height(runtime: &Runtime, bytes: &[u8], side: Side) -> Result<Vec<u8>> {
    let width = bytes.len() / side.from;
    let (mut row, mut resized) =
        (vec![[0; LANES]; width.div_ceil(LANES)], Vec::with_capacity(side.to * width));
    for (y, (first, weights)) in taps(side).iter().enumerate() {
        runtime.check_row(y)?;
        vectorized!(runtime, simd => for (x, part) in row.iter_mut().enumerate() {
            *part = weigh(simd, weights, #[inline(always)] |tap| bytes_at(bytes, (first + tap) * width + x * LANES));
        });
        resized.extend_from_slice(&row.as_flattened()[..width]);
    }
    Ok(resized)
}

/// Strips of 16 rows are turned on their side, so that this pass too weighs whole vectors.
fn resize_width(runtime: &Runtime, bytes: &[u8], side: Side, channels: usize) -> Result<Vec<u8>> {
    let (old_width, width, taps) = (side.from * channels, side.to * channels, taps(side));
    let [mut old, mut new] = [old_width, width].map(|width| vec![[[0; LANES]; LANES]; width.div_ceil(LANES)]);
    let mut resized = Vec::with_capacity(bytes.len() / old_width * width + LANES);
    for strip in bytes.chunks(LANES * old_width) {
        runtime.check()?;
        vectorized!(runtime, simd => {
            for (x, tile) in old.iter_mut().enumerate() {
                for y in 0..LANES {
                    tile[y] = bytes_at(strip, y * old_width + x * LANES);
                }
                transpose(simd, tile);
            }
            let columns = old.as_flattened();
            for ((first, weights), pixel) in taps.iter().zip(new.as_flattened_mut().chunks_exact_mut(channels)) {
                for (channel, column) in pixel.iter_mut().enumerate() {
                    *column = weigh(simd, weights, #[inline(always)] |tap| columns[(first + tap) * channels + channel]);
                }
            }
            for tile in &mut new {
                transpose(simd, tile);
            }
        });
        for y in 0..strip.len() / old_width {
            let end = resized.len() + width;
            new.iter().for_each(|tile| resized.extend_from_slice(&tile[y]));
            resized.truncate(end);
        }
    }
    Ok(resized)
}

/// For each new pixel, the first old one that it draws on, and the weights from there on.
fn taps(side: Side) -> Vec<(usize, Vec<i32>)> {
    let step = f64::from(side.extent) / side.to as f64;
    let (reach, squeeze) = (2.0 * step.max(1.0), 1.0 / step.max(1.0));
    let of_pixel = |pixel: usize| {
        let centre = (pixel as f64 + 0.5) * step;
        let old = (centre - reach + 0.5) as usize..side.from.min((centre + reach + 0.5) as usize);
        let weights = old.clone().map(|x| cubic((x as f64 - centre + 0.5) * squeeze));
        let total: f64 = weights.clone().sum();
        let fixed =
            |weight: f64| (weight / total * f64::from(1 << FRACTION_BITS) + 0.5_f64.copysign(weight)) as i32;
        (old.start, weights.map(fixed).collect())
    };
    (0..side.to).map(of_pixel).collect()
}

fn cubic(distance: f64) -> f64 {
    match distance.abs() {
        x @ ..1.0 => (1.5 * x - 2.5) * x * x + 1.0,
        x @ ..2.0 => -0.5 * (((x - 5.0) * x + 8.0) * x - 4.0),
        _ => 0.0,
    }
}

/// The weighted sum of a vector for each tap.
#[inline(always)]
fn weigh<S: Simd>(simd: S, weights: &[i32], vector: impl Fn(usize) -> Bytes) -> Bytes {
    let mut sum = i32x16::splat(simd, 1 << (FRACTION_BITS - 1));
    for (tap, &weight) in weights.iter().enumerate() {
        let bytes = vector(tap);
        sum += i32x16::from_fn(simd, |lane| bytes[lane].into()) * weight;
    }
    narrowed((sum >> FRACTION_BITS).max(0).min(255))
}

/// Four perfect shuffles swap the four bits of a row with those of a column.
#[inline(always)]
fn transpose<S: Simd>(simd: S, tile: &mut [Bytes; LANES]) {
    for _ in 0..LANES.ilog2() {
        let before = *tile;
        for y in 0..LANES / 2 {
            let (low, high) = u8x16::load_array_ref(simd, &before[y])
                .interleave(u8x16::load_array_ref(simd, &before[y + LANES / 2]));
            (tile[2 * y], tile[2 * y + 1]) = (*low, *high);
        }
    }
}

/// With zeros past the end.
#[inline(always)]
fn bytes_at(bytes: &[u8], start: usize) -> Bytes {
    first_lanes(bytes.get(start..).unwrap_or_default(), 0)
}

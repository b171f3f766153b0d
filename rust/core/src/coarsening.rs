//! Taking from each block of an image the weak frequencies that JPEG would otherwise pay for.

use fearless_simd::prelude::*;

use crate::lanes::{LANES, Lanes, first_lanes, load, splat, to_bytes, vectorized};
use crate::{Error, Grid, Image, Result, Runtime};

/// The side of a block in pixels: four of JPEG's luma blocks, or one of subsampled chroma.
pub const BLOCK: usize = LANES;
type Matrix = [Lanes; BLOCK];

/// JPEG's luma and chroma from red, green and blue, and back.
const TO_YCC: [[f32; 3]; 3] =
    [[0.299, 0.587, 0.114], [-0.168_736, -0.331_264, 0.5], [0.5, -0.418_688, -0.081_312]];
const TO_RGB: [[f32; 3]; 3] = [[1.0, 0.0, 1.402], [1.0, -0.344_136, -0.714_136], [1.0, 1.772, 0.0]];

/// What the encoder will do with one channel.
struct Channel {
    forward: Transform,
    back: Transform,
    /// The size below which it drops each coefficient.
    dead_zones: Matrix,
}

/// A linear map of a block's rows and of its columns.
struct Transform {
    matrix: Matrix,
    transposed: Matrix,
}

/// The image as rows of red, green, blue and a spare byte, for a file with these quantisation `tables`
/// for luma and chroma. In each block, the dead zone has been widened by its entry in `factors`.
///
/// Last, the distance from middle grey is multiplied by `contrast`, which can leave room for ringing.
pub fn coarsen(
    runtime: &Runtime,
    image: Image,
    factors: &Grid<f32>,
    tables: &[[u8; 64]; 2],
    subsampled: bool,
    contrast: f32,
) -> Result<Grid<u8>> {
    if (factors.height, factors.width) != (image.height.div_ceil(BLOCK), image.width.div_ceil(BLOCK)) {
        return Err(Error::Option(format!("each block of {BLOCK}×{BLOCK} pixels needs one factor")));
    }
    let channels = [0, 1, 1].map(|table| Channel::new(&tables[table], subsampled && table == 1));
    let mut pixels = vec![[0; 4]; image.height * image.width];
    for (row, strip) in pixels.chunks_mut(BLOCK * image.width).enumerate() {
        runtime.check()?;
        vectorized!(runtime, simd => for (column, &factor) in factors.row(row).iter().enumerate() {
            let mut colours = read_block(image, row * BLOCK, column * BLOCK);
            if factor > 1.0 {
                coarsen_block(simd, &mut colours, &channels, factor);
            }
            for (y, line) in strip.chunks_exact_mut(image.width).enumerate() {
                let mut bytes = [[0; LANES]; 3];
                for c in 0..3 {
                    let values = (load(simd, &colours[c][y]) - 128.0) * contrast + 128.49;
                    bytes[c] = to_bytes(values.max(0.0).min(255.0));
                }
                for (pixel, x) in line[column * BLOCK..].iter_mut().zip(0..BLOCK) {
                    *pixel = [bytes[0][x], bytes[1][x], bytes[2][x], 255];
                }
            }
        });
    }
    Ok(Grid { values: pixels.into_flattened(), height: image.height, width: 4 * image.width })
}

/// Past the image, the last row and column repeat, as they do in the encoder.
#[inline(always)]
fn read_block(image: Image, top: usize, left: usize) -> [Matrix; 3] {
    let mut colours = [[[0.0; LANES]; BLOCK]; 3];
    for y in 0..BLOCK {
        let row = &image.pixels[(top + y).min(image.height - 1) * image.width..][left..image.width];
        let pixels = first_lanes(row, row[row.len() - 1]);
        for x in 0..BLOCK {
            for c in 0..3 {
                colours[c][y][x] = pixels[x][c].into();
            }
        }
    }
    colours
}

#[inline(always)]
fn coarsen_block<S: Simd>(simd: S, colours: &mut [Matrix; 3], channels: &[Channel; 3], factor: f32) {
    for (number, channel) in channels.iter().enumerate() {
        let mut values = [[0.0; LANES]; BLOCK];
        let [red, green, blue] = TO_YCC[number];
        for y in 0..BLOCK {
            values[y] = *(load(simd, &colours[0][y]) * red
                + load(simd, &colours[1][y]) * green
                + load(simd, &colours[2][y]) * blue);
        }
        let (mut dropped, mut any) = (channel.forward.of(simd, &values), false);
        for (row, zones) in dropped.iter_mut().zip(&channel.dead_zones) {
            // What the encoder is sure to drop can stay, and many blocks then need no change.
            let (size, zones) = (load(simd, row).abs(), load(simd, zones));
            let weak = size.simd_gt(zones * 0.8) & size.simd_lt(zones * factor);
            any |= weak.any_true();
            *row = *weak.select(load(simd, row), splat(simd, 0.0));
        }
        if any {
            let change = channel.back.of(simd, &dropped);
            for c in 0..3 {
                for y in 0..BLOCK {
                    colours[c][y] =
                        *(load(simd, &colours[c][y]) - load(simd, &change[y]) * TO_RGB[c][number]);
                }
            }
        }
    }
}

impl Channel {
    fn new(table: &[u8; 64], subsampled: bool) -> Self {
        let cosine = |k: usize, x: usize| {
            libm::cosf((2 * x + 1) as f32 * k as f32 * std::f32::consts::PI / 16.0)
                * if k == 0 { 0.125f32.sqrt() } else { 0.5 }
        };
        let basis = |k: usize, x: usize| match subsampled {
            true if k < 8 => cosine(k, x / 2),
            false if k / 8 == x / 8 => cosine(k % 8, x % 8),
            _ => 0.0,
        };
        let share = if subsampled { 0.5 } else { 1.0 };
        Self {
            forward: Transform::new(|k, x| share * basis(k, x)),
            back: Transform::new(|x, k| basis(k, x)),
            // The mean of a block is never dropped.
            dead_zones: matrix(|y, x| {
                if y % 8 + x % 8 == 0 { 0.0 } else { 0.5 * f32::from(table[y % 8 * 8 + x % 8]) }
            }),
        }
    }
}

impl Transform {
    fn new(entry: impl Fn(usize, usize) -> f32) -> Self {
        Self { matrix: matrix(&entry), transposed: matrix(|row, column| entry(column, row)) }
    }

    #[inline(always)]
    fn of<S: Simd>(&self, simd: S, block: &Matrix) -> Matrix {
        product(simd, &product(simd, &self.matrix, block), &self.transposed)
    }
}

fn matrix(entry: impl Fn(usize, usize) -> f32) -> Matrix {
    std::array::from_fn(|row| std::array::from_fn(|column| entry(row, column)))
}

#[inline(always)]
fn product<S: Simd>(simd: S, left: &Matrix, right: &Matrix) -> Matrix {
    let mut result = [[0.0; LANES]; BLOCK];
    for (row, factors) in result.iter_mut().zip(left) {
        let mut sum = splat(simd, 0.0);
        for k in 0..BLOCK {
            sum += load(simd, &right[k]) * factors[k];
        }
        *row = *sum;
    }
    result
}

//! Image statistics at five scales, averaged over cells: the features of the `builtin` backbone.

use fearless_simd::prelude::*;

use crate::lanes::{LANES, Vector, load, vectorized};
use crate::planes::{Plane, length};
use crate::runtime::keep_heap;
use crate::{Error, Grid, Image, Result, Runtime};

/// The side of a cell in pixels.
pub const CELL: usize = 16;
const SCALES: usize = 5;
const EDGES: usize = 15;
const COLOURS: usize = 16;
const SHAPES: usize = 12;

/// A row for each cell, in reading order. Both sides of the image must be multiples of [`CELL`].
pub fn statistics(runtime: &Runtime, image: Image) -> Result<Grid<f32>> {
    let (height, width) = (image.height, image.width);
    if height % CELL != 0 || width % CELL != 0 {
        return Err(Error::Image(format!("the sides must be multiples of {CELL}, not {width}×{height}")));
    }
    keep_heap();
    let mut table = Grid::filled(0.0, height / CELL * (width / CELL), SCALES * (EDGES + COLOURS + SHAPES));
    let mut planes = vectorized!(runtime, _simd => Plane::opponents(image));
    for scale in 0..SCALES {
        runtime.check()?;
        let (luma, side, column) = (&planes[0], CELL >> scale, scale * (EDGES + COLOURS + SHAPES));
        vectorized!(runtime, simd => {
            average(simd, luma, side, &mut table, column, #[inline(always)] |y, x| edges(simd, luma, y, x));
        });
        vectorized!(runtime, simd => {
            let rarity = rarity(&planes);
            average(simd, luma, side, &mut table, column + EDGES, #[inline(always)] |y, x| {
                colours(simd, &planes, &rarity, y, x)
            });
        });
        vectorized!(runtime, simd => {
            let tensor = luma.map(#[inline(always)] |y, x| {
                let [gx, gy] = luma.around(simd, y, x).sobel();
                [gx * gx + gy * gy, gx * gx - gy * gy, gx * gy * 2.0, length([gx, gy]).sqrt()]
            });
            average(simd, luma, side, &mut table, column + EDGES + COLOURS, #[inline(always)] |y, x| {
                shapes(simd, luma, &tensor, y, x)
            });
        });
        if scale + 1 < SCALES {
            planes =
                vectorized!(runtime, _simd => [planes[0].halved(), planes[1].halved(), planes[2].halved()]);
        }
    }
    Ok(table)
}

/// From 0 to 1, and a half where `value` is `knee`: people count edges more than they weigh them.
#[inline(always)]
fn saturated<S: Simd>(value: Vector<S>, knee: f32) -> Vector<S> {
    value / (value + knee)
}

/// From 0 at 0 to 1 at `full`.
#[inline(always)]
fn share<S: Simd>(value: Vector<S>, full: f32) -> Vector<S> {
    (value * (1.0 / full)).max(0.0).min(1.0)
}

/// How many edges, lines and spots of luma there are, which way they run, and on what ground.
#[inline(always)]
fn edges<S: Simd>(simd: S, luma: &Plane, y: usize, x: usize) -> [Vector<S>; EDGES] {
    let around = luma.around(simd, y, x);
    let ([gx, gy], light) = (around.sobel(), around.centre() * (1.0 / 255.0));
    let (energy, detail) = (gx * gx + gy * gy, around.centre() - around.blurred());
    let edge = saturated(energy, 16.0);
    // The cosine and sine of twice the edge's angle, which fade where it is faint.
    let (cosine, sine) = ((gx * gx - gy * gy) / (energy + 16.0), gx * gy * 2.0 / (energy + 16.0));
    let fourth = (cosine * cosine) * (cosine * cosine);
    [
        energy.sqrt(),
        energy.sqrt().sqrt(),
        saturated(energy, 1.0),
        edge,
        saturated(energy, 256.0),
        cosine * cosine.max(0.0),
        cosine * cosine.min(0.0),
        sine * sine,
        fourth * fourth,
        edge * light * light,
        edge * (light - 1.0) * (light - 1.0),
        detail.abs().sqrt(),
        saturated(detail * detail, 16.0),
        detail * detail.abs() / (detail * detail + 16.0),
        light,
    ]
}

/// Edges of colour, how they cross those of luma, the colours that edges lie in, and rare colours.
#[inline(always)]
fn colours<S: Simd>(
    simd: S,
    planes: &[Plane; 3],
    rarity: &Plane,
    y: usize,
    x: usize,
) -> [Vector<S>; COLOURS] {
    let (red, yellow) = (planes[1].around(simd, y, x), planes[2].around(simd, y, x));
    let ([gx, gy], [rx, ry], [yx, yy]) = (planes[0].around(simd, y, x).sobel(), red.sobel(), yellow.sobel());
    let (red, yellow, rarity) = (red.centre(), yellow.centre(), rarity.around(simd, y, x).centre());
    let (luma_energy, energy) = (gx * gx + gy * gy, rx * rx + ry * ry + yx * yx + yy * yy);
    let (edge, chroma) = (saturated(luma_energy, 16.0), length([red, yellow]));
    [
        length([rx, ry]).sqrt(),
        length([yx, yy]).sqrt(),
        saturated(energy, 16.0),
        (energy * luma_energy).sqrt().sqrt(),
        (rx * yy - ry * yx).abs().sqrt(),
        ((rx * gy - ry * gx).abs() + (yx * gy - yy * gx).abs()).sqrt(),
        (length([red * yx - yellow * rx, red * yy - yellow * ry]) / (chroma + 8.0)).sqrt(),
        edge * saturated(chroma, 30.0),
        edge * share(red, -10.0),
        edge * share(yellow, -20.0),
        edge * share(red, 30.0) * share(yellow, 30.0),
        saturated(chroma, 60.0),
        red / (chroma + 30.0),
        yellow / (chroma + 30.0),
        rarity,
        rarity.sqrt(),
    ]
}

/// Corners and straight runs, from the structure `tensor`; blobs, saddles and bends; changes of texture.
#[inline(always)]
fn shapes<S: Simd>(simd: S, luma: &Plane, tensor: &[Plane; 4], y: usize, x: usize) -> [Vector<S>; SHAPES] {
    let (around, strength) = (luma.around(simd, y, x), tensor[3].around(simd, y, x));
    let ([gx, gy], [xx, yy, xy]) = (around.sobel(), around.hessian());
    let energy = tensor[0].around(simd, y, x).blurred();
    let aligned = length([tensor[1].around(simd, y, x).blurred(), tensor[2].around(simd, y, x).blurred()]);
    let (corner, straight) = ((energy - aligned).max(0.0) * 0.5, aligned / (energy + 4.0));
    let (determinant, very_straight) = (xx * yy - xy * xy, (straight * straight) * (straight * straight));
    [
        corner.sqrt(),
        saturated(corner, 4.0),
        saturated(corner, 64.0),
        straight,
        very_straight * very_straight,
        determinant.max(0.0).sqrt(),
        (-determinant).max(0.0).sqrt(),
        (xx * gy * gy - xy * gx * gy * 2.0 + yy * gx * gx).abs() / (gx * gx + gy * gy + 16.0),
        (xx + yy).abs() / (energy.sqrt() + 2.0),
        length(strength.sobel()),
        (strength.centre() - strength.blurred()).max(0.0),
        saturated(energy, 0.25),
    ]
}

/// One over the root of the share of the image that has about this colour.
#[inline(always)]
fn rarity([luma, red, yellow]: &[Plane; 3]) -> Plane {
    let mut bins = Vec::with_capacity(luma.height * luma.width);
    for y in 0..luma.height {
        // Grey lies in the middle of a bin, where a faint tint cannot split it.
        let bin = |value: f32| (value as i32 + 264) >> 4;
        let colours = luma.row(y).iter().zip(red.row(y)).zip(yellow.row(y));
        bins.extend(colours.map(|((&l, &r), &y)| ((bin(l) - 16) * 33 * 33 + bin(r) * 33 + bin(y)) as u16));
    }
    let mut counts = vec![0u32; 17 * 33 * 33];
    bins.iter().for_each(|&bin| counts[usize::from(bin)] += 1);
    let rarities: Vec<f32> = counts.iter().map(|&count| (bins.len() as f32 / count as f32).sqrt()).collect();
    let [plane] =
        Plane::from_fn(luma.height, luma.width, |y, x| [rarities[usize::from(bins[y * luma.width + x])]]);
    plane
}

/// Fills `N` columns of `table`, from `first` on, with the means of `at` over cells of `side`.
#[inline(always)]
fn average<S: Simd, const N: usize>(
    simd: S,
    plane: &Plane,
    side: usize,
    table: &mut Grid<f32>,
    first: usize,
    at: impl Fn(usize, usize) -> [Vector<S>; N],
) {
    let mut cells = table.values.chunks_exact_mut(table.width);
    for top in (0..plane.height).step_by(side) {
        for left in (0..plane.width).step_by(LANES) {
            let mut sums = [[0.0; LANES]; N];
            for y in top..top + side {
                let vectors = at(y, left);
                for n in 0..N {
                    sums[n] = *(load(simd, &sums[n]) + vectors[n]);
                }
            }
            for (x, cell) in (0..LANES.min(plane.width - left)).step_by(side).zip(&mut cells) {
                for (mean, sums) in cell[first..].iter_mut().zip(&sums) {
                    *mean = sums[x..x + side].iter().sum::<f32>() / (side * side) as f32;
                }
            }
        }
    }
}

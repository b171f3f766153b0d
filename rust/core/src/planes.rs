//! Planes of floats, and the 3×3 filters on them that statistics, descriptors and baselines share.

use fearless_simd::prelude::*;

use crate::lanes::{LANES, Vector, splat, vectorized};
use crate::{Grid, Image, Runtime};

/// A plane whose outer values are repeated once all round. Rows have room for whole vectors.
pub(crate) struct Plane {
    values: Vec<f32>,
    stride: usize,
    pub height: usize,
    pub width: usize,
}

impl Plane {
    /// `N` planes, from a function that fills one row of each.
    #[inline(always)]
    fn from_rows<const N: usize>(
        height: usize,
        width: usize,
        mut fill: impl FnMut(usize, [&mut [f32]; N]),
    ) -> [Self; N] {
        let stride = width.next_multiple_of(LANES) + 2;
        let mut planes =
            [(); N].map(|()| Self { values: vec![0.0; (height + 2) * stride], stride, height, width });
        for y in 0..height {
            fill(y, planes.each_mut().map(|plane| &mut plane.values[(y + 1) * stride + 1..][..stride - 2]));
        }
        for Self { values, .. } in &mut planes {
            for row in values.chunks_exact_mut(stride) {
                (row[0], row[width + 1]) = (row[1], row[width]);
            }
            values.copy_within(stride..2 * stride, 0);
            values.copy_within(height * stride..(height + 1) * stride, (height + 1) * stride);
        }
        planes
    }

    /// `N` planes, from a function of a row and a column.
    #[inline(always)]
    pub fn from_fn<const N: usize>(
        height: usize,
        width: usize,
        at: impl Fn(usize, usize) -> [f32; N],
    ) -> [Self; N] {
        Self::from_rows(
            height,
            width,
            #[inline(always)]
            |y, mut rows| {
                for x in 0..width {
                    rows.iter_mut().zip(at(y, x)).for_each(|(row, value)| row[x] = value);
                }
            },
        )
    }

    /// `N` planes of this size, from a function that gives the next [`LANES`] columns at once.
    #[inline(always)]
    pub fn map<S: Simd, const N: usize>(&self, at: impl Fn(usize, usize) -> [Vector<S>; N]) -> [Self; N] {
        Self::from_rows(
            self.height,
            self.width,
            #[inline(always)]
            |y, rows: [_; N]| {
                for x in (0..self.width).step_by(LANES) {
                    let vectors = at(y, x);
                    for n in 0..N {
                        rows[n][x..x + LANES].copy_from_slice(&*vectors[n]);
                    }
                }
            },
        )
    }

    /// Luma, red against green, and yellow against blue.
    #[inline(always)]
    pub fn opponents(image: Image) -> [Self; 3] {
        Self::from_rows(
            image.height,
            image.width,
            #[inline(always)]
            |y, [luma, red, yellow]| {
                let places = luma.iter_mut().zip(red).zip(yellow);
                for (((luma, red), yellow), pixel) in
                    places.zip(&image.pixels[y * image.width..][..image.width])
                {
                    let [r, g, b] = [pixel[0] as f32, pixel[1] as f32, pixel[2] as f32];
                    (*luma, *red, *yellow) = (0.299 * r + 0.587 * g + 0.114 * b, r - g, 0.5 * (r + g) - b);
                }
            },
        )
    }

    /// The means of 2×2 blocks.
    #[inline(always)]
    pub fn halved(&self) -> Self {
        let [half] = Self::from_rows(
            self.height / 2,
            self.width / 2,
            #[inline(always)]
            |y, [row]| {
                let (above, below) =
                    (self.row(2 * y).as_chunks::<2>().0, self.row(2 * y + 1).as_chunks::<2>().0);
                for ((mean, above), below) in row.iter_mut().zip(above).zip(below) {
                    *mean = 0.25 * ((above[0] + below[0]) + (above[1] + below[1]));
                }
            },
        );
        half
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[(y + 1) * self.stride + 1..][..self.width]
    }

    /// The neighbourhoods of the [`LANES`] places from row `y` and column `x` on.
    #[inline(always)]
    pub fn around<S: Simd>(&self, simd: S, y: usize, x: usize) -> Around<S> {
        let mut vectors = [[splat(simd, 0.0); 3]; 3];
        for dy in 0..3 {
            let row = &self.values[(y + dy) * self.stride + x..][..LANES + 2];
            for dx in 0..3 {
                vectors[dy][dx] = Vector::from_slice(simd, &row[dx..dx + LANES]);
            }
        }
        Around(vectors)
    }
}

/// 3×3 values, row by row.
pub(crate) struct Around<S: Simd>([[Vector<S>; 3]; 3]);

impl<S: Simd> Around<S> {
    #[inline(always)]
    pub fn centre(&self) -> Vector<S> {
        self.0[1][1]
    }

    /// The binomial mean.
    #[inline(always)]
    pub fn blurred(&self) -> Vector<S> {
        let [above, middle, below] = self.0;
        smooth([smooth(above), smooth(middle), smooth(below)])
    }

    /// Sobel's slopes across and down, in levels a pixel.
    #[inline(always)]
    pub fn sobel(&self) -> [Vector<S>; 2] {
        let [above, middle, below] = self.0;
        let across = smooth([above[2] - above[0], middle[2] - middle[0], below[2] - below[0]]);
        [across * 0.5, (smooth(below) - smooth(above)) * 0.5]
    }

    /// The second derivatives across, down and mixed.
    #[inline(always)]
    pub fn hessian(&self) -> [Vector<S>; 3] {
        let [above, middle, below] = self.0;
        let mixed = (above[0] + below[2] - above[2] - below[0]) * 0.25;
        [middle[0] + middle[2] - middle[1] * 2.0, above[1] + below[1] - middle[1] * 2.0, mixed]
    }
}

#[inline(always)]
fn smooth<S: Simd>([a, b, c]: [Vector<S>; 3]) -> Vector<S> {
    (a + c) * 0.25 + b * 0.5
}

#[inline(always)]
pub(crate) fn length<S: Simd>([x, y]: [Vector<S>; 2]) -> Vector<S> {
    (x * x + y * y).sqrt()
}

/// The magnitude of the Sobel gradient, from 0 to about 1,140. `greys` must not be empty.
pub fn sobel(runtime: &Runtime, greys: &Grid<u8>) -> Grid<f32> {
    let (height, width) = (greys.height, greys.width);
    let mut values = Vec::with_capacity(height * width + LANES);
    vectorized!(runtime, simd => {
        let [plane] = Plane::from_fn(height, width, |y, x| [greys.row(y)[x].into()]);
        for y in 0..height {
            for x in (0..width).step_by(LANES) {
                values.extend(*(length(plane.around(simd, y, x).sobel()) * 8.0));
            }
            values.truncate((y + 1) * width);
        }
    });
    Grid { values, height, width }
}

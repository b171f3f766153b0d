//! The points of the first level: an image's distinct colours.

use fearless_simd::{prelude::*, u32x16};

use crate::lanes::{LANES, Lanes, to_floats};
use crate::points::{Packed, Points, Unpack};
use crate::pose::Pose;
use crate::tally::Tally;
use crate::{Grid, Image, Result, Runtime};

/// The distinct colours, scaled to [0, 1], and the number of each pixel's.
pub fn distinct(runtime: &Runtime, image: Image, pose: Pose) -> Result<(Points<3>, Grid<u32>)> {
    let (height, width) = pose.turn(image.height, image.width);
    let mut numbers = Grid::filled(0, height, width);
    let (mut tally, mut row) = (Tally::new(height * width), Vec::new());
    for (y, numbers) in numbers.values.chunks_exact_mut(width).enumerate() {
        runtime.check_row(y)?;
        pose.read_row(image, y, &mut row);
        tally.add(&row, numbers);
    }
    let (colours, counts) = tally.finish(runtime, &mut numbers.values)?;
    Ok((Points::collect(runtime, &Packed { items: &colours, weights: &counts, context: () }), numbers))
}

impl Unpack<3> for u32 {
    type Context = ();

    #[inline(always)]
    fn unpack<S: Simd>(simd: S, colours: &[Self; LANES], _: ()) -> [Lanes; 3] {
        let colours = u32x16::load_array_ref(simd, colours);
        let channels = [colours & 255, colours >> 8 & 255, colours >> 16];
        [
            *(to_floats(channels[0]) / 255.0),
            *(to_floats(channels[1]) / 255.0),
            *(to_floats(channels[2]) / 255.0),
        ]
    }
}

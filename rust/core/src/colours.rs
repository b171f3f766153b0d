//! The points of the first level: an image's distinct colours.

use fearless_simd::{prelude::*, u32x16};

use crate::lanes::{LANES, Lanes, to_floats, vectorized};
use crate::points::{Packed, Points, Unpack};
use crate::pose::Pose;
use crate::tally::Tally;
use crate::{Image, Result, Runtime};

/// The distinct colours, scaled to [0, 1], and the number of each pixel's.
pub fn distinct(runtime: &Runtime, image: Image, pose: Pose) -> Result<(Points<3>, Tally)> {
    let mut tally = Tally::default();
    tally.count::<1>(runtime, pose.turn(image.height, image.width), |y, row| {
        vectorized!(runtime, _simd => pose.read_row(image, y, row.as_flattened_mut()));
    })?;
    Ok((Points::collect(runtime, &Packed { items: &tally.keys, weights: &tally.counts, context: () }), tally))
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

//! One pose for an image, its mirror images, its transpose and its BGR form.
//!
//! The measure treats them alike, but rounding and ties do not. Reading every image in the pose
//! whose pixels sort first makes their scores equal to the last bit.

use crate::{Grid, Image};

/// A way to read an image.
#[derive(Debug, Clone, Copy)]
pub struct Pose {
    transposed: bool,
    upside_down: bool,
    mirrored: bool,
    bgr: bool,
}

impl Pose {
    pub const AS_GIVEN: Self = Self::numbered(0);

    const fn numbered(number: u8) -> Self {
        Self {
            transposed: number & 8 != 0,
            upside_down: number & 4 != 0,
            mirrored: number & 2 != 0,
            bgr: number & 1 != 0,
        }
    }

    pub fn canonical(image: Image) -> Self {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        let poses = (0..16).map(Self::numbered).filter(|pose| {
            let (height, width) = pose.turn(image.height, image.width);
            height <= width
        });
        let first = poses.min_by(|a, b| {
            let differ = (0..image.height.min(image.width)).any(|y| {
                a.read_row(image, y, &mut ours);
                b.read_row(image, y, &mut theirs);
                ours != theirs
            });
            if differ { ours.cmp(&theirs) } else { std::cmp::Ordering::Equal }
        });
        first.unwrap_or(Self::AS_GIVEN)
    }

    /// The height and width in this pose, from those as given, or the reverse.
    pub fn turn(self, height: usize, width: usize) -> (usize, usize) {
        if self.transposed { (width, height) } else { (height, width) }
    }

    /// Replaces `row` by the colours of row `y`, each packed with its first channel lowest.
    pub fn read_row(self, image: Image, y: usize, row: &mut Vec<u32>) {
        row.clear();
        row.extend(self.places(image.height, image.width, y).map(|place| {
            let [r, g, b] = image.pixels[place];
            u32::from_le_bytes([r, g, b, 0])
        }));
        if self.bgr {
            row.iter_mut().for_each(|colour| *colour = colour.swap_bytes() >> 8);
        }
    }

    /// Turns a grid that was computed in this pose back to match the image as given.
    pub fn restore<T: Copy>(self, posed: &Grid<T>) -> Grid<T> {
        let (height, width) = self.turn(posed.height, posed.width);
        let mut values = posed.values.clone();
        for y in 0..posed.height {
            for (place, &value) in self.places(height, width, y).zip(posed.row(y)) {
                values[place] = value;
            }
        }
        Grid { values, height, width }
    }

    /// Where the values of row `y` lie in a `height` × `width` grid as given.
    fn places(self, height: usize, width: usize, y: usize) -> impl Iterator<Item = usize> {
        let (rows, columns) = self.turn(height, width);
        let (row_step, step) = self.turn(width, 1);
        let start = row_step * if self.upside_down { rows - 1 - y } else { y };
        let (start, step) =
            if self.mirrored { (start + (columns - 1) * step, step.wrapping_neg()) } else { (start, step) };
        (0..columns).map(move |x| start.wrapping_add(x.wrapping_mul(step)))
    }
}

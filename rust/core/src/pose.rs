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
        let [mut ours, mut theirs] = [(); 2].map(|()| vec![0; image.height.max(image.width)]);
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

    /// Fills `row` with the colours of row `y`, each packed with its first channel lowest.
    #[inline(always)]
    pub fn read_row(self, image: Image, y: usize, row: &mut [u32]) {
        let pack = |(colour, &[r, g, b]): (&mut u32, &[u8; 3])| *colour = u32::from_le_bytes([r, g, b, 0]);
        let line = self.line(y, self.turn(image.height, image.width).0);
        if self.transposed {
            let column = image.pixels.chunks_exact(image.width).map(|pixels| &pixels[line]);
            row.iter_mut().zip(column).for_each(pack);
        } else {
            row.iter_mut().zip(&image.pixels[line * image.width..]).for_each(pack);
        }
        if self.mirrored {
            row.reverse();
        }
        if self.bgr {
            row.iter_mut().for_each(|colour| *colour = colour.swap_bytes() >> 8);
        }
    }

    /// Turns a grid that was computed in this pose back to match the image as given.
    pub fn restore<T: Copy>(self, posed: &Grid<T>) -> Grid<T> {
        let (height, width) = self.turn(posed.height, posed.width);
        let mut values = posed.values.clone();
        for y in 0..posed.height {
            for (x, &value) in posed.row(y).iter().enumerate() {
                let along = if self.mirrored { posed.width - 1 - x } else { x };
                let (y, x) = self.turn(self.line(y, posed.height), along);
                values[y * width + x] = value;
            }
        }
        Grid { values, height, width }
    }

    /// The row or column as given that is row `y` of `rows` in this pose.
    fn line(self, y: usize, rows: usize) -> usize {
        if self.upside_down { rows - 1 - y } else { y }
    }
}

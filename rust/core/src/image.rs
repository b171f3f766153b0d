//! The input, and the 2-D arrays that the levels pass on.

use crate::{Error, Result};

/// Borrowed 8-bit RGB pixels, row by row.
#[derive(Debug, Clone, Copy)]
pub struct Image<'a> {
    pub(crate) pixels: &'a [[u8; 3]],
    pub(crate) height: usize,
    pub(crate) width: usize,
}

impl<'a> Image<'a> {
    /// Places are numbered in 32 bits, with room to spare for hash tables.
    const MAX_PIXELS: usize = 1 << 30;

    /// Checks that `bytes` holds `height` × `width` pixels of three channels.
    pub fn new(bytes: &'a [u8], height: usize, width: usize) -> Result<Self> {
        let (pixels, rest) = bytes.as_chunks();
        if !rest.is_empty() || height.checked_mul(width) != Some(pixels.len()) {
            let count = bytes.len();
            return Err(Error::Image(format!("{count} bytes are not {width}×{height} RGB pixels")));
        }
        if !(1..=Self::MAX_PIXELS).contains(&pixels.len()) {
            return Err(Error::Image(format!("an image needs 1 to 2^30 pixels, not {width}×{height}")));
        }
        Ok(Self { pixels, height, width })
    }
}

/// A value for each place, row by row.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Grid<T> {
    /// `height` × `width` values.
    pub values: Vec<T>,
    /// The number of rows.
    pub height: usize,
    /// The number of columns.
    pub width: usize,
}

impl<T: Copy> Grid<T> {
    pub(crate) fn filled(value: T, height: usize, width: usize) -> Self {
        Self { values: vec![value; height * width], height, width }
    }

    pub(crate) fn row(&self, y: usize) -> &[T] {
        &self.values[y * self.width..][..self.width]
    }
}

impl Grid<u32> {
    /// Replaces each index by its entry in `table`.
    pub(crate) fn look_up<T: Copy>(&self, table: &[T]) -> Grid<T> {
        let values = self.values.iter().map(|&index| table[index as usize]).collect();
        Grid { values, height: self.height, width: self.width }
    }
}

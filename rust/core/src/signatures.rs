//! Signatures: how often each label occurs in a window, at every place where the window fits.

use fearless_simd::{prelude::*, u32x16};

use crate::lanes::{LANES, Lanes, splat, to_floats, vectorized};
use crate::pca::project_packed;
use crate::points::{Packed, Points, Unpack};
use crate::tally::Tally;
use crate::{Grid, MAX_CLUSTERS, Result, Runtime};

/// The distinct signatures of a grid of labels.
///
/// A signature has a field of bits for each label but the last, whose count follows from the
/// window's area. Packed signatures add and subtract, so a window slides in constant time.
pub struct Signatures {
    /// The signature of each window, and how many windows have each.
    pub tally: Tally,
    area: u32,
}

/// The words of a packed signature, for small windows and for any.
const NARROW: usize = 2;
const WIDE: usize = 4;

const fn field_bits(words: usize) -> usize {
    if words == NARROW { 9 } else { 16 }
}

impl Signatures {
    /// Slides a `size` × `size` window, which must fit, over labels below [`MAX_CLUSTERS`].
    /// `tally` lends its memory.
    pub fn new(runtime: &Runtime, labels: &Grid<u8>, size: usize, tally: Tally) -> Result<Self> {
        let mut signatures = Self { tally, area: (size * size) as u32 };
        let slide = if signatures.is_narrow() { slide::<NARROW, 1> } else { slide::<WIDE, 2> };
        slide(runtime, labels, size, &mut signatures.tally)?;
        Ok(signatures)
    }

    /// The distinct signatures as weighted points: the counts of the first `D` labels.
    pub fn points<const D: usize>(&self, runtime: &Runtime) -> Points<D> {
        if self.is_narrow() {
            Points::collect(runtime, &self.packed::<NARROW, D>())
        } else {
            Points::collect(runtime, &self.packed::<WIDE, D>())
        }
    }

    /// The distinct signatures along their first two principal axes.
    pub fn projected(&self, runtime: &Runtime) -> Points<2> {
        if self.is_narrow() {
            project_packed(runtime, &self.packed::<NARROW, MAX_CLUSTERS>())
        } else {
            project_packed(runtime, &self.packed::<WIDE, MAX_CLUSTERS>())
        }
    }

    fn is_narrow(&self) -> bool {
        self.area < 1 << field_bits(NARROW)
    }

    fn packed<const WORDS: usize, const D: usize>(&self) -> Packed<'_, [u32; WORDS], D> {
        Packed { items: self.tally.keys.as_chunks().0, weights: &self.tally.counts, context: self.area }
    }
}

impl<const WORDS: usize, const D: usize> Unpack<D> for [u32; WORDS] {
    /// The window's area.
    type Context = u32;

    #[inline(always)]
    fn unpack<S: Simd>(simd: S, keys: &[Self; LANES], area: u32) -> [Lanes; D] {
        let mut words = [u32x16::splat(simd, 0); WIDE + 1];
        for (word, lanes) in words.iter_mut().zip(keys.as_flattened().as_chunks().0) {
            *word = u32x16::load_array_ref(simd, lanes);
        }
        (words[0], words[1]) = words[0].deinterleave(words[1]);
        if WORDS == WIDE {
            (words[2], words[3]) = words[2].deinterleave(words[3]);
            (words[0], words[2]) = words[0].deinterleave(words[2]);
            (words[1], words[3]) = words[1].deinterleave(words[3]);
        }
        let bits = field_bits(WORDS);
        let (mut counts, mut rest) = ([[0.0; LANES]; D], splat(simd, area as f32));
        for label in 0..D {
            let (word, shift) = (label * bits / 32, (label * bits % 32) as u32);
            let mut field = words[word] >> shift;
            if shift + bits as u32 > 32 {
                field |= words[word + 1] << (32 - shift);
            }
            let count = if label == MAX_CLUSTERS - 1 { rest } else { to_floats(field & ((1 << bits) - 1)) };
            rest -= count;
            counts[label] = *count;
        }
        counts
    }
}

/// The signature of a single label, in words of 64 bits, in which sliding is cheapest.
/// The last label's bit lies above the fields, which determine it.
#[inline(always)]
fn single<const LONGS: usize>(label: u8) -> [u64; LONGS] {
    let start = u64::from(label) % MAX_CLUSTERS as u64 * field_bits(2 * LONGS) as u64;
    std::array::from_fn(|long| u64::from(start / 64 == long as u64) << (start % 64))
}

#[inline(always)]
fn exchange<const LONGS: usize>(
    sum: [u64; LONGS],
    entering: [u64; LONGS],
    leaving: [u64; LONGS],
) -> [u64; LONGS] {
    std::array::from_fn(|long| sum[long].wrapping_add(entering[long].wrapping_sub(leaving[long])))
}

fn slide<const WORDS: usize, const LONGS: usize>(
    runtime: &Runtime,
    labels: &Grid<u8>,
    size: usize,
    tally: &mut Tally,
) -> Result<()> {
    let nothing = [0; LONGS];
    let to_words = |sum: [u64; LONGS]| std::array::from_fn(|word| (sum[word / 2] >> (word % 2 * 32)) as u32);
    // The signature of the last `size` labels of each column.
    let mut columns = vec![nothing; labels.width];
    let shape = (labels.height + 1 - size, labels.width + 1 - size);
    tally.count::<WORDS>(runtime, shape, |y, windows| vectorized!(runtime, _simd => {
        if y == 0 {
            for y in 0..size {
                for (column, &entering) in columns.iter_mut().zip(labels.row(y)) {
                    *column = exchange(*column, single(entering), nothing);
                }
            }
        } else {
            for ((column, &entering), &leaving) in columns.iter_mut().zip(labels.row(y + size - 1)).zip(labels.row(y - 1)) {
                *column = exchange(*column, single(entering), single(leaving));
            }
        }
        let mut sum = columns[..size].iter().fold(nothing, |sum, &column| exchange(sum, column, nothing));
        windows[0] = to_words(sum);
        for ((window, &entering), &leaving) in windows[1..].iter_mut().zip(&columns[size..]).zip(&columns) {
            sum = exchange(sum, entering, leaving);
            *window = to_words(sum);
        }
    }))
}

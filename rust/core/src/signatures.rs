//! Signatures: how often each label occurs in a window, at every place where the window fits.

use fearless_simd::{prelude::*, u32x16};

use crate::lanes::{LANES, Lanes, splat, to_floats, vectorized};
use crate::pca::project_packed;
use crate::points::{Packed, Points, Unpack};
use crate::tally::Tally;
use crate::{Grid, MAX_CLUSTERS, Result, Runtime};

/// The distinct signatures of a grid of labels.
pub struct Signatures {
    /// The number of the signature of each window.
    pub numbers: Grid<u32>,
    /// How many windows have each signature.
    pub counts: Vec<u32>,
    keys: Keys,
    area: u32,
}

/// A signature has a field of bits for each label but the last, whose count follows from the
/// window's area. Packed signatures add and subtract, so a window slides in constant time.
enum Keys {
    /// Fields of 9 bits.
    Narrow(Vec<[u64; 1]>),
    /// Fields of 16 bits.
    Wide(Vec<[u64; 2]>),
}

const fn field_bits(words: usize) -> usize {
    if words == 1 { 9 } else { 16 }
}

impl Signatures {
    /// Slides a `size` × `size` window, which must fit, over labels below [`MAX_CLUSTERS`].
    pub fn new(runtime: &Runtime, labels: &Grid<u8>, size: usize) -> Result<Self> {
        let area = (size * size) as u32;
        let mut numbers = Grid::filled(0, labels.height + 1 - size, labels.width + 1 - size);
        let (keys, counts) = if area < 1 << field_bits(1) {
            let (keys, counts) = slide(runtime, labels, size, &mut numbers)?;
            (Keys::Narrow(keys), counts)
        } else {
            let (keys, counts) = slide(runtime, labels, size, &mut numbers)?;
            (Keys::Wide(keys), counts)
        };
        Ok(Self { numbers, counts, keys, area })
    }

    /// The distinct signatures as weighted points: the counts of the first `D` labels.
    pub fn points<const D: usize>(&self, runtime: &Runtime) -> Points<D> {
        match &self.keys {
            Keys::Narrow(keys) => Points::collect(runtime, &self.packed(keys)),
            Keys::Wide(keys) => Points::collect(runtime, &self.packed(keys)),
        }
    }

    /// The distinct signatures along their first two principal axes.
    pub fn projected(&self, runtime: &Runtime) -> Points<2> {
        match &self.keys {
            Keys::Narrow(keys) => project_packed::<_, MAX_CLUSTERS>(runtime, &self.packed(keys)),
            Keys::Wide(keys) => project_packed::<_, MAX_CLUSTERS>(runtime, &self.packed(keys)),
        }
    }

    fn packed<'a, const WORDS: usize, const D: usize>(
        &'a self,
        keys: &'a [[u64; WORDS]],
    ) -> Packed<'a, [u64; WORDS], D> {
        Packed { items: keys, weights: &self.counts, context: self.area }
    }
}

impl<const WORDS: usize, const D: usize> Unpack<D> for [u64; WORDS] {
    /// The window's area.
    type Context = u32;

    #[inline(always)]
    fn unpack<S: Simd>(simd: S, keys: &[Self; LANES], area: u32) -> [Lanes; D] {
        let mut halves = [u32x16::splat(simd, 0); 5];
        for word in 0..WORDS {
            let words = keys.map(|key| key[word]);
            let [low, high] = [&words[..8], &words[8..]].map(
                #[inline(always)]
                |words| fearless_simd::u64x8::from_slice(simd, words).bitcast::<u32x16<S>>(),
            );
            (halves[2 * word], halves[2 * word + 1]) = low.deinterleave(high);
        }
        let bits = field_bits(WORDS);
        let (mut counts, mut rest) = ([[0.0; LANES]; D], splat(simd, area as f32));
        for label in 0..D {
            let (half, shift) = (label * bits / 32, (label * bits % 32) as u32);
            let mut field = halves[half] >> shift;
            if shift + bits as u32 > 32 {
                field |= halves[half + 1] << (32 - shift);
            }
            let count = if label == MAX_CLUSTERS - 1 { rest } else { to_floats(field & ((1 << bits) - 1)) };
            rest -= count;
            counts[label] = *count;
        }
        counts
    }
}

/// The signature of a single label. The last label's bit lies above the fields, which determine it.
#[inline(always)]
fn single<const WORDS: usize>(label: u8) -> [u64; WORDS] {
    let start = u64::from(label) % MAX_CLUSTERS as u64 * field_bits(WORDS) as u64;
    std::array::from_fn(|word| u64::from(start / 64 == word as u64) << (start % 64))
}

#[inline(always)]
fn exchange<const WORDS: usize>(
    sum: [u64; WORDS],
    entering: [u64; WORDS],
    leaving: [u64; WORDS],
) -> [u64; WORDS] {
    std::array::from_fn(|word| sum[word].wrapping_add(entering[word].wrapping_sub(leaving[word])))
}

fn slide<const WORDS: usize>(
    runtime: &Runtime,
    labels: &Grid<u8>,
    size: usize,
    numbers: &mut Grid<u32>,
) -> Result<(Vec<[u64; WORDS]>, Vec<u32>)> {
    let nothing = [0; WORDS];
    let mut tally = Tally::new(numbers.values.len());
    // The signature of the last `size` labels of each column.
    let mut columns = vec![nothing; labels.width];
    let mut windows = vec![nothing; numbers.width];
    let mut rows = numbers.values.chunks_exact_mut(numbers.width);
    vectorized!(runtime, _simd => { for y in 0..labels.height {
        runtime.check_row(y)?;
        if y < size {
            for (column, &entering) in columns.iter_mut().zip(labels.row(y)) {
                *column = exchange(*column, single(entering), nothing);
            }
        } else {
            for ((column, &entering), &leaving) in columns.iter_mut().zip(labels.row(y)).zip(labels.row(y - size)) {
                *column = exchange(*column, single(entering), single(leaving));
            }
        }
        if y + 1 >= size && let Some(numbers) = rows.next() {
            let mut sum = columns[..size].iter().fold(nothing, |sum, &column| exchange(sum, column, nothing));
            windows[0] = sum;
            for ((window, &entering), &leaving) in windows[1..].iter_mut().zip(&columns[size..]).zip(&columns) {
                sum = exchange(sum, entering, leaving);
                *window = sum;
            }
            tally.add(&windows, numbers);
        }
    } Ok(()) })?;
    tally.finish(runtime, &mut numbers.values)
}

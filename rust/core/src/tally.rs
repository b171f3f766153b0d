//! Counting equal keys exactly. A key is a packed colour or signature of one, two or four words.

use std::sync::LazyLock;

use crate::{Grid, Result, Runtime};

const MIXERS: [u64; 2] = [0xD6E8_FEB8_6659_FD93, 0x9E37_79B9_7F4A_7C15];
/// A longer stream would outgrow the caches, so it is counted in piles of about this length.
const PILE_LENGTH: usize = 1 << 15;

/// The distinct keys of a grid, numbered and counted.
///
/// Each level counts in the tally of the last: a large image would otherwise spend a third of its
/// time on getting fresh pages from the system.
#[derive(Default)]
pub struct Tally {
    /// The number of the key at each place.
    pub numbers: Grid<u32>,
    /// How many places have each key.
    pub counts: Vec<u32>,
    /// The words of the distinct keys, one after another.
    pub(crate) keys: Vec<u32>,
    piles: Vec<Vec<u32>>,
}

impl Tally {
    /// Starts afresh on a `height` × `width` grid, whose rows `read_row` writes in order.
    pub(crate) fn count<const WORDS: usize>(
        &mut self,
        runtime: &Runtime,
        (height, width): (usize, usize),
        mut read_row: impl FnMut(usize, &mut [[u32; WORDS]]),
    ) -> Result<()> {
        let Self { numbers, counts, keys, .. } = self;
        let length = height * width;
        numbers.values.resize(length, 0);
        (numbers.height, numbers.width) = (height, width);
        keys.clear();
        keys.reserve(length * WORDS);
        counts.clear();
        counts.reserve(length);
        if u16::try_from(length).is_err() {
            return self.count_in_piles(runtime, read_row);
        }
        let (mut table, mut row) = (Table::<u16>::new(length, 0), vec![[0; WORDS]; width]);
        for (y, numbers) in numbers.values.chunks_exact_mut(width).enumerate() {
            read_row(y, &mut row);
            table.add(&row, numbers, keys, counts);
        }
        Ok(())
    }

    /// Equal keys fall on the same pile, so each pile is counted on its own.
    fn count_in_piles<const WORDS: usize>(
        &mut self,
        runtime: &Runtime,
        mut read_row: impl FnMut(usize, &mut [[u32; WORDS]]),
    ) -> Result<()> {
        let Self { numbers: Grid { values: numbers, width, .. }, counts, keys, piles } = self;
        piles.iter_mut().for_each(Vec::clear);
        // With room for the widest keys of later levels, which costs nothing until it is touched.
        piles
            .resize_with(numbers.len().div_ceil(PILE_LENGTH), || Vec::with_capacity(4 * PILE_LENGTH * 9 / 8));
        let mut row = vec![[0; WORDS]; *width];
        for (y, numbers) in numbers.chunks_exact_mut(*width).enumerate() {
            runtime.check_row(y)?;
            read_row(y, &mut row);
            deal(&row, numbers, piles);
        }
        for pile in &mut *piles {
            runtime.check()?;
            if u16::try_from(pile.len() / WORDS).is_ok() {
                count_pile::<u16, WORDS>(pile, keys, counts);
            } else {
                count_pile::<u32, WORDS>(pile, keys, counts);
            }
        }
        let mut piles: Vec<_> = piles.iter().map(|pile| pile.iter()).collect();
        for number in numbers {
            *number = *piles[*number as usize].next().expect("a pile has a number for each of its keys");
        }
        Ok(())
    }
}

/// Mixed best in the high bits.
#[inline(always)]
fn hash<const WORDS: usize>(key: [u32; WORDS]) -> u64 {
    let long = |pair: &[u32]| pair.iter().rfold(0, |long, &word| long << 32 | u64::from(word));
    key.chunks(2).zip(MIXERS).fold(0, |sum, (pair, mixer)| sum.wrapping_add(long(pair).wrapping_mul(mixer)))
}

/// Puts each key on a pile, and notes in `numbers` on which.
fn deal<const WORDS: usize>(row: &[[u32; WORDS]], numbers: &mut [u32], piles: &mut [Vec<u32>]) {
    for (key, number) in row.iter().zip(numbers) {
        // Mixed again, so that a pile's keys spread over all of its table.
        let hash = hash(*key);
        let pile = (((hash ^ hash >> 32).wrapping_mul(MIXERS[1]) >> 32) * piles.len() as u64) >> 32;
        piles[pile as usize].extend_from_slice(key);
        *number = pile as u32;
    }
}

/// Overwrites the start of a pile with the numbers of its keys.
fn count_pile<S: Slot, const WORDS: usize>(pile: &mut [u32], keys: &mut Vec<u32>, counts: &mut Vec<u32>) {
    let length = pile.len() / WORDS;
    let (mut table, mut numbers) = (Table::<S>::new(length, counts.len()), [0; 256]);
    for start in (0..length).step_by(numbers.len()) {
        let end = length.min(start + numbers.len());
        table.add(&pile.as_chunks::<WORDS>().0[start..end], &mut numbers, keys, counts);
        pile[start..end].copy_from_slice(&numbers[..end - start]);
    }
}

/// A key's number in a table. Sixteen bits let the table of a usual image fit the second cache.
trait Slot: Copy + Into<u32> {
    /// Past the number of any key.
    const VACANT: Self;
    fn holding(number: usize) -> Self;
}

impl Slot for u16 {
    const VACANT: Self = Self::MAX;
    fn holding(number: usize) -> Self {
        number as Self
    }
}

impl Slot for u32 {
    const VACANT: Self = Self::MAX;
    fn holding(number: usize) -> Self {
        number as Self
    }
}

/// An open-addressed table. It is the hottest loop of a score, and twice as fast as hashbrown's.
struct Table<S> {
    slots: Vec<S>,
    /// The number of its first key.
    first: usize,
}

impl<S: Slot> Table<S> {
    /// For at most `length` keys.
    fn new(length: usize, first: usize) -> Self {
        Self { slots: vec![S::VACANT; (3 * length).next_power_of_two()], first }
    }

    #[inline(never)]
    fn add<const WORDS: usize>(
        &mut self,
        row: &[[u32; WORDS]],
        numbers: &mut [u32],
        all_keys: &mut Vec<u32>,
        all_counts: &mut Vec<u32>,
    ) {
        let (slots, first) = (&mut self.slots[..], self.first);
        let mut known = all_counts.len() - first;
        // Room for the whole row keeps the vectors' bookkeeping out of the loop.
        all_keys.extend_from_slice(row.as_flattened());
        all_counts.resize(all_counts.len() + row.len(), 0);
        let keys = &mut all_keys.as_chunks_mut().0[first..];
        let counts = &mut all_counts[first..][..keys.len()];
        let shift = 64 - slots.len().trailing_zeros();
        for (&key, number) in row.iter().zip(numbers) {
            let mut slot = (hash(key) >> shift) as usize;
            // Whether a key is new cannot be predicted. So it is entered as if it were, and a
            // vacant slot leads to that entry.
            keys[known] = key;
            let found = loop {
                let found = known.min(slots[slot].into() as usize);
                if keys[found] == key {
                    break found;
                }
                slot = (slot + 1) & (slots.len() - 1);
            };
            slots[slot] = S::holding(found);
            counts[found] += 1;
            known += usize::from(found == known);
            *number = (first + found) as u32;
        }
        all_keys.truncate((first + known) * WORDS);
        all_counts.truncate(first + known);
    }
}

/// The entropy, in bits, of the distribution with these counts.
pub fn entropy(counts: &[u32]) -> f64 {
    fn term(count: u32) -> f64 {
        f64::from(count) * libm::log2(count.max(1).into())
    }
    static SMALL: LazyLock<[f64; 512]> = LazyLock::new(|| std::array::from_fn(|count| term(count as u32)));
    let (small, total) = (&*SMALL, counts.iter().sum::<u32>());
    // Four sums, so that an addition need not wait for the last.
    let mut sums = [0.0; 4];
    let mut add = |counts: &[u32]| {
        for (sum, &count) in sums.iter_mut().zip(counts) {
            *sum += small.get(count as usize).copied().unwrap_or_else(|| term(count));
        }
    };
    let (fours, rest) = counts.as_chunks::<4>();
    fours.iter().for_each(|four| add(four));
    add(rest);
    (term(total) - sums.iter().sum::<f64>()) / f64::from(total.max(1))
}

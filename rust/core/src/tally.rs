//! Counting equal keys exactly.

use std::sync::LazyLock;

use crate::{Result, Runtime};

/// A packed colour or signature.
pub(crate) trait Key: Copy + Eq {
    /// Mixed best in the high bits.
    fn hash(self) -> u64;
}

const MIXERS: [u64; 2] = [0xD6E8_FEB8_6659_FD93, 0x9E37_79B9_7F4A_7C15];

impl Key for u32 {
    #[inline(always)]
    fn hash(self) -> u64 {
        [u64::from(self)].hash()
    }
}

impl<const WORDS: usize> Key for [u64; WORDS] {
    #[inline(always)]
    fn hash(self) -> u64 {
        (0..WORDS).fold(0, |sum, word| sum.wrapping_add(self[word].wrapping_mul(MIXERS[word])))
    }
}

/// Numbers the distinct keys of a stream, and counts each.
pub(crate) struct Tally<K> {
    table: Table<K, u16>,
    /// A long stream would outgrow the caches. So it is first dealt into piles by hash, and each
    /// pile is counted on its own. For a short stream there are none.
    piles: Vec<Vec<K>>,
}

impl<K: Key> Tally<K> {
    const PILE_LENGTH: usize = 1 << 15;

    /// For a stream of `length` keys.
    pub fn new(length: usize) -> Self {
        if length <= u16::MAX.into() {
            return Self { table: Table::new(length), piles: Vec::new() };
        }
        let piles =
            (0..length.div_ceil(Self::PILE_LENGTH)).map(|_| Vec::with_capacity(Self::PILE_LENGTH * 9 / 8));
        Self { table: Table::new(0), piles: piles.collect() }
    }

    /// Takes the next keys, with their stretch of the stream's `numbers`.
    pub fn add(&mut self, keys: &[K], numbers: &mut [u32]) {
        if self.piles.is_empty() {
            return self.table.add(keys, numbers);
        }
        for (&key, number) in keys.iter().zip(numbers) {
            // Mixed again, so that a pile's keys spread over all of its table.
            let hash = key.hash();
            let pile = (((hash ^ hash >> 32).wrapping_mul(MIXERS[1]) >> 32) * self.piles.len() as u64) >> 32;
            self.piles[pile as usize].push(key);
            *number = pile as u32;
        }
    }

    /// The distinct keys and their counts. Afterwards `numbers` holds each key's index among them.
    pub fn finish(self, runtime: &Runtime, numbers: &mut [u32]) -> Result<(Vec<K>, Vec<u32>)> {
        let Table { mut keys, mut counts, .. } = self.table;
        let mut numbered = Vec::new();
        for pile in self.piles {
            runtime.check()?;
            let (mut table, mut numbers) = (Table::<K, u32>::new(pile.len()), vec![0; pile.len()]);
            for (pile, numbers) in pile.chunks(256).zip(numbers.chunks_mut(256)) {
                table.add(pile, numbers);
            }
            numbered.push((keys.len() as u32, numbers.into_iter()));
            keys.extend(table.keys);
            counts.extend(table.counts);
        }
        if !numbered.is_empty() {
            for number in numbers {
                let (first, pile) = &mut numbered[*number as usize];
                *number = *first + pile.next().expect("a pile has a number for each of its keys");
            }
        }
        Ok((keys, counts))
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
struct Table<K, S> {
    slots: Vec<S>,
    keys: Vec<K>,
    counts: Vec<u32>,
}

impl<K: Key, S: Slot> Table<K, S> {
    /// For at most `length` keys.
    fn new(length: usize) -> Self {
        let slots = vec![S::VACANT; 2 * length.next_power_of_two()];
        Self { slots, keys: Vec::with_capacity(length), counts: Vec::with_capacity(length) }
    }

    #[inline(never)]
    fn add(&mut self, row: &[K], numbers: &mut [u32]) {
        let mut known = self.keys.len();
        // Room for the whole row keeps the vectors' bookkeeping out of the loop.
        self.keys.extend_from_slice(row);
        self.counts.resize(self.keys.len(), 0);
        let (slots, keys) = (&mut self.slots[..], &mut self.keys[..]);
        let counts = &mut self.counts[..keys.len()];
        let shift = 64 - slots.len().trailing_zeros();
        for (&key, number) in row.iter().zip(numbers) {
            let mut slot = (key.hash() >> shift) as usize;
            *number = loop {
                let found = slots[slot].into();
                match keys.get(found as usize) {
                    Some(&other) if other == key => {
                        counts[found as usize] += 1;
                        break found;
                    }
                    Some(_) => slot = (slot + 1) & (slots.len() - 1),
                    None => {
                        (slots[slot], keys[known], counts[known]) = (S::holding(known), key, 1);
                        known += 1;
                        break known as u32 - 1;
                    }
                }
            };
        }
        self.keys.truncate(known);
        self.counts.truncate(known);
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
    for counts in counts.chunks(4) {
        for (sum, &count) in sums.iter_mut().zip(counts) {
            *sum += small.get(count as usize).copied().unwrap_or_else(|| term(count));
        }
    }
    (term(total) - sums.iter().sum::<f64>()) / f64::from(total.max(1))
}

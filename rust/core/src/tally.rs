//! Counting equal keys exactly.

use std::sync::LazyLock;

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

/// The distinct keys of a stream, numbered in order of arrival, and how often each came.
///
/// This is the hottest loop of a score. With hashbrown's table it takes twice as long.
pub(crate) struct Tally<K> {
    slots: Slots,
    keys: Vec<K>,
    counts: Vec<u32>,
}

/// An open-addressed table of key numbers. A vacant slot holds a number past the last key.
enum Slots {
    /// For streams of the usual length: it fits the second cache.
    Short(Vec<u16>),
    /// It grows with the number of keys.
    Long(Vec<u32>),
}

impl<K: Key> Tally<K> {
    /// For a stream of `length` keys.
    pub fn new(length: usize) -> Self {
        let room = length.min(u16::MAX.into());
        let size = 2 * room.next_power_of_two();
        let slots = if length == room {
            Slots::Short(vec![u16::MAX; size])
        } else {
            Slots::Long(vec![u32::MAX; size])
        };
        Self { slots, keys: Vec::with_capacity(room), counts: Vec::with_capacity(room) }
    }

    /// Counts the keys of `row`, and writes their numbers to `numbers`.
    #[inline(never)]
    pub fn add(&mut self, row: &[K], numbers: &mut [u32]) {
        let known = self.keys.len();
        // Room for the whole row keeps the vectors' bookkeeping out of the loop.
        self.keys.extend_from_slice(row);
        self.counts.resize(self.keys.len(), 0);
        let (keys, counts) = (&mut self.keys[..], &mut self.counts[..]);
        let known = match &mut self.slots {
            Slots::Short(slots) => count(slots, |number| number as u16, keys, counts, known, row, numbers),
            Slots::Long(slots) => {
                if 2 * keys.len() > slots.len() {
                    *slots = rehashed(&keys[..known], (2 * keys.len()).next_power_of_two());
                }
                count(slots, |number| number, keys, counts, known, row, numbers)
            }
        };
        self.keys.truncate(known);
        self.counts.truncate(known);
    }

    /// The distinct keys and their counts.
    pub fn finish(self) -> (Vec<K>, Vec<u32>) {
        (self.keys, self.counts)
    }
}

/// Counts `row` into the first `known` of `keys` and `counts`, and returns how many are then known.
#[inline(always)]
fn count<K: Key, Slot: Copy + Into<u32>>(
    slots: &mut [Slot],
    to_slot: impl Fn(u32) -> Slot,
    keys: &mut [K],
    counts: &mut [u32],
    mut known: usize,
    row: &[K],
    numbers: &mut [u32],
) -> usize {
    let counts = &mut counts[..keys.len()];
    for (&key, number) in row.iter().zip(numbers) {
        let mut slot = home(key, slots.len());
        *number = loop {
            let found = slots[slot].into();
            match keys.get(found as usize) {
                Some(&other) if other == key => {
                    counts[found as usize] += 1;
                    break found;
                }
                Some(_) => slot = (slot + 1) & (slots.len() - 1),
                None => {
                    (slots[slot], keys[known], counts[known]) = (to_slot(known as u32), key, 1);
                    known += 1;
                    break known as u32 - 1;
                }
            }
        };
    }
    known
}

#[cold]
fn rehashed(keys: &[impl Key], size: usize) -> Vec<u32> {
    let mut slots = vec![u32::MAX; size];
    for (number, &key) in (0..).zip(keys) {
        let mut slot = home(key, size);
        while slots[slot] != u32::MAX {
            slot = (slot + 1) & (size - 1);
        }
        slots[slot] = number;
    }
    slots
}

#[inline(always)]
fn home(key: impl Key, slots: usize) -> usize {
    (key.hash() >> (64 - slots.trailing_zeros())) as usize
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

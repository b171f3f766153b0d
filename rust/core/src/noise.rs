//! The test for white noise, in which a pixel's label says nothing about its neighbours' labels.
//!
//! Clustering sees only the histogram of colours, so it finds clusters in most kinds of noise.

use crate::tally::entropy;
use crate::{Grid, MAX_CLUSTERS};

const DIRECTIONS: [(usize, isize); 4] = [(0, 1), (1, 0), (1, 1), (1, -1)];
/// Shrinking an image, or saving it as JPEG, ties each pixel to those nearer than this.
const FAR: usize = 4;
/// The bands across which an image fades in, by the share of its labels' bits that a neighbour saves.
const NEAR_BAND: (f64, f64) = (0.015, 0.2);
const FAR_BAND: (f64, f64) = (0.002, 0.2);
/// Shrunk noise stays below this at [`FAR`] pixels.
const FAR_REACHING: f64 = 0.02;
/// The same for any one label against the rest, which finds a small object on a noisy ground.
const ONE_LABEL_BAND: (f64, f64) = (0.05, 0.4);
/// What chance can save: these bits, and these for each free parameter of the table of pairs.
const CHANCE_BITS: (f64, f64) = (16.0, 1.5);

type Pairs = [[u32; MAX_CLUSTERS]; MAX_CLUSTERS];

/// How far labels depend on their neighbours.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Structure {
    /// From 0, for white noise, to 1.
    pub weight: f64,
    /// Whether the dependence reaches further than shrinking an image can explain.
    pub far_reaching: bool,
}

/// Tests labels below [`MAX_CLUSTERS`].
pub fn structure(labels: &Grid<u8>) -> Structure {
    let (mut strongest, mut far_reaching) = (0.0_f64, false);
    for (down, right) in DIRECTIONS {
        for (distance, band) in [(FAR, FAR_BAND), (1, NEAR_BAND)] {
            if strongest == 1.0 && (far_reaching || distance != FAR) {
                continue;
            }
            let pairs = count_pairs(labels, down * distance, right * distance as isize);
            let overall = dependence(&pairs);
            let single =
                (0..MAX_CLUSTERS).map(|label| ramp(dependence(&against_rest(&pairs, label)), ONE_LABEL_BAND));
            strongest = single.fold(strongest.max(ramp(overall, band)), f64::max);
            far_reaching |= distance == FAR && overall >= FAR_REACHING;
        }
    }
    // Mutual information grows as the square of a correlation. With the root, added noise lowers scores gradually.
    Structure { weight: strongest.sqrt(), far_reaching }
}

/// 0 below the band, 1 above it, and linear in between.
pub(crate) fn ramp(value: f64, (low, high): (f64, f64)) -> f64 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}

fn count_pairs(labels: &Grid<u8>, down: usize, right: isize) -> Pairs {
    let shift = right.unsigned_abs().min(labels.width);
    // Four tables, so that a run of equal pairs does not wait on one counter.
    let mut tables = [[0_u32; 256]; 4];
    let mut codes = Vec::new();
    for y in down..labels.height {
        let (here, there) = (labels.row(y - down), labels.row(y));
        let (here, there) = if right < 0 { (&here[shift..], there) } else { (here, &there[shift..]) };
        codes.clear();
        codes.extend(here.iter().zip(there).map(|(a, b)| a * MAX_CLUSTERS as u8 + b));
        let (fours, rest) = codes.as_chunks::<4>();
        for four in fours {
            for (table, &code) in tables.iter_mut().zip(four) {
                table[usize::from(code)] += 1;
            }
        }
        for &code in rest {
            tables[0][usize::from(code)] += 1;
        }
    }
    std::array::from_fn(|a| {
        std::array::from_fn(|b| tables.iter().map(|table| table[a * MAX_CLUSTERS + b]).sum())
    })
}

fn against_rest(pairs: &Pairs, label: usize) -> Pairs {
    let mut merged = Pairs::default();
    for a in 0..MAX_CLUSTERS {
        for b in 0..MAX_CLUSTERS {
            merged[usize::from(a == label)][usize::from(b == label)] += pairs[a][b];
        }
    }
    merged
}

/// The mutual information of the pairs, less what chance gives, as a share of the labels' entropy.
fn dependence(pairs: &Pairs) -> f64 {
    let here = pairs.map(|row| row.iter().sum::<u32>());
    let there: [u32; MAX_CLUSTERS] = std::array::from_fn(|b| pairs.iter().map(|row| row[b]).sum());
    let free = |counts: &[u32]| counts.iter().filter(|&&count| count > 0).count().saturating_sub(1);
    let parameters = free(&here) * free(&there);
    if parameters == 0 {
        return 0.0;
    }
    let chance = (CHANCE_BITS.0 + CHANCE_BITS.1 * parameters as f64) / f64::from(here.iter().sum::<u32>());
    let apart = entropy(&here) + entropy(&there);
    (apart - entropy(pairs.as_flattened()) - chance) / (apart / 2.0)
}

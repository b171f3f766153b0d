//! The loss of votes on pairs of items, which is the hot loop of fitting a scale to them.

use crate::Runtime;
use crate::lanes::vectorized;

/// Pairs that go through each pass together. One loop would wait on its long chain of steps.
const BATCH: usize = 128;

/// The cost of a win by its margin, as cubics between evenly spaced knots. They are several times
/// faster than the error function, and serve any link.
pub struct Cost<'a> {
    /// Values and slopes, at two or more margins from -`reach` to `reach`.
    pub knots: &'a [[f64; 2]],
    /// Margins beyond it count as this.
    pub reach: f64,
}

/// An entry for each compared pair.
pub struct Pairs<'a> {
    /// The indices of the first items, and of the second.
    pub items: [&'a [isize]; 2],
    /// The weights of the votes for each of them.
    pub wins: [&'a [f64]; 2],
}

/// The cost of all votes, and its derivatives by each item's mean and variance.
///
/// A pair's margin is the difference of its means over the root of its summed variances.
pub fn loss(runtime: &Runtime, cost: &Cost, items: &[[f64; 2]], pairs: &Pairs) -> (f64, Vec<[f64; 2]>) {
    let (mut total, mut gradient) = (0.0, vec![[0.0; 2]; items.len()]);
    let last = cost.knots.len() - 1;
    let (step, per_unit) = (2.0 * cost.reach / last as f64, last as f64 / (2.0 * cost.reach));
    let [mut margins, mut acuities, mut fractions, mut costs, mut by_gap] = [[0.0; BATCH]; 5];
    let (mut knots, mut ends) = ([0.0; BATCH], [[0.0; BATCH]; 4]);
    vectorized!(runtime, _simd => for start in (0..pairs.items[0].len()).step_by(BATCH) {
        let count = BATCH.min(pairs.items[0].len() - start);
        let [firsts, seconds] = pairs.items.map(|items| &items[start..][..count]);
        let [wins, losses] = pairs.wins.map(|wins| &wins[start..][..count]);
        for i in 0..count {
            let (first, second) = (items[firsts[i] as usize], items[seconds[i] as usize]);
            (margins[i], acuities[i]) = (first[0] - second[0], first[1] + second[1]);
        }
        for i in 0..count {
            acuities[i] = 1.0 / acuities[i].sqrt();
            margins[i] *= acuities[i];
            let place = ((margins[i] + cost.reach) * per_unit).clamp(0.0, last as f64);
            knots[i] = place.floor().min(last as f64 - 1.0);
            fractions[i] = place - knots[i];
        }
        // A loss is a win at the opposite margin, so both make one cubic.
        for i in 0..count {
            for end in 0..2 {
                let knot = knots[i] as u32 as usize + end;
                let (win, loss) = (cost.knots[knot], cost.knots[last - knot]);
                ends[2 * end][i] = wins[i] * win[0] + losses[i] * loss[0];
                ends[2 * end + 1][i] = wins[i] * win[1] - losses[i] * loss[1];
            }
        }
        for i in 0..count {
            let ([value, slope, next, next_slope], t) = (std::array::from_fn(|end| ends[end][i]), fractions[i]);
            let chord = (next - value) * per_unit;
            let (square, cube) = (3.0 * chord - 2.0 * slope - next_slope, slope + next_slope - 2.0 * chord);
            costs[i] = value + step * t * (slope + t * (square + t * cube));
            by_gap[i] = (slope + t * (2.0 * square + 3.0 * t * cube)) * acuities[i];
        }
        for i in 0..count {
            total += costs[i];
            let by_variance = -0.5 * by_gap[i] * margins[i] * acuities[i];
            for (item, by_mean) in [(firsts[i], by_gap[i]), (seconds[i], -by_gap[i])] {
                let sums = &mut gradient[item as usize];
                *sums = [sums[0] + by_mean, sums[1] + by_variance];
            }
        }
    });
    (total, gradient)
}

//! Randomised region growing between two images.

use oorandom::Rand32;

use super::collection::{Collection, Described, LENGTH, dot};
use crate::Runtime;
use crate::lanes::vectorized;

/// What it costs to say where a region lies, in squared descriptor lengths. Small chance matches save less.
pub const REGION_COST: f64 = 4.0;
const STEPS: [(i16, i16); 4] = [(0, 1), (1, 0), (0, -1), (-1, 0)];

/// Connected descriptors that map consistently into another image.
#[derive(Debug, Clone)]
pub struct Region {
    /// Over its matches, both codebook errors less the match error; less [`REGION_COST`].
    pub saving: f64,
    /// Pairs of descriptors. Each image's are numbered in reading order, layer after layer.
    pub matches: Vec<(u32, u32)>,
}

impl Collection {
    /// The regions of image `source` that image `target` holds too, in reading order.
    ///
    /// Each descriptor tries `samples` random ones. `attempt` chooses which.
    ///
    /// # Panics
    /// If there is no such image.
    pub fn regions(
        &self,
        runtime: &Runtime,
        source: usize,
        target: usize,
        samples: usize,
        attempt: u64,
    ) -> Vec<Region> {
        let mut found = Vec::new();
        self.field(runtime, source, target, samples, attempt).for_regions(|field, members, saving| {
            let matches = members.iter().map(|&member| (member as u32, field.best[member].target)).collect();
            found.push(Region { saving, matches });
        });
        found
    }

    /// The sum of the savings of [`Self::regions`].
    pub(super) fn saving(&self, runtime: &Runtime, source: usize, target: usize, samples: usize) -> f64 {
        let mut sum = 0.0;
        self.field(runtime, source, target, samples, 0).for_regions(|_, _, saving| sum += saving);
        sum
    }

    fn field(
        &self,
        runtime: &Runtime,
        source: usize,
        target: usize,
        samples: usize,
        attempt: u64,
    ) -> Field<'_> {
        // Each pair has its own stream, so that no order of work changes a result.
        let stream = (source * self.images.len() + target) as u64;
        let mut random = Rand32::new_inc(self.seed ^ attempt.wrapping_mul(0x9e37_79b9_7f4a_7c15), stream);
        let (source, target) = (&self.images[source], &self.images[target]);
        let (rows, columns) = source.shapes[0];
        let best = vec![Match { saving: i32::MIN, target: 0 }; rows as usize * columns as usize];
        let mut field = Field { source, target, best };
        vectorized!(runtime, _simd => {
            field.sample(samples.max(1), &mut random);
            field.sweep(1);
            field.sweep(-1);
        });
        field
    }
}

#[derive(Clone, Copy)]
struct Match {
    saving: i32,
    target: u32,
}

/// The best match so far for each descriptor of the source's first layer.
struct Field<'a> {
    source: &'a Described,
    target: &'a Described,
    best: Vec<Match>,
}

impl Field<'_> {
    #[inline(always)]
    fn offer(&self, best: Match, from: usize, to: usize) -> Match {
        // The squared lengths in the match error cancel those that the rarities lack.
        let product = dot(&self.source.descriptors[from].0, &self.target.descriptors[to].0);
        let saving = self.source.places[from].rarity + self.target.places[to].rarity + 2 * product;
        std::hint::select_unpredictable(saving > best.saving, Match { saving, target: to as u32 }, best)
    }

    #[inline(always)]
    fn sample(&mut self, samples: usize, random: &mut Rand32) {
        for from in 0..self.best.len() {
            for _ in 0..samples {
                let to = (u64::from(random.rand_u32()) * self.target.places.len() as u64) >> 32;
                self.best[from] = self.offer(self.best[from], from, to as usize);
            }
        }
    }

    /// Each descriptor tries the matches of the two neighbours before it, shifted, then those around its best.
    #[inline(always)]
    fn sweep(&mut self, direction: i16) {
        for turn in 0..self.best.len() {
            let from = if direction > 0 { turn } else { self.best.len() - 1 - turn };
            let mut best = self.best[from];
            for (dy, dx) in [(direction, 0), (0, direction)] {
                let before = self.best[self.source.step(from, -dy, -dx)];
                best = self.offer(best, from, self.target.step(before.target as usize, dy, dx));
            }
            let centre = best.target as usize;
            for (dy, dx) in STEPS {
                best = self.offer(best, from, self.target.step(centre, dy, dx));
            }
            self.best[from] = best;
        }
    }

    /// Whether two neighbours' matches keep their arrangement, give or take one place.
    fn consistent(&self, from: usize, next: usize, (dy, dx): (i16, i16)) -> bool {
        let matched = |index: usize| self.target.places[self.best[index].target as usize];
        let (a, b) = (matched(from), matched(next));
        (a.layer == b.layer) & ((b.y - a.y - dy).abs() <= 1) & ((b.x - a.x - dx).abs() <= 1)
    }

    /// Gives `visit` the members and the saving of each region that repays its cost.
    fn for_regions(&self, mut visit: impl FnMut(&Self, &[usize], f64)) {
        let mut free: Vec<bool> = self.best.iter().map(|best| best.saving > 0).collect();
        let mut members = Vec::with_capacity(free.len());
        for first in 0..free.len() {
            if !std::mem::take(&mut free[first]) {
                continue;
            }
            members.clear();
            members.push(first);
            let (mut sum, mut done) = (0, 0);
            while let Some(&from) = members.get(done) {
                (sum, done) = (sum + i64::from(self.best[from].saving), done + 1);
                for (dy, dx) in STEPS {
                    let next = self.source.step(from, dy, dx);
                    if free[next] && self.consistent(from, next, (dy, dx)) {
                        free[next] = false;
                        members.push(next);
                    }
                }
            }
            let saving = sum as f64 / f64::from(LENGTH * LENGTH) - REGION_COST;
            if saving > 0.0 {
                visit(self, &members, saving);
            }
        }
    }
}

impl Described {
    /// The descriptor beside this one or, at its layer's edge, this one.
    #[inline(always)]
    fn step(&self, index: usize, dy: i16, dx: i16) -> usize {
        let place = self.places[index];
        let (rows, columns) = self.shapes[usize::from(place.layer)];
        let inside = (0..rows).contains(&(place.y + dy)) & (0..columns).contains(&(place.x + dx));
        index.wrapping_add_signed(isize::from(dy * columns + dx) * isize::from(inside))
    }
}

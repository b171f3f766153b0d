//! Collaborative rounds: what each image has found steers where its neighbours look.

use std::collections::{BTreeMap, HashSet};

use oorandom::Rand64;

use super::Collection;
use crate::{Result, Runtime};

/// An image's level is the mean of this many of its strongest affinities.
const LEVEL_OF: usize = 100;
/// How many of its neighbours an image asks, and how many of theirs each tells of.
const ASKED: usize = 20;

/// The work of one round.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    /// How many others each image chooses. Every pair is tried once, and both ways.
    pub partners: usize,
    /// How many of those may be its neighbours' neighbours. The rest are random.
    pub steered: usize,
    /// For each descriptor, in each partner.
    pub samples: usize,
}

/// The pairs tried so far, with their savings.
pub struct Search {
    savings: Vec<Vec<(u32, f32)>>,
    random: Rand64,
}

impl Search {
    /// A search that has tried nothing.
    pub fn new(collection: &Collection) -> Self {
        Self {
            savings: vec![Vec::new(); collection.images.len()],
            random: Rand64::new(collection.seed.into()),
        }
    }

    /// Tries new pairs, and returns how many.
    pub fn round(&mut self, runtime: &Runtime, collection: &Collection, budget: Budget) -> Result<usize> {
        let chosen = self.choose(runtime, budget)?;
        let found = runtime.map(true, &chosen, |(image, partners)| {
            runtime.check()?;
            let both_ways = |&other: &u32| {
                let (a, b) = (*image as usize, other as usize);
                collection.saving(runtime, a, b, budget.samples)
                    + collection.saving(runtime, b, a, budget.samples)
            };
            Ok(partners.iter().map(both_ways).collect::<Vec<_>>())
        })?;
        for ((image, partners), savings) in chosen.iter().zip(&found) {
            for (&other, &saving) in partners.iter().zip(savings) {
                self.savings[*image as usize].push((other, saving as f32));
                self.savings[other as usize].push((*image, saving as f32));
            }
        }
        Ok(found.iter().map(Vec::len).sum())
    }

    /// For each image, up to `count` others and its affinities to them, strongest first.
    ///
    /// An affinity is a saving over the two images' usual levels, as some images attract every match.
    pub fn neighbours(&self, count: usize) -> Vec<Vec<(u32, f32)>> {
        let mut scales = vec![1.0; self.savings.len()];
        let strongest = |scales: &[f32], image: usize, count: usize| {
            let found = self.savings[image].iter().filter(|(_, saving)| *saving > 0.0);
            let mut links: Vec<_> = found
                .map(|&(other, saving)| (other, saving * (scales[image] * scales[other as usize])))
                .collect();
            keep_strongest(&mut links, count);
            links
        };
        for _ in 0..3 {
            let level = |image: usize| {
                let sum: f32 = strongest(&scales, image, LEVEL_OF).iter().map(|link| link.1).sum();
                sum / self.savings[image].len().min(LEVEL_OF) as f32
            };
            // An image with no savings gets a scale that is never used.
            scales = (0..scales.len()).map(|image| scales[image] / level(image).sqrt()).collect();
        }
        (0..scales.len()).map(|image| strongest(&scales, image, count)).collect()
    }

    /// Each image with its new partners.
    fn choose(&mut self, runtime: &Runtime, budget: Budget) -> Result<Vec<(u32, Vec<u32>)>> {
        let (count, neighbours) = (self.savings.len(), self.neighbours(ASKED));
        let mut chosen_by = vec![Vec::new(); count];
        let mut chosen = Vec::with_capacity(count);
        for image in 0..count {
            runtime.check_row(image)?;
            let earlier = self.savings[image].iter().map(|link| link.0);
            let mut tried: HashSet<u32> = earlier.chain(std::mem::take(&mut chosen_by[image])).collect();
            tried.insert(image as u32);
            let mut partners = recommended(&neighbours, image, &tried, budget.steered.min(budget.partners));
            tried.extend(&partners);
            while partners.len() < budget.partners && tried.len() < count {
                let other = self.random.rand_range(0..count as u64) as u32;
                if tried.insert(other) {
                    partners.push(other);
                }
            }
            partners.iter().for_each(|&other| chosen_by[other as usize].push(image as u32));
            chosen.push((image as u32, partners));
        }
        Ok(chosen)
    }
}

/// The neighbours' neighbours that most, and the nearest, of them name.
fn recommended(neighbours: &[Vec<(u32, f32)>], image: usize, tried: &HashSet<u32>, count: usize) -> Vec<u32> {
    let mut votes = BTreeMap::new();
    for (near, (neighbour, _)) in neighbours[image].iter().enumerate() {
        for (far, (other, _)) in neighbours[*neighbour as usize].iter().enumerate() {
            if !tried.contains(other) {
                *votes.entry(*other).or_insert(0.0) += 1.0 / ((near + 5) * (far + 5)) as f32;
            }
        }
    }
    let mut votes = votes.into_iter().collect();
    keep_strongest(&mut votes, count);
    votes.into_iter().map(|(other, _)| other).collect()
}

fn keep_strongest(links: &mut Vec<(u32, f32)>, count: usize) {
    links.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    links.truncate(count);
    links.shrink_to_fit();
}

//! The levels: cluster, count labels in windows, take the entropy, and go on with those counts.

use crate::clustering::{Clustering, cluster, random};
use crate::points::Points;
use crate::pose::Pose;
use crate::runtime::keep_heap;
use crate::signatures::Signatures;
use crate::tally::{Tally, entropy};
use crate::{EntropyOf, Error, Grid, Image, Method, Options, Result, Runtime, colours, noise};

/// A score and how it came about.
#[derive(Debug, Clone, PartialEq)]
pub struct Analysis {
    /// The sum over levels of weight times entropy, in bits.
    pub score: f64,
    /// One for each patch size.
    pub levels: Vec<Level>,
    /// Whether all its structure is so fine that it could be white noise, smeared by shrinking.
    /// Only the pixels from before the shrinking can tell: see [`is_noise`].
    pub fine_grained: bool,
}

/// One level of an [`Analysis`].
#[derive(Debug, Clone, PartialEq)]
pub struct Level {
    /// The entropy of its signatures, in bits.
    pub entropy: f64,
    /// How far the entropy counts, from 0 to 1. It never rises from level to level.
    pub weight: f64,
    /// The number of clusters; 1 where the hierarchy has stopped.
    pub clusters: usize,
    /// The description length in bits with no clusters, one, two and so on.
    /// Infinite where there was no such candidate, and empty where none was tried.
    pub description_lengths: Vec<f64>,
    /// What it found where; none unless asked for, or where the hierarchy has stopped.
    pub maps: Option<Maps>,
}

/// The places of one [`Level`].
#[derive(Debug, Clone, PartialEq)]
pub struct Maps {
    /// The cluster of each point.
    pub labels: Grid<u8>,
    /// Whether each point is an outlier.
    pub outliers: Grid<bool>,
    /// How surprising each window (or label) is, in bits. Unless subsampled, the mean is the entropy.
    pub surprisal: Grid<f32>,
}

/// The meaningful complexity of `image`, in bits.
pub fn score(image: Image, options: &Options, runtime: &Runtime) -> Result<f64> {
    Ok(analyze(image, options, runtime, false)?.score)
}

/// Whether the default method takes `image`, of any size, for white noise or a blank.
pub fn is_noise(image: Image, runtime: &Runtime) -> Result<bool> {
    Ok(score(image, &Options { patch_sizes: vec![1], ..Options::default() }, runtime)? == 0.0)
}

/// The distinct points of a level, in the dimension that they are clustered in.
enum Space {
    Plane(Points<2>),
    Solid(Points<3>),
}

/// The score with its levels, and `with_maps` what each found where.
pub fn analyze(image: Image, options: &Options, runtime: &Runtime, with_maps: bool) -> Result<Analysis> {
    options.check()?;
    if image.height.min(image.width) < options.min_side() {
        let (Image { height, width, .. }, side) = (image, options.min_side());
        let sizes = &options.patch_sizes;
        return Err(Error::Image(format!(
            "{width}×{height} pixels are too few: patch sizes {sizes:?} need sides of {side}"
        )));
    }
    keep_heap();
    let pose = if options.method == Method::Fast { Pose::canonical(image) } else { Pose::AS_GIVEN };
    let stopped =
        Level { entropy: 0.0, weight: 0.0, clusters: 1, description_lengths: Vec::new(), maps: None };
    let mut levels = vec![stopped; options.patch_sizes.len()];
    // `tally` tells which of the distinct points lies at each place.
    let (colours, mut tally) = colours::distinct(runtime, image, pose)?;
    let mut space = Space::Solid(colours);
    let (mut weight, mut fine_grained) = (1.0_f64, false);
    for (depth, (level, &size)) in levels.iter_mut().zip(&options.patch_sizes).enumerate() {
        let Clustering { lengths, clusters } = match space {
            Space::Plane(points) => cluster(runtime, &points, options, depth, with_maps)?,
            Space::Solid(points) => cluster(runtime, &points, options, depth, with_maps)?,
        };
        level.description_lengths = lengths;
        let Some(clusters) = clusters else { break };
        let labels = tally.numbers.look_up(&clusters.labels);
        let outliers = with_maps.then(|| tally.numbers.look_up(&clusters.outliers));
        weight = weight.min(clusters.weight);
        if depth == 0 && options.method == Method::Fast {
            let structure = noise::structure(&labels);
            weight = structure.weight;
            fine_grained = weight > 0.0 && !structure.far_reaching;
        }
        if weight == 0.0 {
            break;
        }
        let signatures = Signatures::new(runtime, &labels, size, tally)?;
        let single_labels = (options.entropy_of == EntropyOf::Labels)
            .then(|| Signatures::new(runtime, &labels, 1, Tally::default()))
            .transpose()?;
        let measured = &single_labels.as_ref().unwrap_or(&signatures).tally;
        level.entropy = match options.method {
            Method::Paper { seed, subsample, .. } if subsample < 1.0 => {
                entropy(&sample(measured, subsample, random(seed, depth, 0)))
            }
            _ => entropy(&measured.counts),
        };
        (level.weight, level.clusters) = (weight, clusters.count);
        level.maps = outliers.map(|outliers| Maps {
            labels: pose.restore(&labels),
            outliers: pose.restore(&outliers),
            surprisal: pose.restore(&surprisal(measured)),
        });
        if depth + 1 == options.patch_sizes.len() {
            break;
        }
        space = match clusters.count {
            2 => Space::Plane(signatures.points(runtime)),
            3 => Space::Solid(signatures.points(runtime)),
            _ => Space::Plane(signatures.projected(runtime)),
        };
        tally = signatures.tally;
    }
    Ok(Analysis {
        score: levels.iter().map(|level| level.weight * level.entropy).sum(),
        levels,
        fine_grained,
    })
}

/// The signatures' counts in a random `share` of the windows, drawn without replacement.
fn sample(signatures: &Tally, share: f64, mut random: oorandom::Rand64) -> Vec<u32> {
    let windows = &signatures.numbers.values;
    let mut wanted = (share * windows.len() as f64).ceil() as u64;
    let mut counts = vec![0; signatures.counts.len()];
    for (left, &number) in (1..=windows.len() as u64).rev().zip(windows) {
        let taken = random.rand_range(0..left) < wanted;
        counts[number as usize] += u32::from(taken);
        wanted -= u64::from(taken);
    }
    counts
}

fn surprisal(signatures: &Tally) -> Grid<f32> {
    let windows = signatures.numbers.values.len() as f64;
    let bits: Vec<_> =
        signatures.counts.iter().map(|&count| libm::log2(windows / f64::from(count)) as f32).collect();
    signatures.numbers.look_up(&bits)
}

//! The descriptors of many images, and how rare each is.

use oorandom::Rand64;

use crate::kmeans::{Partition, draw_centres};
use crate::lanes::vectorized;
use crate::points::Points;
use crate::{Error, Grid, Result, Runtime};

/// Of a descriptor, which then fills one cache line.
pub const DIMENSIONS: usize = 64;
/// The Euclidean length that descriptors are scaled to.
pub const LENGTH: f32 = 200.0;
/// What one patch looks like. Whole numbers make every saving exact.
pub type Descriptor = [i8; DIMENSIONS];

const WORDS: usize = 100;
/// With fewer descriptors to a word, a small collection would explain itself and nothing would be rare.
const DESCRIPTORS_A_WORD: usize = 100;
const MAX_SIDE: usize = 4096;

#[repr(align(64))]
pub(super) struct Aligned(pub Descriptor);

/// Where a descriptor lies, and how badly the codebook explains it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub layer: u8,
    pub y: i16,
    pub x: i16,
    /// The squared distance to the nearest word, less the descriptor's own squared length.
    pub rarity: i32,
}

/// One image's descriptors, layer after layer.
pub(super) struct Described {
    pub descriptors: Vec<Aligned>,
    pub places: Vec<Place>,
    /// The rows and columns of each layer.
    pub shapes: Vec<(i16, i16)>,
}

impl Described {
    fn new((layers, places): (Vec<Grid<Descriptor>>, Vec<Place>)) -> Self {
        let mut descriptors = Vec::with_capacity(places.len());
        descriptors.extend(layers.iter().flat_map(|layer| &layer.values).copied().map(Aligned));
        let shapes = layers.iter().map(|layer| (layer.height as i16, layer.width as i16)).collect();
        Self { descriptors, places, shapes }
    }
}

/// Images as descriptors, with a codebook fitted to all of them.
pub struct Collection {
    pub(super) images: Vec<Described>,
    /// The codebook.
    pub words: Vec<Descriptor>,
    pub(super) seed: u64,
}

impl Collection {
    /// Each image is one or more layers: grids at different scales. The first is matched against all.
    pub fn new(runtime: &Runtime, images: Vec<Vec<Grid<Descriptor>>>, seed: u64) -> Result<Self> {
        let fits =
            |layer: &Grid<_>| [layer.height, layer.width].iter().all(|side| (1..=MAX_SIDE).contains(side));
        if images.is_empty()
            || !images.iter().all(|layers| (1..256).contains(&layers.len()) && layers.iter().all(fits))
        {
            return Err(Error::Option(format!(
                "each image needs 1 to 255 layers, with sides of 1 to {MAX_SIDE}"
            )));
        }
        let words = codebook(runtime, &images, seed)?;
        let places = runtime.map(true, &images, |layers| {
            runtime.check()?;
            Ok(vectorized!(runtime, _simd => places(layers, &words)))
        })?;
        // One at a time, so that the descriptors are never held twice.
        let images = images.into_iter().zip(places).map(Described::new).collect();
        Ok(Self { images, words, seed })
    }
}

/// k-means on a sample of the descriptors.
fn codebook(runtime: &Runtime, images: &[Vec<Grid<Descriptor>>], seed: u64) -> Result<Vec<Descriptor>> {
    let mut random = Rand64::new(seed.into());
    let available: usize = images.iter().map(|layers| layers[0].values.len()).sum();
    let count = (available / DESCRIPTORS_A_WORD).clamp(1, WORDS);
    let sample: Vec<_> = (0..count * DESCRIPTORS_A_WORD)
        .map(|_| {
            let descriptors = &images[random.rand_range(0..images.len() as u64) as usize][0].values;
            descriptors[random.rand_range(0..descriptors.len() as u64) as usize].map(f32::from)
        })
        .collect();
    let points = Points::new(runtime, &sample, &vec![1; sample.len()]);
    let mut partition = Partition::whole(runtime, &points);
    partition.settle(runtime, &points, draw_centres(runtime, &points, count, &mut random)?)?;
    Ok(partition.centres.iter().map(|centre| centre.map(|value| value.round() as i8)).collect())
}

#[inline(always)]
fn places(layers: &[Grid<Descriptor>], words: &[Descriptor]) -> Vec<Place> {
    let squares: Vec<i32> = words.iter().map(|word| dot(word, word)).collect();
    let mut places = Vec::with_capacity(layers.iter().map(|layer| layer.values.len()).sum());
    for (number, layer) in layers.iter().enumerate() {
        for (index, descriptor) in layer.values.iter().enumerate() {
            let mut rarity = i32::MAX;
            for (word, square) in words.iter().zip(&squares) {
                rarity = rarity.min(square - 2 * dot(word, descriptor));
            }
            let (y, x) = ((index / layer.width) as i16, (index % layer.width) as i16);
            places.push(Place { layer: number as u8, y, x, rarity });
        }
    }
    places
}

/// The compiler makes this a few multiply-adds of whichever instruction set it is inlined into.
#[inline(always)]
pub(super) fn dot(a: &Descriptor, b: &Descriptor) -> i32 {
    let mut sum = 0;
    for d in 0..DIMENSIONS {
        sum += i32::from(a[d]) * i32::from(b[d]);
    }
    sum
}

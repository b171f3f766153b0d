//! Every processor gives the same bits. This also runs under emulation, on NEON and without AVX.

use imcomplexity_core::composition::orientations;
use imcomplexity_core::resizing::{Side, resize};
use imcomplexity_core::statistics::statistics;
use imcomplexity_core::{Error, Image, Method, Options, Runtime, analyze, instruction_sets, score};
use oorandom::Rand32;

const PAPER: Method = Method::Paper { seed: 7, n_init: 2, subsample: 0.5 };

/// Drawn with whole numbers alone, so that the input is the same everywhere.
fn images() -> Vec<(Vec<u8>, usize, usize)> {
    type Paint = fn(u32, u32, u32) -> u32;
    let paints: [(Paint, u32, usize, usize); 5] = [
        (|x, y, channel| (x * x + 2 * y * y) / (40 + 30 * channel) % 200, 20, 80, 100),
        (|x, y, _| (x / 5 + y / 9) % 3 * 100, 1, 90, 70),
        (|x, y, channel| x * y / 23 % 150 + 40 * channel, 6, 64, 64),
        (|_, _, _| 0, 256, 60, 60),
        // Large enough to be counted in piles.
        (|x, y, channel| (x ^ y) * (channel + 1) % 240, 9, 300, 310),
    ];
    let mut random = Rand32::new(1);
    let draw = |(paint, noise, height, width): (Paint, u32, usize, usize)| {
        let values = (0..(height * width * 3) as u32).map(|i| {
            (paint(i / 3 % width as u32, i / 3 / width as u32, i % 3) + random.rand_range(0..noise)) as u8
        });
        (values.collect(), height, width)
    };
    paints.map(draw).into()
}

fn mixed(sum: u64, bits: u64) -> u64 {
    (sum.rotate_left(7) ^ bits).wrapping_mul(0x0100_0000_01B3)
}

/// An emulated run names the one that it is there for.
fn forced_or_all() -> Vec<&'static str> {
    std::env::var("IMCOMPLEXITY_SIMD").map_or(instruction_sets(), |name| vec![name.leak()])
}

fn checksum(method: Method, count: usize, runtime: &Runtime) -> u64 {
    let options = Options { method, ..Options::default() };
    let mut sum = 0_u64;
    for (bytes, height, width) in &images()[..count] {
        let analysis =
            analyze(Image::new(bytes, *height, *width).unwrap(), &options, runtime, false).unwrap();
        let lengths = analysis.levels.iter().flat_map(|level| &level.description_lengths);
        for value in lengths.chain([&analysis.score]) {
            sum = mixed(sum, value.to_bits());
        }
    }
    sum
}

/// If a change to the method moves the first checksum, raise `SCORE_VERSION` and say so in the changelog.
#[test]
fn every_instruction_set_and_thread_count_gives_the_recorded_bits() {
    for (name, threads) in forced_or_all().into_iter().zip([3, 1, 2, 1, 1]) {
        let runtime = Runtime::new(threads).with_instruction_set(name).unwrap();
        let sums = [checksum(Method::Fast, 5, &runtime), checksum(PAPER, 4, &runtime)];
        assert_eq!(sums, [0xE9DA64728FD98A57, 0x0EE726E28AED77ED], "on {name}");
    }
}

#[test]
fn bad_input_is_an_error() {
    let (bytes, runtime) = ([0; 48], Runtime::new(1));
    assert!(matches!(Image::new(&bytes, 4, 5), Err(Error::Image(_))));
    assert!(matches!(Image::new(&[], 0, 0), Err(Error::Image(_))));
    let image = Image::new(&bytes, 4, 4).unwrap();
    assert!(matches!(score(image, &Options::default(), &runtime), Err(Error::Image(_))));
    let options = Options { patch_sizes: vec![0], ..Options::default() };
    assert!(matches!(score(image, &options, &runtime), Err(Error::Option(_))));
}

/// Stored models weigh these statistics, so they must never change.
#[test]
fn every_instruction_set_gives_the_recorded_features() {
    let (bytes, height, width) = &images()[2];
    let image = Image::new(bytes, *height, *width).unwrap();
    for name in forced_or_all() {
        let runtime = Runtime::new(1).with_instruction_set(name).unwrap();
        let sums = [statistics(&runtime, image).unwrap(), orientations(&runtime, image)]
            .map(|features| features.values.iter().fold(0, |sum, value| mixed(sum, value.to_bits().into())));
        assert_eq!(sums, [0x3DE17391B09B5D0D, 0xE1AAC1A0E4DD2B22], "on {name}");
    }
}

#[test]
fn every_instruction_set_gives_the_recorded_resized_pixels() {
    let (bytes, height, width) = &images()[0];
    let side = |from: usize, to| Side { from, extent: from as f32, to };
    for name in forced_or_all() {
        let runtime = Runtime::new(1).with_instruction_set(name).unwrap();
        let sums = [(131, 37), (29, 111)].map(|(down, across)| {
            let resized = resize(&runtime, bytes, side(*height, down), side(*width, across)).unwrap();
            resized.values.iter().fold(0, |sum, &value| mixed(sum, value.into()))
        });
        assert_eq!(sums, [0xB525346D9FD2AD01, 0x6F8707122D25E49F], "on {name}");
    }
}

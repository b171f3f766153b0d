//! Scores a generated image: `cargo run --release --example score`.

use imcomplexity_core::{Image, Options, Result, Runtime, analyze};

fn main() -> Result<()> {
    let side = 224;
    let rings: Vec<u8> = (0..side * side)
        .flat_map(|place| {
            let (x, y) = (place % side, place / side);
            [((x * x + y * y) / 64 % 256) as u8, x as u8, y as u8]
        })
        .collect();
    let analysis = analyze(Image::new(&rings, side, side)?, &Options::default(), &Runtime::new(1), false)?;
    for (number, level) in (1..).zip(&analysis.levels) {
        println!("level {number}: {} clusters, {:.2} bits", level.clusters, level.entropy);
    }
    println!("score: {:.2} bits", analysis.score);
    Ok(())
}

//! The entropy of the grey levels around each pixel.

use crate::{Grid, Result, Runtime};

/// The entropy in bits of the square within `radius` of each pixel, as far as it lies in the image.
pub fn local_entropy(runtime: &Runtime, greys: &Grid<u8>, radius: usize) -> Result<Grid<f32>> {
    // Sums of c log c are kept in fixed point, so that sliding gathers no rounding error.
    const ONE: f64 = (1_u64 << 32) as f64;
    let terms: Vec<i64> = (0..=(2 * radius + 1).pow(2) + 1)
        .map(|count| (count as f64 * libm::log2(count.max(1) as f64) * ONE) as i64)
        .collect();
    let rises: Vec<i64> = terms.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let (height, width) = (greys.height, greys.width);
    let mut values = Vec::with_capacity(height * width);
    for y in 0..height {
        runtime.check_row(y)?;
        let rows: Vec<_> =
            (y.saturating_sub(radius)..height.min(y + radius + 1)).map(|y| greys.row(y)).collect();
        let (mut counts, mut total, mut sum) = ([0_usize; 256], 0, 0);
        for right in 0..width + radius {
            if let Some(left) = right.checked_sub(2 * radius + 1) {
                for row in &rows {
                    let count = &mut counts[usize::from(row[left])];
                    *count -= 1;
                    sum -= rises[*count];
                }
                total -= rows.len();
            }
            if right < width {
                for row in &rows {
                    let count = &mut counts[usize::from(row[right])];
                    sum += rises[*count];
                    *count += 1;
                }
                total += rows.len();
            }
            if right >= radius {
                values.push(((terms[total] - sum) as f64 / (ONE * total as f64)) as f32);
            }
        }
    }
    Ok(Grid { values, height, width })
}

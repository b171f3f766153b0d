//! The vector type of every kernel, with our own exp and log.
//!
//! Rounding differences grow into whole bits of score. So the lane count is fixed whatever the
//! register width, sums have one order, and multiply-adds are fused on every processor.

use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

pub const LANES: usize = 16;
/// One value for each point of a block, in memory.
pub type Lanes = [f32; LANES];
/// The same in registers.
pub type Vector<S> = f32x16<S>;
/// Sums move from 32 to 64 bits after this many blocks, so that large images lose no precision.
pub const BLOCKS_PER_SUM: usize = 256;

/// Runs a block with `$simd` bound to the runtime's instruction set.
macro_rules! vectorized {
    ($runtime:expr, $simd:ident => $body:expr) => {
        fearless_simd::dispatch!($runtime.level, $simd => $body)
    };
}
pub(crate) use vectorized;

#[inline(always)]
pub fn load<S: Simd>(simd: S, lanes: &Lanes) -> Vector<S> {
    Vector::load_array_ref(simd, lanes)
}

/// The first [`LANES`] items, filled up with `filler` if there are fewer.
#[inline(always)]
pub fn first_lanes<T: Copy>(items: &[T], filler: T) -> [T; LANES] {
    items.first_chunk().copied().unwrap_or_else(|| padded(items, filler))
}

/// The same where there are known to be fewer.
#[cold]
pub fn padded<T: Copy>(items: &[T], filler: T) -> [T; LANES] {
    std::array::from_fn(|lane| *items.get(lane).unwrap_or(&filler))
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Vector<S> {
    Vector::splat(simd, value)
}

/// a × b + c, rounded once.
#[inline(always)]
pub fn fma<S: Simd>(
    a: Vector<S>,
    b: impl SimdInto<Vector<S>, S>,
    c: impl SimdInto<Vector<S>, S>,
) -> Vector<S> {
    a.mul_add_precise(b, c)
}

#[inline(always)]
pub fn total<S: Simd>(vector: Vector<S>) -> f64 {
    vector.reduce_sum().into()
}

/// Whole numbers below 2^31, as floats.
#[inline(always)]
pub fn to_floats<S: Simd>(vector: u32x16<S>) -> Vector<S> {
    vector.cast_signed().to_float()
}

/// Whole numbers from 0 to 255, as bytes.
#[inline(always)]
pub fn to_bytes<S: Simd>(vector: Vector<S>) -> [u8; LANES] {
    narrowed(vector.to_int())
}

/// The same for integers.
#[inline(always)]
pub fn narrowed<S: Simd>(vector: i32x16<S>) -> [u8; LANES] {
    let (low, high) = vector.split();
    let (low, high) = low.relaxed_narrow(high).cast_unsigned().split();
    *low.relaxed_narrow(high)
}

/// 2^x for x ≤ 0, to 1 part in 100,000. It stops at 2^-60, short of slow subnormal products.
#[inline(always)]
pub fn exp2<S: Simd>(x: Vector<S>) -> Vector<S> {
    // Adding 1.5 × 2^23 rounds to a whole number and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = x.max(-60.0);
    let whole = x + ROUNDER;
    let f = x - (whole - ROUNDER);
    let power = fma(fma(fma(fma(f, 0.009_582_854, 0.055_906_43), f, 0.240_240_99), f, 0.693_124_2), f, 1.0);
    (power.bitcast::<i32x16<S>>() + (whole.bitcast::<i32x16<S>>() << 23)).bitcast()
}

/// log2(x) for a normal x > 0, to 0.00001.
#[inline(always)]
pub fn log2<S: Simd>(x: Vector<S>) -> Vector<S> {
    // x = 2^exponent × m with m in [√½, √2), where the series of 2 atanh((m-1)/(m+1)) is short.
    const TWICE: f32 = 2.0 * std::f32::consts::LOG2_E;
    let bits: i32x16<S> = x.bitcast();
    let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let m: Vector<S> = (bits - (exponent << 23)).bitcast();
    let t = (m - 1.0) / (m + 1.0);
    let square = t * t;
    fma(fma(fma(square, TWICE / 5.0, TWICE / 3.0), square, TWICE), t, exponent.to_float::<Vector<S>>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Runtime;

    #[test]
    fn exp_and_log_meet_their_stated_precision() {
        vectorized!(Runtime::new(1), simd => for step in 0..6000 {
            let x = step as f32 / -100.0;
            assert!((exp2(splat(simd, x))[0] / x.exp2() - 1.0).abs() < 1e-5, "exp2({x})");
            assert!((log2(splat(simd, 0.01 - x))[0] - (0.01 - x).log2()).abs() < 1e-5, "log2({x})");
        });
    }
}

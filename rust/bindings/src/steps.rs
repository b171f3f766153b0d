//! The steps of the score one by one, so that tests can hold each against the oracle.

use imcomplexity_core::kmeans::Partition;
use imcomplexity_core::mixture::{Component, Em, Mixture};
use imcomplexity_core::points::Points;
use imcomplexity_core::signatures::Signatures;
use imcomplexity_core::tally::{Tally, entropy};
use imcomplexity_core::{MAX_CLUSTERS, mdl, noise, pca};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::arrays::{Matrix, to_array, to_grid};
use crate::calls::run;

type Colour = [f32; 3];
/// Share, mean and variance.
type Components = Vec<(f64, [f64; 3], [f64; 3])>;
type Counts = [f32; MAX_CLUSTERS];

/// The number of each window's signature, the distinct signatures, and their entropy.
#[pyfunction]
pub fn signatures<'py>(
    py: Python<'py>,
    labels: PyReadonlyArray2<u8>,
    size: usize,
) -> PyResult<(Matrix<'py, u32>, Vec<Counts>, f64)> {
    let labels = to_grid(&labels);
    let (numbers, distinct, entropy) = run(py, 1, |runtime| {
        let signatures = Signatures::new(runtime, &labels, size, Tally::default())?;
        let distinct = signatures.points(runtime).iter().map(|point| point.0).collect();
        let Tally { numbers, counts, .. } = signatures.tally;
        Ok((numbers, distinct, entropy(&counts)))
    })?;
    Ok((to_array(py, numbers), distinct, entropy))
}

#[pyfunction]
pub fn project(py: Python<'_>, points: Vec<Counts>, weights: Vec<u32>) -> PyResult<Vec<[f32; 2]>> {
    run(py, 1, |runtime| Ok(pca::project(runtime, &points, &weights).iter().map(|point| point.0).collect()))
}

/// Each cell's mean, variance and weight.
#[pyfunction]
pub fn cells(
    py: Python<'_>,
    points: Vec<Colour>,
    weights: Vec<u32>,
    side: usize,
) -> PyResult<Vec<(Colour, Colour, f32)>> {
    run(py, 1, |runtime| {
        let points = Points::new(runtime, &points, &weights);
        Ok(imcomplexity_core::cells::summarize(runtime, &points, side).iter().collect())
    })
}

/// The centres that Lloyd's algorithm settles on, and those with the widest cluster split.
#[pyfunction]
pub fn kmeans(
    py: Python<'_>,
    points: Vec<Colour>,
    weights: Vec<u32>,
    centres: Vec<Colour>,
) -> PyResult<(Vec<Colour>, Vec<Colour>)> {
    run(py, 1, |runtime| {
        let points = Points::new(runtime, &points, &weights);
        let mut partition = Partition::whole(runtime, &points);
        partition.settle(runtime, &points, centres)?;
        let split = partition.split_widest(
            runtime,
            &points,
            &Mixture::of_partition(runtime, &points, &partition, 0.0),
        );
        Ok((partition.centres, split))
    })
}

/// The components after `steps` steps, and the mean log-likelihood before the last.
#[pyfunction]
pub fn em(
    py: Python<'_>,
    points: Vec<Colour>,
    weights: Vec<u32>,
    start: Components,
    variance_floor: f64,
    steps: usize,
) -> PyResult<(Components, f64)> {
    run(py, 1, |runtime| {
        let mut mixture = mixture(start);
        let em = Em { variance_floor, tolerance: 0.0, max_iterations: steps };
        let likelihood = mixture.fit(runtime, &Points::new(runtime, &points, &weights), em)?;
        Ok((mixture.components.iter().map(|c| (c.share, c.mean, c.variance)).collect(), likelihood))
    })
}

/// The length in bits, and each point's label and whether it is an outlier.
#[pyfunction]
pub fn description_length(
    py: Python<'_>,
    points: Vec<Colour>,
    weights: Vec<u32>,
    components: Components,
) -> PyResult<(f64, Vec<u8>, Vec<bool>)> {
    run(py, 1, |runtime| {
        let (points, mixture) = (Points::new(runtime, &points, &weights), mixture(components));
        Ok((
            mdl::length(runtime, &points, &mixture),
            mixture.label(runtime, &points),
            mdl::outliers(runtime, &points, &mixture),
        ))
    })
}

#[pyfunction]
pub fn structure(labels: PyReadonlyArray2<u8>) -> f64 {
    noise::structure(&to_grid(&labels)).weight
}

fn mixture(components: Components) -> Mixture<3> {
    Mixture {
        components: components
            .into_iter()
            .map(|(share, mean, variance)| Component { share, mean, variance })
            .collect(),
    }
}

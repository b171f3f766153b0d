//! The score and its analysis.

use imcomplexity_core::{self as core, EntropyOf, Method};
use numpy::PyReadonlyArray3;
use pyo3::prelude::*;

use crate::arrays::{Matrix, to_array, to_image};
use crate::calls::{run_until, to_exception};

/// The attributes of `imcomplexity.options.Options`.
#[derive(FromPyObject)]
pub struct Options {
    method: String,
    patch_sizes: Vec<usize>,
    max_clusters: usize,
    fixed_clusters: Option<usize>,
    entropy_of: String,
    seed: u64,
    n_init: usize,
    subsample: f64,
}

impl From<Options> for core::Options {
    fn from(options: Options) -> Self {
        let Options {
            method,
            patch_sizes,
            max_clusters,
            fixed_clusters,
            entropy_of,
            seed,
            n_init,
            subsample,
        } = options;
        let method = if method == "paper" { Method::Paper { seed, n_init, subsample } } else { Method::Fast };
        let entropy_of = if entropy_of == "labels" { EntropyOf::Labels } else { EntropyOf::Signatures };
        Self { method, patch_sizes, max_clusters, fixed_clusters, entropy_of }
    }
}

/// Checks the options' bounds, and returns the shortest image side that they allow.
#[pyfunction]
pub fn min_side(options: Options) -> PyResult<usize> {
    let options = core::Options::from(options);
    options.check().map_err(to_exception)?;
    Ok(options.min_side())
}

#[pyfunction]
pub fn is_noise(py: Python<'_>, pixels: PyReadonlyArray3<u8>, check: Option<Py<PyAny>>) -> PyResult<bool> {
    let image = to_image(&pixels)?;
    run_until(py, 1, check, |runtime| core::is_noise(image, runtime))
}

type Maps<'py> = (Matrix<'py, u8>, Matrix<'py, bool>, Matrix<'py, f32>);
type Level<'py> = (f64, f64, usize, Vec<f64>, Option<Maps<'py>>);

/// The score, its levels, and whether the image is fine-grained.
#[pyfunction]
pub fn analyze<'py>(
    py: Python<'py>,
    pixels: PyReadonlyArray3<u8>,
    options: Options,
    threads: usize,
    with_maps: bool,
    check: Option<Py<PyAny>>,
) -> PyResult<(f64, Vec<Level<'py>>, bool)> {
    let image = to_image(&pixels)?;
    let analysis =
        run_until(py, threads, check, |runtime| core::analyze(image, &options.into(), runtime, with_maps))?;
    let levels = analysis.levels.into_iter().map(|level| {
        let maps = level.maps.map(|maps| {
            (to_array(py, maps.labels), to_array(py, maps.outliers), to_array(py, maps.surprisal))
        });
        (level.entropy, level.weight, level.clusters, level.description_lengths, maps)
    });
    Ok((analysis.score, levels.collect(), analysis.fine_grained))
}

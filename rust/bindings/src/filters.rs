//! The hot loops of the measures that are written in Python.

use numpy::{PyReadonlyArray2, PyReadonlyArray3};
use pyo3::prelude::*;

use crate::arrays::{Matrix, to_array, to_grid, to_image};
use crate::calls::run;

#[pyfunction]
pub fn local_entropy<'py>(
    py: Python<'py>,
    greys: PyReadonlyArray2<u8>,
    radius: u8,
) -> PyResult<Matrix<'py, f32>> {
    let greys = to_grid(&greys);
    let bits = run(py, 1, |runtime| {
        imcomplexity_core::local_entropy::local_entropy(runtime, &greys, radius.into())
    })?;
    Ok(to_array(py, bits))
}

#[pyfunction]
pub fn sobel<'py>(py: Python<'py>, greys: PyReadonlyArray2<u8>) -> PyResult<Matrix<'py, f32>> {
    let greys = to_grid(&greys);
    Ok(to_array(py, run(py, 1, |runtime| Ok(imcomplexity_core::planes::sobel(runtime, &greys)))?))
}

#[pyfunction]
pub fn statistics<'py>(py: Python<'py>, pixels: PyReadonlyArray3<u8>) -> PyResult<Matrix<'py, f32>> {
    let image = to_image(&pixels)?;
    Ok(to_array(py, run(py, 1, |runtime| imcomplexity_core::statistics::statistics(runtime, image))?))
}

#[pyfunction]
pub fn coarsen<'py>(
    py: Python<'py>,
    pixels: PyReadonlyArray3<u8>,
    factors: PyReadonlyArray2<f32>,
    tables: [[u8; 64]; 2],
    subsampled: bool,
    contrast: f32,
) -> PyResult<Matrix<'py, u8>> {
    let (image, factors) = (to_image(&pixels)?, to_grid(&factors));
    let coarse = run(py, 1, |runtime| {
        imcomplexity_core::coarsening::coarsen(runtime, image, &factors, &tables, subsampled, contrast)
    })?;
    Ok(to_array(py, coarse))
}

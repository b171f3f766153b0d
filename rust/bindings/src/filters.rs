//! The hot loops of the measures that are written in Python.

use imcomplexity_core::resizing::{self, Side};
use numpy::{PyReadonlyArray2, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::arrays::{Matrix, to_array, to_grid, to_image};
use crate::calls::{run, run_until};

/// `pixels` must be in C order. `extent` and `size` are a width and a height.
#[pyfunction]
pub fn resize<'py>(
    py: Python<'py>,
    pixels: PyReadonlyArray3<u8>,
    extent: (f32, f32),
    size: (usize, usize),
    check: Option<Py<PyAny>>,
) -> PyResult<Matrix<'py, u8>> {
    let height = Side { from: pixels.shape()[0], extent: extent.1, to: size.1 };
    let width = Side { from: pixels.shape()[1], extent: extent.0, to: size.0 };
    let bytes = pixels.as_slice()?;
    Ok(to_array(py, run_until(py, 1, check, |runtime| resizing::resize(runtime, bytes, height, width))?))
}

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

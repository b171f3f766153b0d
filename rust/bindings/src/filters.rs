//! The hot loops of the measures that are written in Python.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::arrays::{Matrix, to_array, to_grid};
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

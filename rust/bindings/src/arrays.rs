//! NumPy arrays to and from the core's types.

use imcomplexity_core::{Grid, Image};
use numpy::ndarray::Array2;
use numpy::{Element, IntoPyArray, PyArray2, PyReadonlyArray2, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::calls::to_exception;

pub type Matrix<'py, T> = Bound<'py, PyArray2<T>>;

pub fn to_array<T: Element>(py: Python<'_>, grid: Grid<T>) -> Matrix<'_, T> {
    Array2::from_shape_vec((grid.height, grid.width), grid.values).expect("a grid is full").into_pyarray(py)
}

pub fn to_grid<T: Element + Copy>(array: &PyReadonlyArray2<T>) -> Grid<T> {
    let array = array.as_array();
    Grid { values: array.iter().copied().collect(), height: array.nrows(), width: array.ncols() }
}

/// `pixels` must be in C order.
pub fn to_image<'a>(pixels: &'a PyReadonlyArray3<u8>) -> PyResult<Image<'a>> {
    Image::new(pixels.as_slice()?, pixels.shape()[0], pixels.shape()[1]).map_err(to_exception)
}

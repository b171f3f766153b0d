//! The loss of votes.

use imcomplexity_core::Grid;
use imcomplexity_core::votes::{self, Cost, Pairs};
use numpy::{AllowTypeChange, PyArrayLike1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::{Matrix, to_array};
use crate::calls::run;

type Both<'py, T> = (PyArrayLike1<'py, T, AllowTypeChange>, PyArrayLike1<'py, T, AllowTypeChange>);

/// `items` has rows of mean and variance, as has the gradient. All arrays must be in C order.
#[pyfunction]
pub fn loss_of_votes<'py>(
    py: Python<'py>,
    items: PyReadonlyArray2<f64>,
    pairs: Both<isize>,
    votes: Both<f64>,
    knots: PyReadonlyArray2<f64>,
    reach: f64,
) -> PyResult<(f64, Matrix<'py, f64>)> {
    let (items, cost) =
        (items.as_slice()?.as_chunks().0, Cost { knots: knots.as_slice()?.as_chunks().0, reach });
    let pairs = Pairs {
        items: [pairs.0.as_slice()?, pairs.1.as_slice()?],
        wins: [votes.0.as_slice()?, votes.1.as_slice()?],
    };
    let (loss, gradient) = run(py, 1, |runtime| Ok(votes::loss(runtime, &cost, items, &pairs)))?;
    Ok((loss, to_array(py, Grid { values: gradient.into_flattened(), height: items.len(), width: 2 })))
}

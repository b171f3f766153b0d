//! Clustering by composition.

use imcomplexity_core::Grid;
use imcomplexity_core::composition::{self, Budget, Collection, DIMENSIONS, Descriptor, Search};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;

use crate::arrays::{Matrix, to_array, to_image};
use crate::calls::run;

#[pyfunction]
pub fn orientations<'py>(py: Python<'py>, pixels: PyReadonlyArray3<u8>) -> PyResult<Matrix<'py, f32>> {
    let image = to_image(&pixels)?;
    Ok(to_array(py, run(py, 1, |runtime| Ok(composition::orientations(runtime, image)))?))
}

type List<'py, T> = Bound<'py, PyArray1<T>>;
/// A saving, and the pairs of descriptors that make it.
type Region = (f64, Vec<(u32, u32)>);

/// A collection with a search through it.
#[pyclass(module = "imcomplexity._native")]
pub struct Composer {
    collection: Collection,
    search: Search,
    count: usize,
}

#[pymethods]
impl Composer {
    #[new]
    fn new(
        py: Python<'_>,
        images: Vec<Vec<PyReadonlyArray3<i8>>>,
        seed: u64,
        threads: usize,
    ) -> PyResult<Self> {
        let images: Vec<Vec<_>> =
            images.iter().map(|layers| layers.iter().map(to_layer).collect()).collect::<PyResult<_>>()?;
        let count = images.len();
        let collection = run(py, threads, |runtime| Collection::new(runtime, images, seed))?;
        Ok(Self { search: Search::new(&collection), collection, count })
    }

    fn words(&self) -> Vec<Descriptor> {
        self.collection.words.clone()
    }

    fn regions(
        &self,
        py: Python<'_>,
        source: usize,
        target: usize,
        samples: usize,
        attempt: u64,
    ) -> PyResult<Vec<Region>> {
        if source.max(target) >= self.count {
            return Err(PyIndexError::new_err("no such image"));
        }
        let found =
            run(py, 1, |runtime| Ok(self.collection.regions(runtime, source, target, samples, attempt)))?;
        Ok(found.into_iter().map(|region| (region.saving, region.matches)).collect())
    }

    fn round(
        &mut self,
        py: Python<'_>,
        partners: usize,
        steered: usize,
        samples: usize,
        threads: usize,
    ) -> PyResult<usize> {
        run(py, threads, |runtime| {
            self.search.round(runtime, &self.collection, Budget { partners, steered, samples })
        })
    }

    /// All images' affinities, whom each is to, and how many each image has.
    fn neighbours<'py>(&self, py: Python<'py>, count: usize) -> (List<'py, f32>, List<'py, u32>, Vec<usize>) {
        let found = py.detach(|| self.search.neighbours(count));
        let (others, affinities): (Vec<_>, Vec<_>) = found.iter().flatten().copied().unzip();
        (affinities.into_pyarray(py), others.into_pyarray(py), found.iter().map(Vec::len).collect())
    }
}

fn to_layer(array: &PyReadonlyArray3<i8>) -> PyResult<Grid<Descriptor>> {
    if array.shape()[2] != DIMENSIONS || !array.is_c_contiguous() {
        return Err(PyValueError::new_err(format!("descriptors need {DIMENSIONS} values each, in C order")));
    }
    let values = array.as_slice()?.as_chunks().0.to_vec();
    Ok(Grid { values, height: array.shape()[0], width: array.shape()[1] })
}

//! The native module: it converts arguments, releases the GIL and calls the core.

mod arrays;
mod calls;
mod filters;
mod scoring;
mod steps;

#[pyo3::pymodule(gil_used = false)]
mod _native {
    #[pymodule_export]
    use crate::calls::{ImageError, instruction_sets, usable_cores};
    #[pymodule_export]
    use crate::filters::local_entropy;
    #[pymodule_export]
    use crate::scoring::{analyze, is_noise, min_side};
    #[pymodule_export]
    use crate::steps::{cells, description_length, em, kmeans, project, signatures, structure};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

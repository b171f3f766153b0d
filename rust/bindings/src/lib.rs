//! The native module: it converts arguments, releases the GIL and calls the core.

mod arrays;
mod calls;
mod composition;
mod filters;
mod scoring;
mod steps;
mod votes;

#[pyo3::pymodule(gil_used = false)]
mod _native {
    #[pymodule_export]
    use crate::calls::{ImageError, instruction_sets, usable_cores};
    #[pymodule_export]
    use crate::composition::{Composer, orientations};
    #[pymodule_export]
    use crate::filters::{coarsen, local_entropy, resize, sobel, statistics};
    #[pymodule_export]
    use crate::scoring::{analyze, is_noise, min_side};
    #[pymodule_export]
    use crate::steps::{cells, description_length, em, kmeans, project, signatures, structure};
    #[pymodule_export]
    use crate::votes::loss_of_votes;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const STATISTICS_CELL: usize = imcomplexity_core::statistics::CELL;
    #[pymodule_export]
    const ORIENTATIONS_CELL: usize = imcomplexity_core::composition::CELL;
    #[pymodule_export]
    const COARSENING_BLOCK: usize = imcomplexity_core::coarsening::BLOCK;
    #[pymodule_export]
    const DIMENSIONS: usize = imcomplexity_core::composition::DIMENSIONS;
    #[pymodule_export]
    const LENGTH: f32 = imcomplexity_core::composition::LENGTH;
}

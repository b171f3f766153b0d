//! Running the core from Python: without the GIL, open to Ctrl-C, with Python's exceptions.

use std::sync::OnceLock;

use imcomplexity_core::{Error, Runtime};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    imcomplexity,
    ImageError,
    PyValueError,
    "An image cannot be read or scored. The message names the file and the cause."
);

/// The values that `IMCOMPLEXITY_SIMD` can take on this processor, best first.
#[pyfunction]
pub fn instruction_sets() -> Vec<&'static str> {
    imcomplexity_core::instruction_sets()
}

pub fn to_exception(error: Error) -> PyErr {
    match error {
        Error::Option(message) => PyValueError::new_err(message),
        Error::Image(message) => ImageError::new_err(message),
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
    }
}

pub fn run<T: Send>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce(&Runtime) -> imcomplexity_core::Result<T> + Send,
) -> PyResult<T> {
    run_until(py, threads, None, work)
}

/// Only the main thread hears signals, so others are stopped by `check`, a function that raises.
pub fn run_until<T: Send>(
    py: Python<'_>,
    threads: usize,
    check: Option<Py<PyAny>>,
    work: impl FnOnce(&Runtime) -> imcomplexity_core::Result<T> + Send,
) -> PyResult<T> {
    let raised = OnceLock::new();
    let interrupt = || {
        let signal = Python::try_attach(|py| {
            py.check_signals().and_then(|()| check.as_ref().map(|check| check.call0(py)).transpose()).err()
        })
        .flatten();
        signal.map(|error| raised.set(error)).is_some()
    };
    let mut runtime = Runtime::new(threads).with_interrupt(&interrupt);
    // Read while we hold the GIL, so that no Python thread is changing the environment.
    if let Some(name) = std::env::var("IMCOMPLEXITY_SIMD").ok().filter(|name| !name.is_empty()) {
        runtime = runtime.with_instruction_set(&name).map_err(to_exception)?;
    }
    let outcome = py.detach(|| work(&runtime));
    match raised.into_inner() {
        Some(error) => Err(error),
        None => outcome.map_err(to_exception),
    }
}

/// The cores that this process may use, given its affinity and any container's quota.
#[pyfunction]
pub fn usable_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

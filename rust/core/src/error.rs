//! Everything that can go wrong.

/// Why a call gave no result.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// An option is outside its bounds.
    #[error("{0}")]
    Option(String),
    /// The pixels cannot be scored with the options given.
    #[error("{0}")]
    Image(String),
    /// The runtime's interrupt asked to stop.
    #[error("interrupted")]
    Interrupted,
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

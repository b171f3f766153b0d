//! Where the work runs: instruction set, threads and interruption. None of them changes a result.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use fearless_simd::{Level, Simd};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The means of one call.
pub struct Runtime<'a> {
    pub(crate) level: Level,
    threads: usize,
    interrupt: Option<&'a (dyn Fn() -> bool + Sync)>,
    last_poll: Mutex<Instant>,
    interrupted: AtomicBool,
}

impl<'a> Runtime<'a> {
    /// The best instruction set and up to `threads` threads. With one, no thread is started.
    pub fn new(threads: usize) -> Self {
        Self {
            level: Level::new(),
            threads,
            interrupt: None,
            last_poll: Mutex::new(Instant::now()),
            interrupted: AtomicBool::new(false),
        }
    }

    /// Forces one of [`instruction_sets`].
    pub fn with_instruction_set(self, name: &str) -> Result<Self> {
        match levels().find(|&(known, _)| known == name) {
            Some((_, level)) => Ok(Self { level, ..self }),
            None => {
                let known = instruction_sets().join(", ");
                Err(Error::Option(format!("the instruction set must be one of {known}, not {name:?}")))
            }
        }
    }

    /// Asks `interrupt`, on the calling thread and about 20 times a second, whether to stop.
    pub fn with_interrupt(self, interrupt: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { interrupt: Some(interrupt), ..self }
    }

    /// Fails once the interrupt has asked to stop. Long loops call this.
    pub(crate) fn check(&self) -> Result<()> {
        if let Some(interrupt) = self.interrupt
            && rayon::current_thread_index().is_none()
            && let Ok(mut last_poll) = self.last_poll.lock()
            && last_poll.elapsed() >= POLL_INTERVAL
        {
            self.interrupted.fetch_or(interrupt(), Relaxed);
            *last_poll = Instant::now();
        }
        if self.interrupted.load(Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// The same for a loop over rows, where reading the clock each time would cost too much.
    #[inline]
    pub(crate) fn check_row(&self, row: usize) -> Result<()> {
        if row.is_multiple_of(64) { self.check() } else { Ok(()) }
    }

    /// Applies `task` to each item, on the pool if the job is `large` enough to repay waking it.
    pub(crate) fn map<T: Sync, U: Send>(
        &self,
        large: bool,
        items: &[T],
        task: impl Fn(&T) -> Result<U> + Sync,
    ) -> Result<Vec<U>> {
        let Some(pool) = (large && self.threads > 1).then(|| pool(self.threads)).flatten() else {
            return items.iter().map(task).collect();
        };
        let (sender, receiver) = mpsc::channel();
        let task = &task;
        let outcome = pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(items.par_iter().with_max_len(1).map(task).collect())));
            // This thread stays free to hear the interrupt, which the tasks then see.
            loop {
                match receiver.recv_timeout(POLL_INTERVAL) {
                    Err(RecvTimeoutError::Timeout) => drop(self.check()),
                    outcome => break outcome,
                }
            }
        });
        outcome.expect("the scope passes on a task's panic")
    }
}

/// The instruction sets that this processor has, best first.
pub fn instruction_sets() -> Vec<&'static str> {
    levels().map(|(name, _)| name).collect()
}

fn levels() -> impl Iterator<Item = (&'static str, Level)> {
    [
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx512", Level::new().as_avx512().map(Simd::level)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx2", Level::new().as_avx2().map(Simd::level)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse4.2", Level::new().as_sse4_2().map(Simd::level)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse2", Level::new().as_sse2().map(Simd::level)),
        #[cfg(target_arch = "aarch64")]
        ("neon", Level::new().as_neon().map(Simd::level)),
        ("portable", Some(fearless_simd::Fallback::new().level())),
    ]
    .into_iter()
    .filter_map(|(name, level)| Some((name, level?)))
}

/// Stops glibc from returning the memory of a score, or of a decoded 12-megapixel photo, to the system
/// after each call, only to fault it in again at a third of the next one's time. Freeing one block,
/// never touched, makes it keep twice as much: see "dynamic mmap threshold" in mallopt(3).
pub(crate) fn keep_heap() {
    static DONE: AtomicBool = AtomicBool::new(false);
    if !DONE.swap(true, Relaxed) {
        let mut block = Vec::<u8>::new();
        // Where there is no room for it, there is none to keep.
        let _ = block.try_reserve(30 << 20);
        drop(std::hint::black_box(block));
    }
}

/// Our own pool, or none where threads cannot be had. Rayon's global pool hangs after a fork.
fn pool(threads: usize) -> Option<Arc<ThreadPool>> {
    static CURRENT: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    // Never wait: in a forked child, the holder of the lock may no longer exist.
    let mut current = CURRENT.try_lock().ok()?;
    let process = std::process::id();
    match current.take() {
        // The parent's threads are gone, so its pool cannot be shut down.
        Some((owner, pool)) if owner != process => std::mem::forget(pool),
        Some((_, pool)) if pool.current_num_threads() == threads => *current = Some((process, pool)),
        _ => {}
    }
    if current.is_none() {
        let builder =
            ThreadPoolBuilder::new().num_threads(threads).thread_name(|i| format!("imcomplexity-{i}"));
        *current = Some((process, Arc::new(builder.build().ok()?)));
    }
    current.as_ref().map(|(_, pool)| Arc::clone(pool))
}

//! Measuring, for the benchmarks.

#![expect(missing_docs, reason = "the names say it all")]

use std::time::{Duration, Instant};

/// At 60 Hz.
pub const FRAME_MS: f64 = 1000.0 / 60.0;

/// Samples, in milliseconds.
#[derive(Clone, Default)]
pub struct Times(Vec<f64>);

impl Times {
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.push(started.elapsed());
        result
    }

    pub fn push(&mut self, time: Duration) {
        self.0.push(time.as_secs_f64() * 1000.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn percent_within(&self, limit: f64) -> f64 {
        self.0.iter().filter(|&&time| time <= limit).count() as f64 * 100.0 / self.len() as f64
    }

    pub fn last(&self) -> f64 {
        self.0.last().copied().unwrap_or(f64::NAN)
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.len() as f64
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }

    /// Suits samples of the same work, which other programs on the machine can only slow down.
    pub fn least(&self) -> f64 {
        self.percentile(0)
    }

    /// By nearest rank.
    pub fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted
            .get((sorted.len() * percent).div_ceil(100).saturating_sub(1))
            .copied()
            .unwrap_or(f64::NAN)
    }
}

/// Lets whatever the last measurement left running come to rest, as it does while a person reads.
pub fn pause() {
    std::thread::sleep(Duration::from_millis(200));
}

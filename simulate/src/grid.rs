//! Evenly spaced times that read as they would be typed: 0.3, never 0.30000000000000004.

/// The times start, start + interval, and so on.
#[derive(Clone, Copy, Debug)]
pub(super) struct TimeGrid {
    /// The start and the interval times `scale`, a power of ten that makes both whole if any does.
    start: f64,
    interval: f64,
    scale: f64,
    ticks: f64,
}

impl TimeGrid {
    pub fn new(start: f64, interval: f64) -> Self {
        let whole = |x: f64, scale: f64| (x * scale).round() / scale == x && (x * scale).abs() < 1e15;
        let mut powers = std::iter::successors(Some(1.0), |power| Some(power * 10.0)).take(22);
        match powers.find(|&scale| whole(start, scale) && whole(interval, scale)) {
            Some(scale) => {
                Self { start: (start * scale).round(), interval: (interval * scale).round(), scale, ticks: 0.0 }
            }
            None => Self { start, interval, scale: 1.0, ticks: 0.0 },
        }
    }

    #[inline]
    pub fn now(&self) -> f64 {
        (self.start + self.ticks * self.interval) / self.scale
    }

    #[inline]
    pub fn tick(&mut self) {
        self.ticks += 1.0;
    }

    /// Two times that are closer than this differ by rounding alone.
    #[inline]
    pub fn slack(&self) -> f64 {
        1e-9 * self.interval / self.scale
    }
}

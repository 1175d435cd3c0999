//! Shows on a terminal how far a long run has come.

use std::sync::Mutex;

use wasm_simd_opt::Progress;

use super::{note, system};

/// A shorter run shows nothing.
const PATIENCE_SECONDS: f64 = 1.0;
const ERASE_LINE: &str = "\r\x1b[K";

#[derive(Debug)]
pub struct Meter {
    started: f64,
    percent_shown: Mutex<Option<usize>>,
}

impl Meter {
    pub fn start() -> Meter {
        Meter { started: system::seconds(), percent_shown: Mutex::default() }
    }
}

impl Progress for Meter {
    fn advance(&self, done: usize, total: usize) {
        let percent = (100 * done as u64 / total as u64) as usize;
        let is_due = system::seconds() - self.started > PATIENCE_SECONDS;
        if let Ok(mut shown) = self.percent_shown.lock()
            && is_due
            && shown.replace(percent) != Some(percent)
        {
            note(&format!("{ERASE_LINE}optimizing: {percent}%"));
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if self.percent_shown.get_mut().is_ok_and(|shown| shown.is_some()) {
            note(ERASE_LINE);
        }
    }
}

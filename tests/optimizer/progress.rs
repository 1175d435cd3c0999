//! What a caller learns while a run goes on.

use std::sync::{Arc, Mutex};

use anyhow::Result;
use wasm_simd_opt::{Options, Progress, optimize};

#[derive(Debug, Default)]
struct Log(Mutex<Vec<(usize, usize)>>);

impl Progress for Log {
    fn advance(&self, done: usize, total: usize) {
        self.0.lock().unwrap().push((done, total));
    }
}

#[test]
fn progress_goes_in_steps_to_the_total() -> Result<()> {
    let log = Arc::new(Log::default());
    optimize(&wat::parse_file("corpus/lanes.wat")?, &Options { progress: Some(log.clone()), ..Options::default() })?;
    let mut steps = log.0.lock().unwrap().clone();
    steps.sort_unstable();
    let (done, total) = steps[steps.len() - 1];
    assert!(steps.len() > 1 && steps.windows(2).all(|pair| pair[0].0 < pair[1].0 && pair[0].1 == total), "{steps:?}");
    assert_eq!(done, total);
    Ok(())
}

//! The minimized modules in `snapshots/regressions`, each of which once broke a promise.

use anyhow::Result;

use crate::contract::{check_on_every_target, unlimited_growth};
use crate::files::check_each;

#[test]
fn past_faults_stay_fixed() -> Result<()> {
    check_each("snapshots/regressions", |path| {
        check_on_every_target(&wat::parse_file(path)?, &unlimited_growth(), 1000)
    })
}

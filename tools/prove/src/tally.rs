//! Counts verdicts by rule, and lists the failures.

use std::collections::BTreeMap;
use std::sync::Mutex;

use anyhow::{Result, ensure};

use crate::goals::prover::Verdict;

/// How many failures of one rule are shown with their terms.
const MOST_SHOWN: usize = 2;

#[derive(Default)]
struct Row {
    proved: usize,
    exhausted: usize,
    /// Where each one is, and its terms.
    unproved: Vec<(String, String)>,
    refuted: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Tally {
    rows: Mutex<BTreeMap<&'static str, Row>>,
    error: Mutex<Option<anyhow::Error>>,
}

impl Tally {
    /// `place` is asked only of a failure.
    pub fn record(&self, rule: &'static str, verdict: Result<Verdict>, place: impl Fn() -> String) {
        let mut rows = self.rows.lock().expect("no thread panics with the lock");
        let row = rows.entry(rule).or_default();
        match verdict {
            Ok(Verdict::Proved) => row.proved += 1,
            Ok(Verdict::Exhausted) => row.exhausted += 1,
            Ok(Verdict::Unproved(terms)) => row.unproved.push((place(), terms)),
            Ok(Verdict::Refuted(terms)) => row.refuted.push((place(), terms)),
            Err(error) => {
                let mut first = self.error.lock().expect("no thread panics with the lock");
                first.get_or_insert_with(|| error.context(format!("{rule} in {}", place())));
            }
        }
    }

    /// Prints the failures and then the counts. A refutation is an error, and so are more than `most_unproved`.
    pub fn finish(self, heading: &str, most_unproved: usize) -> Result<()> {
        if let Some(error) = self.error.into_inner()? {
            return Err(error);
        }
        let mut rows = self.rows.into_inner()?;
        for (rule, row) in &mut rows {
            list("UNPROVED", rule, &mut row.unproved);
            list("REFUTED", rule, &mut row.refuted);
        }
        let counts = |row: &Row| [row.proved, row.exhausted, row.unproved.len(), row.refuted.len()];
        let totals = std::array::from_fn(|column| rows.values().map(|row| counts(row)[column]).sum());
        println!("\n{heading:<32}    proved exhausted  unproved   refuted");
        for (rule, counts) in rows.iter().map(|(&rule, row)| (rule, counts(row))).chain([("total", totals)]) {
            println!("  {rule:<30}{}", counts.map(|count| format!("{count:>10}")).concat());
        }
        let [.., unproved, refuted] = totals;
        ensure!(refuted == 0, "{heading}: {refuted} refuted");
        ensure!(unproved <= most_unproved, "{heading}: {unproved} unproved, where {most_unproved} are allowed");
        Ok(())
    }
}

fn list(label: &str, rule: &str, failures: &mut [(String, String)]) {
    failures.sort();
    for (index, (place, terms)) in failures.iter().enumerate() {
        print!("{label}: {rule} in {place}\n{}", if index < MOST_SHOWN { terms } else { "" });
    }
}

#[test]
fn more_unproved_than_allowed_is_an_error() {
    let finish = |most_unproved| {
        let tally = Tally::default();
        (0..2).for_each(|_| tally.record("rule", Ok(Verdict::Unproved(String::new())), String::new));
        tally.finish("Rewrites", most_unproved).map_err(|error| error.to_string())
    };
    assert_eq!([finish(2), finish(1)], [Ok(()), Err("Rewrites: 2 unproved, where 1 are allowed".to_owned())]);
}

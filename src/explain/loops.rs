//! What became of a function's loops, and of its straight-line code that got a copy.

use crate::cost::WHOLE_SHARE;
use crate::loops::{REORDER, Refusal, Remark, Verdict};
use crate::report::{FunctionIndex, Report};

/// In the order of the code.
pub fn remarks(report: &Report, function: FunctionIndex) -> Vec<&Remark> {
    let own = report.remarks.iter().filter(|remark| remark.0 == function);
    let mut remarks: Vec<_> = own.map(|remark| &remark.1).collect();
    remarks.sort_by_key(|remark| remark.offset);
    remarks
}

/// Why none of its loops was examined.
pub fn passed_over(report: &Report, function: FunctionIndex) -> Option<&'static str> {
    let &(_, refusal) = report.passed_over.iter().find(|passed| passed.0 == function)?;
    Some(match refusal {
        Refusal::Skipped if report.lacks_simd => "The module has no SIMD. Pass --enable-simd to let it have some.",
        Refusal::Skipped if !report.restrictions.is_empty() => "No code may move.",
        _ => refusal.sentence(),
    })
}

pub fn describe(verdict: &Verdict) -> String {
    let (kind, iterations, share, is_guess) = match verdict {
        Verdict::Copied { kind, iterations, share, is_guess } => (kind, iterations, share, *is_guess),
        Verdict::Refused(refusal) => return format!("no copy. {}", refusal.sentence()),
    };
    let mut widths: Vec<_> = iterations.iter().flatten().map(usize::to_string).collect();
    widths.dedup();
    let how = match &widths[..] {
        [] if *kind == REORDER => "The same operations run in another order".to_owned(),
        [] => "A checked copy does all of it at once".to_owned(),
        [only] if only == "1" => "A checked copy does one iteration a pass".to_owned(),
        [only] => format!("A checked copy does {only} iterations a pass"),
        _ => format!("Checked copies do {} iterations a pass", widths.join(", then ")),
    };
    let when = if is_guess { ", if the stride at run time leaves no gaps" } else { "" };
    format!("{kind}. {how}, in an estimated {}% of the time{when}.", (100 * share + WHOLE_SHARE / 2) / WHOLE_SHARE)
}

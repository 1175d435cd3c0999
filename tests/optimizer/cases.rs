//! The modules in `snapshots/rules`.
//!
//! A line `;; fires: a, b` names rules that must fire in the file, and not only in its near misses:
//! the functions whose names start with `near_`. Integer parameters named `$p`, `$q`, `$out` and
//! the like get addresses, and `$n` gets a count.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use test_support::differential::Names;
use test_support::repository::modules_in;
use test_support::rules::rule_names;
use test_support::targets::target_sets;
use wasm_simd_opt::{Optimized, Options, optimize};
use wasmprinter::{Config, PrintFmtWrite, print_bytes};

use crate::contract::{check_on_every_target, unlimited_growth};
use crate::files::{assert_snapshot, check_each};

const RULE_CASES: &str = "snapshots/rules";
const CALLS_PER_FUNCTION: usize = 400;

fn promised_rules(path: &Path) -> Result<Vec<String>> {
    let text = fs::read_to_string(path)?;
    let lists = text.lines().filter_map(|line| line.strip_prefix(";; fires:"));
    Ok(lists.flat_map(|list| list.split(',')).map(|rule| rule.trim().to_owned()).collect())
}

#[test]
fn rule_cases_keep_the_contract() -> Result<()> {
    check_each(RULE_CASES, |path| {
        check_on_every_target(&wat::parse_file(path)?, &unlimited_growth(), CALLS_PER_FUNCTION)
    })
}

#[test]
fn promised_rules_fire() -> Result<()> {
    check_each(RULE_CASES, |path| {
        let module = wat::parse_file(path)?;
        let names = Names::of(&module)?.functions;
        let mut missing = BTreeSet::from_iter(promised_rules(path)?);
        for (_, targets) in target_sets() {
            let options = Options { targets, ..unlimited_growth() };
            for function in optimize(&module, &options)?.report.changed {
                if !names.get(&function.index.0).is_some_and(|name| name.starts_with("near_")) {
                    missing.retain(|rule| !function.rewrites.contains_key(rule.as_str()));
                }
            }
        }
        ensure!(missing.is_empty(), "these rules fired for no target: {missing:?}");
        Ok(())
    })
}

#[test]
fn every_rule_has_a_case() -> Result<()> {
    let promised =
        modules_in(RULE_CASES)?.iter().map(|path| promised_rules(path)).collect::<Result<Vec<_>>>()?.concat();
    let missing: Vec<_> = rule_names().filter(|&name| !promised.iter().any(|rule| rule == name)).collect();
    ensure!(missing.is_empty(), "no file in {RULE_CASES} promises to fire {missing:?}");
    Ok(())
}

#[test]
fn the_manual_lists_every_kind_and_each_fires_by_default() -> Result<()> {
    let mut fired = BTreeSet::new();
    for path in modules_in(RULE_CASES)? {
        fired.extend(optimize(&wat::parse_file(path)?, &Options::default())?.report.rewrites().into_keys());
    }
    for kind in rule_names() {
        let row = include_str!("../../docs/rewrites.md").lines().find(|row| row.starts_with(&format!("| `{kind}` |")));
        let needs_target = row.with_context(|| format!("the manual lacks {kind}"))?.contains("Only with `--target");
        ensure!(fired.contains(kind) != needs_target, "the manual is wrong on whether {kind} fires by default");
    }
    Ok(())
}

#[test]
fn rule_cases_match_their_snapshots() -> Result<()> {
    for path in modules_in(RULE_CASES)? {
        let module = wat::parse_file(&path)?;
        let optimized = optimize(&module, &unlimited_growth()).with_context(|| path.display().to_string())?;
        let name = path.file_stem().context("a module has a name")?.to_string_lossy();
        assert_snapshot(RULE_CASES, &name, &describe(&optimized)?);
    }
    Ok(())
}

/// What fired in each function, then the module as text.
fn describe(optimized: &Optimized) -> Result<String> {
    let names = Names::of(&optimized.module)?.functions;
    let mut text = String::new();
    for function in &optimized.report.changed {
        let name = names.get(&function.index.0).context("every function of a case needs a name")?;
        writeln!(text, ";; {name}: {:?}", function.rewrites)?;
    }
    // Legacy exceptions cannot be printed folded.
    let mut folded = String::new();
    let folding = Config::new().fold_instructions(true).print(&optimized.module, &mut PrintFmtWrite(&mut folded));
    Ok(text + &if folding.is_ok() { folded } else { print_bytes(&optimized.module)? })
}

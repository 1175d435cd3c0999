//! Runs trials over a range of seeds, counts what happened, and shrinks what went wrong.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result};
use test_support::differential::Seed;
use test_support::rules::rule_names;
use wasm_simd_opt::load::Module;

use crate::minimize::minimize;
use crate::tree::Tree;
use crate::trial::{Fault, FaultKind, Trial};
use crate::{clang, generator, smith};

const FUNCTIONS_PER_MODULE: usize = 200;
/// Programs are larger than shapes.
const PROGRAMS_PER_MODULE: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Source {
    /// Functions dense in the shapes that are rewritten
    Shapes,
    /// Scalar loops and straight-line code, spelled as compilers do
    Scalar,
    /// The same programs as C, through clang and at times wasm-opt
    Clang,
    /// Modules from wasm-smith
    Smith,
}

/// One module, and how it is tried.
#[derive(Clone, Copy)]
pub struct Sample {
    pub source: Source,
    pub seed: Seed,
}

impl Sample {
    pub fn module(self) -> Result<Vec<u8>> {
        match self.source {
            Source::Shapes | Source::Scalar => Ok(wat::parse_str(self.text()?)?),
            Source::Clang => clang::module(self.seed, PROGRAMS_PER_MODULE),
            Source::Smith => smith::module(self.seed),
        }
    }

    pub fn text(self) -> Result<String> {
        match self.source {
            Source::Shapes => Ok(generator::module(self.seed, FUNCTIONS_PER_MODULE)),
            Source::Scalar => Ok(generator::scalar::module(self.seed, PROGRAMS_PER_MODULE)),
            Source::Clang | Source::Smith => self.printed(),
        }
    }

    fn printed(self) -> Result<String> {
        let mut text = String::new();
        let mut printer = wasmprinter::Config::new();
        printer.fold_instructions(true).name_unnamed(true);
        printer.print(&self.module()?, &mut wasmprinter::PrintFmtWrite(&mut text))?;
        Ok(regex_lite::Regex::new(r#"\(;.*?;\)|;;.*|\(export ".*"#)?.replace_all(&text, "").into())
    }

    pub fn run(self, sought: &[FaultKind]) -> Result<(Tally, Vec<Fault>)> {
        let run = || {
            let module = self.module()?;
            let functions = Module::parse(&module)?.bodies.len();
            let verdict = Trial::new(self.seed).run(&module, sought)?;
            let mut faults = BTreeMap::new();
            verdict.faults.iter().for_each(|fault| *faults.entry(fault.kind).or_default() += 1);
            let rewrites = verdict.report.rewrites().into_iter().map(|(rule, count)| (rule, count as usize)).collect();
            let (changed, returns, traps) =
                (verdict.agreement.functions, verdict.agreement.returns, verdict.agreement.traps);
            anyhow::Ok((Tally { functions, changed, returns, traps, rewrites, faults }, verdict.faults))
        };
        run().with_context(|| self.to_string())
    }

    /// A small module with a fault of the same kind, under a comment that describes it.
    pub fn minimized(self, fault: &Fault) -> Result<String> {
        let trial = Trial::new(self.seed);
        // A failure may show only in the second run.
        let sought =
            if fault.kind == FaultKind::Failure { vec![fault.kind, FaultKind::Unsettled] } else { vec![fault.kind] };
        let fault_in =
            |module: &[u8]| trial.run(module, &sought).ok()?.faults.into_iter().find(|found| found.kind == fault.kind);
        let whole = Tree::parse(&self.text()?);
        let is_other = |field: &Tree| {
            let name = field.children().get(1).map(Tree::to_string).filter(|name| name.starts_with("(export"));
            name.zip(fault.function.as_ref()).is_some_and(|(name, culprit)| name != format!("(export \"{culprit}\")"))
        };
        let alone = Tree::List(whole.children().iter().filter(|field| !is_other(field)).cloned().collect());
        let start = if fault_in(&wat::parse_str(alone.to_string())?).is_some() { alone } else { whole };
        let text = minimize(start, &|module| fault_in(module).is_some()).indented(0);
        let last = fault_in(&wat::parse_str(&text)?);
        Ok(format!(";; {self}, {}\n;; {}\n{text}\n", trial.flags(), last.as_ref().unwrap_or(fault)))
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", format!("{:?}", self.source).to_lowercase(), self.seed.0)
    }
}

#[derive(Default)]
pub struct Tally {
    pub functions: usize,
    pub changed: usize,
    pub returns: usize,
    pub traps: usize,
    pub rewrites: BTreeMap<&'static str, usize>,
    pub faults: BTreeMap<FaultKind, usize>,
}

impl Tally {
    pub fn add(&mut self, other: Tally) {
        self.functions += other.functions;
        self.changed += other.changed;
        self.returns += other.returns;
        self.traps += other.traps;
        other.rewrites.into_iter().for_each(|(rule, count)| *self.rewrites.entry(rule).or_default() += count);
        other.faults.into_iter().for_each(|(kind, count)| *self.faults.entry(kind).or_default() += count);
    }

    pub fn silent_rules(&self) -> Vec<&'static str> {
        rule_names().filter(|name| !self.rewrites.contains_key(name)).collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (rule, count) in &self.rewrites {
            writeln!(f, "{count:>10}  {rule}")?;
        }
        writeln!(f, "rules that never fired: {:?}", self.silent_rules())?;
        writeln!(f, "{} functions, of which {} changed and were compared", self.functions, self.changed)?;
        writeln!(f, "{} calls returned and {} trapped alike", self.returns, self.traps)?;
        write!(f, "faults: {:?}", self.faults)
    }
}

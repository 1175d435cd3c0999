//! A Z3 process for each thread.

use std::cell::RefCell;

use anyhow::{Context as _, Result, bail, ensure};
use easy_smt::{Context, ContextBuilder};

use super::node::{Input, Kind};
use super::query::{Assignment, Query};
use super::{integers, smtlib};

/// In Z3's own steps, so that a query times out on every machine or on none.
#[derive(Clone, Copy)]
pub struct Budget(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Bit vectors, with floats, products and quotients as unknown functions.
    Uninterpreted,
    Integers,
    /// Bit vectors and floats, handed to the SAT solver as they are.
    Bits,
}

pub enum Answer {
    Holds,
    /// The solver's counterexample, which is one only if nothing was uninterpreted.
    Fails(Assignment),
    /// It ran out of steps, or the method cannot state the query.
    Unknown,
}

thread_local! {
    static PROCESS: RefCell<Option<Context>> = const { RefCell::new(None) };
}

pub fn solve(query: &Query, method: Method, budget: Budget) -> Result<Answer> {
    PROCESS.with_borrow_mut(|process| {
        let z3 = match process {
            Some(z3) => z3,
            None => process.insert(start()?),
        };
        ask(z3, query, method, budget).inspect_err(|_| *process = None)
    })
}

fn start() -> Result<Context> {
    ContextBuilder::new().with_z3_defaults().build().context("cannot start z3: is it on PATH? (pip install z3-solver)")
}

fn ask(z3: &mut Context, query: &Query, method: Method, Budget(steps): Budget) -> Result<Answer> {
    let exact = || Some(smtlib::commands(query, |_| false));
    // Z3's own choice of tactics can take a second over one 64-bit negation.
    let (logic, tactic, problem) = match method {
        Method::Uninterpreted => ("QF_UFBV", "smt", Some(smtlib::commands(query, Kind::is_costly))),
        Method::Integers => ("QF_NIA", "smt", integers::commands(query)),
        Method::Bits if query.has(Kind::is_float) => ("ALL", "qffp", exact()),
        Method::Bits => ("QF_BV", "(then simplify bit-blast aig sat)", exact()),
    };
    let Some(problem) = problem else { return Ok(Answer::Unknown) };
    // Starting afresh keeps the answer from depending on what this thread asked before.
    let setup = ["(reset)".to_owned(), format!("(set-option :rlimit {steps})"), format!("(set-logic {logic})")];
    let commands: Vec<_> = setup.into_iter().chain(problem).collect();
    // One write for all, as a round trip takes longer than most commands.
    z3.raw_send(z3.atom(commands.join("\n")))?;
    for command in &commands {
        let reply = z3.raw_recv()?;
        ensure!(reply == z3.atoms().success, "z3 answered {} to {command}", z3.display(reply));
    }
    z3.raw_send(z3.atom(format!("(check-sat-using {tactic})")))?;
    let reply = z3.raw_recv()?;
    match z3.get_atom(reply) {
        Some("unsat") => Ok(Answer::Holds),
        Some("unknown") => Ok(Answer::Unknown),
        Some("sat") => model(z3, query).map(Answer::Fails),
        _ => bail!("z3 answered {}", z3.display(reply)),
    }
}

fn model(z3: &mut Context, query: &Query) -> Result<Assignment> {
    let names = (0..query.inputs as u32).map(|index| z3.atom(smtlib::input_name(Input(index)))).collect();
    let values = z3.get_value(names)?;
    values.into_iter().map(|(_, value)| z3.get_u8(value).context("z3's model has a value that is no byte")).collect()
}

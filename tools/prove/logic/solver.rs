//! A Z3 process for each thread.

use std::cell::RefCell;

use anyhow::{Context as _, Result, ensure};
use easy_smt::{Context, ContextBuilder, Response};

use super::node::Input;
use super::query::{Assignment, Query};
use super::smtlib::{self, Encoding};

/// In Z3's own steps, so that a query times out on every machine or on none.
#[derive(Clone, Copy)]
pub struct Budget(pub u32);

pub enum Answer {
    Holds,
    /// The solver's counterexample, which is one only if the encoding is exact.
    Fails(Assignment),
    TimedOut,
}

thread_local! {
    static PROCESS: RefCell<Option<Context>> = const { RefCell::new(None) };
}

pub fn solve(query: &Query, encoding: Encoding, budget: Budget) -> Result<Answer> {
    PROCESS.with_borrow_mut(|process| {
        let z3 = match process {
            Some(z3) => z3,
            None => process.insert(start()?),
        };
        ask(z3, query, encoding, budget).inspect_err(|_| *process = None)
    })
}

fn start() -> Result<Context> {
    ContextBuilder::new().with_z3_defaults().build().context("cannot start z3: is it on PATH? (pip install z3-solver)")
}

fn ask(z3: &mut Context, query: &Query, encoding: Encoding, Budget(steps): Budget) -> Result<Answer> {
    let (logic, bit_vector_solver, check) = match encoding {
        Encoding::Uninterpreted => ("QF_UFBV", 0, "(check-sat)"),
        Encoding::Integers => ("ALL", 2, "(check-sat-using smt)"),
        Encoding::Bits if query.has(smtlib::is_float) => ("ALL", 0, "(check-sat-using qffp)"),
        Encoding::Bits => ("QF_BV", 0, "(check-sat)"),
    };
    // Starting afresh keeps the answer from depending on what this thread asked before.
    let setup = [
        "(reset)".to_owned(),
        format!("(set-option :rlimit {steps})"),
        format!("(set-option :smt.bv.solver {bit_vector_solver})"),
        format!("(set-logic {logic})"),
    ];
    let commands: Vec<_> = setup.into_iter().chain(smtlib::commands(query, encoding)).collect();
    // One write for all, as a round trip takes longer than most commands.
    z3.raw_send(z3.atom(commands.join("\n")))?;
    for command in &commands {
        let reply = z3.raw_recv()?;
        ensure!(reply == z3.atoms().success, "z3 answered {} to {command}", z3.display(reply));
    }
    z3.raw_send(z3.atom(check))?;
    let reply = z3.raw_recv()?;
    let known =
        [(z3.atoms().sat, Response::Sat), (z3.atoms().unsat, Response::Unsat), (z3.atoms().unknown, Response::Unknown)];
    let (_, response) = known
        .into_iter()
        .find(|known| known.0 == reply)
        .with_context(|| format!("z3 answered {}", z3.display(reply)))?;
    Ok(match response {
        Response::Unsat => Answer::Holds,
        Response::Unknown => Answer::TimedOut,
        Response::Sat => Answer::Fails(model(z3, query)?),
    })
}

fn model(z3: &mut Context, query: &Query) -> Result<Assignment> {
    let names = (0..query.inputs as u32).map(|index| z3.atom(smtlib::input_name(Input(index)))).collect();
    let values = z3.get_value(names)?;
    values.into_iter().map(|(_, value)| z3.get_u8(value).context("z3's model has a value that is no byte")).collect()
}

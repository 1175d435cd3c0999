//! Proves claims about graph values, deepening the cut while they have a counterexample.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;
use rustc_hash::FxHashSet;
use wasm_simd_opt::ir::semantics::{Domain, evaluate};
use wasm_simd_opt::ir::{Int, NodeKind, Op, Value};

use super::cut;
use super::encoder::{Encoder, Induction, Unknown, World};
use crate::logic::decide::{Decider, Decision};
use crate::logic::node::{Input, Term};
use crate::logic::query::{Claim, Query, inputs_of};
use crate::logic::terms::Terms;

/// From best to worst. The last two say what failed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Proved,
    Exhausted,
    Unproved(String),
    Refuted(String),
}

pub type Goal<'a> = &'a dyn Fn(&mut Encoder) -> Vec<Claim>;

#[derive(Clone, Copy)]
pub struct Prover<'a> {
    pub decider: &'a Decider,
    pub world: World<'a>,
}

impl Prover<'_> {
    /// The worst verdict on the claims of `goal`, with at least the values in `open` looked into.
    pub fn prove(self, open: impl IntoIterator<Item = Value>, goal: Goal) -> Result<Verdict> {
        let mut open: FxHashSet<_> = open.into_iter().collect();
        let terms = Terms::default();
        loop {
            let mut encoder = Encoder::new(self.world, &terms, &open);
            let (mut verdict, mut deeper) = (Verdict::Proved, Vec::new());
            for claim in goal(&mut encoder).into_iter().filter(|claim| claim.left != claim.right) {
                let (query, inputs) = Query::new(&terms, claim, &encoder.assumptions);
                match self.decider.decide(&query)? {
                    Decision::SameNormalForm | Decision::Solved => {}
                    Decision::Exhausted => verdict = verdict.max(Verdict::Exhausted),
                    Decision::TimedOut if verdict > Verdict::Exhausted => {}
                    Decision::TimedOut => verdict = Verdict::Unproved(self.listing(&open)),
                    Decision::Refuted(assignment) => {
                        let [left, right] = [claim.left, claim.right].map(|side| leaves(&encoder, side));
                        // Another lane has already asked for a look at one of these.
                        if deeper.iter().any(|leaf| left.contains(leaf) || right.contains(leaf)) {
                            continue;
                        }
                        let next = cut::deeper(self.world, &left, &right);
                        if next.is_empty() || open.len() > cut::MOST_NODES {
                            let example = counterexample(&encoder, &query, &inputs, &assignment);
                            return Ok(Verdict::Refuted(self.listing(&open) + &example));
                        }
                        deeper.extend(next);
                    }
                }
            }
            if deeper.is_empty() {
                return encoder.inductions.iter().try_fold(verdict, |worst, &it| Ok(worst.max(self.prove_step(it)?)));
            }
            open.extend(deeper);
        }
    }

    /// That what comes back round the loop is the phi plus its step.
    fn prove_step(self, Induction { phi, shape, step }: Induction) -> Result<Verdict> {
        let graph = self.world.graph;
        let next = graph.resolve(graph[phi].args[1]);
        let is_step = |value: Value| matches!(graph[value].kind, NodeKind::Op(_));
        let roots = [next];
        let steps = cut::cone(self.world, &roots, is_step).chain(roots).filter(|&value| is_step(value));
        self.prove(steps, &|encoder| {
            let addends = [encoder.value(phi, shape.ty()), encoder.terms.constant(step, shape.ty().bits())];
            let (next, sum) =
                (encoder.value(next, shape.ty()), evaluate(encoder.terms, Op::Int(Int::Add, shape), &addends));
            encoder.agreement(next, sum, !0)
        })
    }

    /// The open nodes, and the facts of the leaves that they read.
    fn listing(self, open: &FxHashSet<Value>) -> String {
        let World { graph, facts, .. } = self.world;
        let operands = |&value: &Value| graph[value].args.iter().map(|&arg| graph.resolve(arg));
        let line = |value: Value| match (graph.constant(value), open.contains(&value)) {
            (Some(bits), _) => format!("{bits:#x}"),
            (None, true) => format!(
                "{:?}{}",
                graph[value].kind,
                operands(&value).map(|arg| format!(" v{}", arg.0)).collect::<String>()
            ),
            (None, false) => format!("any value with {:x?}", facts[value.index()]),
        };
        let lines: BTreeMap<_, _> =
            open.iter().flat_map(operands).chain(open.iter().copied()).map(|value| (value, line(value))).collect();
        lines.into_iter().map(|(value, line)| format!("  v{} = {line}\n", value.0)).collect()
    }
}

fn leaves(encoder: &Encoder, term: Term) -> FxHashSet<Value> {
    let leaf =
        |input: Input| if let Unknown::Leaf(value) = encoder.origins[input.0 as usize].0 { Some(value) } else { None };
    inputs_of(encoder.terms, term).into_iter().filter_map(leaf).collect()
}

fn counterexample(encoder: &Encoder, query: &Query, inputs: &[Input], assignment: &[u8]) -> String {
    let mut unknowns: BTreeMap<String, BTreeMap<i64, u8>> = BTreeMap::new();
    for (input, &bits) in inputs.iter().zip(assignment) {
        let (unknown, byte) = encoder.origins[input.0 as usize];
        let name = match unknown {
            Unknown::Leaf(value) => format!("v{} (before its facts set bits)", value.0),
            Unknown::Memory(load) => format!("memory at v{}", load.0),
            Unknown::Trips(site) => format!("trips of the loop at instruction {}", site.0),
            Unknown::Named(name) => name.to_owned(),
        };
        unknowns.entry(name).or_default().insert(byte, bits);
    }
    let mut values = Vec::new();
    query.evaluate(assignment, &mut values);
    let [left, right] = [query.claim.left, query.claim.right].map(|side| values[side.index()].bits);
    let mut text = format!("  one part is {left:#x} on one side and {right:#x} on the other, given these bytes:\n");
    for (name, bytes) in unknowns {
        let bytes: String = bytes.into_iter().map(|(byte, bits)| format!(" [{byte}]={bits:#04x}")).collect();
        writeln!(text, "    {name}:{bytes}").expect("a string takes any text");
    }
    text
}

//! One rewrite as a diff: the instructions that die, and those that take their place.

use rustc_hash::{FxHashMap, FxHashSet};

use super::instruction;
use crate::analysis::demand::operand_demand;
use crate::engine::observer::Rewrite;
use crate::ir::{Graph, NodeKind, Value};

/// No rewrite replaces more than this, but the code that dies with it may be a whole function.
const MOST_DYING: usize = 96;
/// Where the notes on a line start.
const NOTE_COLUMN: usize = 56;
const HOISTED: &str = "now computed earlier";

pub fn lines(rewrite: &Rewrite) -> Vec<String> {
    let &Rewrite { graph, old, new, demanded, .. } = rewrite;
    let added = operands_first(graph, new, |value| graph[value].uses == 0);
    let dying: FxHashSet<_> = rewrite.removed.iter().copied().take(MOST_DYING).collect();
    let removed = operands_first(graph, old, |value| dying.contains(&value));
    let mut listing = Listing { graph, names: FxHashMap::default(), inputs: 0, temporaries: 0 };
    let is_same = graph[old].kind == graph[new].kind && graph.operands(old).eq(graph.operands(new));
    if is_same && graph[new].site < graph[old].site {
        return vec![noted(format!("  {}", listing.line(old, true, !0)), Some(HOISTED.to_owned()))];
    }
    let mut lines = Vec::new();

    let read = bits_read(graph, &removed, demanded);
    for &value in removed.iter().filter(|&&value| value == old || !graph.is_literal(value)) {
        let line = listing.line(value, value == old, read[&value]);
        let is_partly_read = graph[value].is_vector() && read[&value].to_le_bytes().contains(&0);
        lines.push(noted(format!("- {line}"), is_partly_read.then(|| format!("read: {}", picture(read[&value])))));
    }
    for &value in added.iter().filter(|&&value| value == new || !graph.is_literal(value)) {
        let line = listing.line(value, value == new, !0);
        let is_hoisted = graph[value].site < graph[old].site && graph.constant(value).is_none_or(|_| value == new);
        lines.push(noted(format!("+ {line}"), is_hoisted.then(|| HOISTED.to_owned())));
    }
    if added.is_empty() {
        lines.push(format!("+ result = {}", listing.operand(new)));
    }
    lines.extend(rewrite.total_of.map(|lane| format!("  ;; only the sum of the {}-bit lanes is read", lane.bits())));
    lines
}

fn noted(line: String, note: Option<String>) -> String {
    match note {
        Some(note) => format!("{line:NOTE_COLUMN$} ;; {note}"),
        None => line,
    }
}

fn picture(demanded: u128) -> String {
    let bytes = demanded.to_le_bytes().map(|bits| if bits == 0 { '_' } else { 'x' });
    bytes.chunks(4).map(String::from_iter).collect::<Vec<_>>().join(" ")
}

/// What `root` is computed from, as far as `is_inside` holds, with `root` last.
fn operands_first(graph: &Graph, root: Value, is_inside: impl Fn(Value) -> bool) -> Vec<Value> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = vec![(root, false)];
    while let Some((value, has_operands)) = pending.pop() {
        if has_operands {
            order.push(value);
        } else if is_inside(value) && seen.insert(value) {
            pending.push((value, true));
            pending.extend(graph.operands(value).rev().map(|operand| (operand, false)));
        }
    }
    order
}

/// The demanded bits of each of `order`, given those of its last.
fn bits_read(graph: &Graph, order: &[Value], demanded: u128) -> FxHashMap<Value, u128> {
    let mut read: FxHashMap<_, _> = order.last().map(|&root| (root, demanded)).into_iter().collect();
    for value in order.iter().rev() {
        let args: Vec<_> = graph.operands(*value).collect();
        let bits = operand_demand(&graph[*value].kind, read[value], |index| graph.constant(*args.get(index)?));
        for (index, &arg) in args.iter().enumerate() {
            *read.entry(arg).or_default() |= bits[index.min(bits.len() - 1)];
        }
    }
    read
}

/// Names the values of one diff: `in1` for what it starts from, and `t1` for what it computes.
struct Listing<'a> {
    graph: &'a Graph,
    names: FxHashMap<Value, String>,
    inputs: usize,
    temporaries: usize,
}

impl Listing<'_> {
    fn operand(&mut self, value: Value) -> String {
        if let Some(name) = self.names.get(&value) {
            return name.clone();
        }
        if self.graph.constant(value).is_some() {
            return format!("({})", instruction::text(self.graph[value].kind, !0));
        }
        self.inputs += 1;
        self.names.entry(value).or_insert(format!("in{}", self.inputs)).clone()
    }

    fn line(&mut self, value: Value, is_root: bool, demanded: u128) -> String {
        let operands: String = self.graph.operands(value).map(|arg| format!(" {}", self.operand(arg))).collect();
        let text = instruction::text(self.graph[value].kind, demanded) + &operands;
        if matches!(self.graph[value].kind, NodeKind::Store(_)) {
            return text;
        }
        self.temporaries += usize::from(!is_root);
        let name = if is_root { "result".to_owned() } else { format!("t{}", self.temporaries) };
        self.names.insert(value, name.clone());
        format!("{name} = {text}")
    }
}

//! Finds the loops in machine code.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::Instruction;
use super::moves::is_move_or_padding;

/// Positions in a function's list of instructions.
type Positions = BTreeSet<usize>;

/// The instructions of one iteration, summed over the innermost loops that use arm64's vector registers.
/// Both arms of a branch in a loop count.
pub fn vector_loop_instructions(code: &[Instruction]) -> usize {
    let loops = natural_loops(code);
    let is_innermost = |body: &&Positions| {
        let headers = loops.keys().filter(|header| body.contains(header));
        headers.count() == 1
    };
    let uses_vectors = |body: &&Positions| body.iter().any(|&at| uses_vector(&code[at]));
    let bodies = loops.values().filter(is_innermost).filter(uses_vectors);
    bodies.map(Positions::len).sum()
}

/// The shortest way round the first loop, without moves. Where an operation branches, that is its fast path.
pub fn shortest_iteration(code: &[Instruction]) -> Option<Vec<&Instruction>> {
    let (header, _) = natural_loops(code).pop_first()?;
    let successors = control_flow(code);
    let (mut seen, mut pending) = (Positions::new(), VecDeque::from([(header, Vec::new())]));
    while let Some((at, mut path)) = pending.pop_front() {
        if seen.insert(at) {
            let is_free = is_move_or_padding(&code[at]);
            path.extend((!is_free).then_some(&code[at]));
            for &next in &successors[at] {
                // This keeps the queue in order of length.
                pending.insert(if is_free { 0 } else { pending.len() }, (next, path.clone()));
            }
        } else if at == header {
            return Some(path);
        }
    }
    None
}

/// The body of each loop, by its header. Not every backward jump closes a loop: cold code at the
/// end of a function jumps back too.
fn natural_loops(code: &[Instruction]) -> BTreeMap<usize, Positions> {
    let successors = control_flow(code);
    let live = reachable(0, |at| &successors[at]);
    let mut predecessors = vec![Vec::new(); code.len()];
    for &from in &live {
        for &to in &successors[from] {
            predecessors[to].push(from);
        }
    }
    let mut loops = BTreeMap::<usize, Positions>::new();
    // Only where paths meet can a loop begin.
    for (header, sources) in predecessors.iter().enumerate().filter(|(_, sources)| sources.len() > 1) {
        for &source in sources {
            let body = reachable(source, |at| if at == header { &[] } else { &predecessors[at] });
            // The header dominates the source if the way back cannot go round it to the entry.
            if !body.contains(&0) {
                loops.entry(header).or_default().extend(body);
            }
        }
    }
    loops
}

fn reachable<'a>(start: usize, neighbours: impl Fn(usize) -> &'a [usize]) -> Positions {
    let (mut seen, mut pending) = (Positions::new(), vec![start]);
    while let Some(at) = pending.pop() {
        if seen.insert(at) {
            pending.extend(neighbours(at));
        }
    }
    seen
}

/// The successors of each instruction. Jump tables are not read: an indirect jump is taken to lead
/// to whatever lies behind it and has no other way in.
fn control_flow(code: &[Instruction]) -> Vec<Vec<usize>> {
    let mut successors: Vec<_> = (0..code.len()).map(|at| direct_successors(code, at)).collect();
    let entered: Positions = successors.iter().flatten().copied().collect();
    for at in (0..code.len()).filter(|&at| code[at].text.starts_with("br ")) {
        successors[at].extend((at + 1..code.len()).filter(|later| !entered.contains(later)));
    }
    successors
}

fn direct_successors(code: &[Instruction], at: usize) -> Vec<usize> {
    let text = &code[at].text;
    let next = (at + 1 < code.len()).then_some(at + 1);
    let target = || {
        let (_, digits) = text.split(" <").next()?.rsplit_once("0x")?;
        let address = u64::from_str_radix(digits.trim_end_matches(')'), 16).ok()?;
        code.binary_search_by_key(&address, |other| other.address).ok()
    };
    let successors = match text.split([' ', '.']).next() {
        Some("ret" | "br" | "brk" | "udf" | "retl" | "ud2" | "int3") => [None, None],
        Some("jmp") => [None, target()],
        Some(jump) if jump.starts_with('j') => [next, target()],
        Some("b") if text.starts_with("b ") => [None, target()],
        Some("b" | "cbz" | "cbnz" | "tbz" | "tbnz") => [next, target()],
        _ => [next, None],
    };
    successors.into_iter().flatten().collect()
}

fn uses_vector(instruction: &Instruction) -> bool {
    let mut operands = instruction.text.split([' ', '{']).skip(1);
    operands.any(|operand| matches!(operand.as_bytes(), [b'v' | b'q', b'0'..=b'9', ..]))
}

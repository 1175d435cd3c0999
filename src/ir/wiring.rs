//! How values travel between instructions, which the graph sees through and the emitter must keep.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::code::{Code, Local, Site};
use super::graph::{Graph, Value};
use super::layout::Layout;
use super::locals::{Assignments, Definition};

/// A function in both of its forms. Rewrites change only `graph`.
pub struct Function<'a> {
    pub code: &'a Code,
    pub layout: Layout,
    pub wiring: Wiring,
    pub graph: Graph,
}

/// What one instruction does to the stack.
#[derive(Clone, Copy, Debug)]
pub struct Wire {
    /// Where its inputs end in `Wiring::inputs`.
    pub inputs_end: u32,
    pub outputs: u32,
    /// The value that it computes, gets or sets.
    pub value: Option<Value>,
    /// For a `local.get`, the definition that it reads.
    pub definition: Definition,
}

/// A local's value where paths meet, or at the function's entry.
#[derive(Debug)]
pub struct Merge {
    pub value: Value,
    pub sources: SmallVec<Definition, 2>,
}

#[derive(Debug, Default)]
pub struct Wiring {
    pub wires: Vec<Wire>,
    /// For each instruction in turn, the instructions that pushed its operands.
    pub inputs: Vec<Site>,
    pub assignments: Assignments,
    pub merges: FxHashMap<(Local, Definition), Merge>,
}

impl Wiring {
    pub fn wire(&self, site: Site) -> &Wire {
        &self.wires[site.index()]
    }

    pub fn inputs(&self, site: Site) -> &[Site] {
        let start = site.index().checked_sub(1).map_or(0, |previous| self.wires[previous].inputs_end);
        &self.inputs[start as usize..self.wire(site).inputs_end as usize]
    }

    /// The value that `definition` gives `local`, if some instruction reads it there.
    pub fn defined_value(&self, local: Local, definition: Definition) -> Option<Value> {
        match definition {
            Definition::Set(site) => self.wire(site).value,
            _ => self.merges.get(&(local, definition)).map(|merge| merge.value),
        }
    }
}

//! Small graphs built without a module.

use wasm_simd_opt::analysis::Facts;
use wasm_simd_opt::analysis::transfer::result_facts;
use wasm_simd_opt::ir::{Graph, MemoryState, Node, NodeKind, Op, Site, Ty, Value};

#[derive(Default)]
pub struct Sketch {
    pub graph: Graph,
    pub facts: Vec<Facts>,
    /// Of the nodes that are added next.
    pub state: MemoryState,
}

impl Sketch {
    pub fn add(&mut self, kind: NodeKind, args: &[Value]) -> Value {
        let operands: Vec<_> = args.iter().map(|arg| &self.facts[arg.index()]).collect();
        self.facts.push(result_facts(&kind, &operands));
        self.graph.add(Node::new(kind, args, Site::new(self.facts.len()), self.state))
    }

    pub fn op(&mut self, op: Op, args: &[Value]) -> Value {
        self.add(NodeKind::Op(op), args)
    }

    pub fn constant(&mut self, ty: Ty, bits: u128) -> Value {
        self.op(Op::constant(ty, bits), &[])
    }

    /// A value of which only `facts` are known.
    pub fn leaf(&mut self, ty: Ty, facts: Facts) -> Value {
        let value = self.add(NodeKind::Opaque, &[]);
        (self.graph[value].ty, self.facts[value.index()]) = (Some(ty), facts);
        value
    }
}

//! The value graph: a function in SSA form, seen through its locals and its operand stack.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::code::{Local, Site};
use super::effect::{Effect, MemoryState, Pin};
use super::index_type;
use super::memory::{Address, Load, Store};
use super::op::Op;
use super::shape::Ty;

index_type! {
    /// A node of the graph, and the value that it computes.
    Value
}

pub type Args = SmallVec<Value, 4>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    Op(Op),
    Load(Load),
    Store(Store),
    /// One of its operands, by the path that control took.
    Phi,
    /// A phi at the head of a loop. The first operand enters the loop.
    LoopPhi,
    /// A phi after a diamond, with the operands of a `select`.
    Diamond,
    /// An instruction that we know only by its effect. Each of its results is an `Opaque` node.
    Effect(Effect),
    /// A value of which nothing is known, or a reader of every bit of its operands, as a branch is.
    Opaque,
}

/// Where new code can pick a value up, just after the instruction at its site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Stack,
    Local(Local),
    /// Buried among the several results of one instruction.
    Nowhere,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub args: Args,
    /// `None` where no modelled instruction makes or reads the value.
    pub ty: Option<Ty>,
    pub site: Site,
    pub state: MemoryState,
    pub home: Home,
    /// Operands of live nodes that name it, and one more while it is pinned.
    pub uses: u32,
    pub pin: Option<Pin>,
    /// Some of its bits went unread, so rewrites were free to change them.
    pub had_free_bits: bool,
    /// The value that its readers get instead.
    pub replacement: Option<Value>,
}

impl Node {
    pub fn new(kind: NodeKind, args: &[Value], site: Site, state: MemoryState) -> Node {
        let ty = match kind {
            NodeKind::Op(op) => Some(op.result()),
            NodeKind::Load(load) => Some(load.kind.result()),
            _ => None,
        };
        let args = Args::from(args);
        Node {
            kind,
            args,
            ty,
            site,
            state,
            home: Home::Stack,
            uses: 0,
            pin: None,
            had_free_bits: false,
            replacement: None,
        }
    }

    pub fn op(&self) -> Option<Op> {
        if let NodeKind::Op(op) = self.kind { Some(op) } else { None }
    }

    pub fn is_vector(&self) -> bool {
        self.ty == Some(Ty::V128)
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.kind, NodeKind::Phi | NodeKind::LoopPhi)
    }

    pub fn is_load(&self) -> bool {
        matches!(self.kind, NodeKind::Load(_))
    }

    /// Whether it runs even if nobody reads it.
    pub fn is_pinned(&self) -> bool {
        self.pin.is_some()
    }

    pub fn may_trap(&self) -> bool {
        self.pin == Some(Pin::Trap)
    }

    /// The uses that read its value.
    pub fn readers(&self) -> u32 {
        self.uses - u32::from(self.is_pinned())
    }

    /// The type of operand `index`, where the instruction fixes it.
    pub fn operand(&self, index: usize) -> Option<Ty> {
        Some(match (self.kind, index) {
            (NodeKind::Op(op), _) => op.operand(index),
            (NodeKind::Load(Load { address, .. }) | NodeKind::Store(Store { address, .. }), 0) => {
                address.memory.address_lane().scalar()
            }
            (NodeKind::Load(_), _) => Ty::V128,
            (NodeKind::Store(store), _) => store.kind.operand(),
            _ => return None,
        })
    }
}

/// What a rewrite has overwritten.
#[derive(Clone, Copy, Debug)]
enum Change {
    Uses(u32, Option<Pin>),
    Operand(u32, Value),
    Replacement(Option<Value>),
}

/// A state that the graph can be rolled back to.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    changes: usize,
    first_new: Value,
}

impl Checkpoint {
    pub fn first_new(self) -> Value {
        self.first_new
    }
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: Vec<Node>,
    /// Nodes from here on were made by rewrites, and have no instruction yet.
    first_fresh: Value,
    journal: Vec<(Value, Change)>,
}

impl Graph {
    pub fn with_capacity(nodes: usize) -> Graph {
        Graph { nodes: Vec::with_capacity(nodes), first_fresh: Value(u32::MAX), journal: Vec::new() }
    }

    pub fn add(&mut self, node: Node) -> Value {
        self.nodes.push(node);
        Value::new(self.nodes.len() - 1)
    }

    /// The value that the next node will have.
    pub fn next_value(&self) -> Value {
        Value::new(self.nodes.len())
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + Clone + use<> {
        (0..self.nodes.len()).map(Value::new)
    }

    pub fn live_values(&self) -> impl DoubleEndedIterator<Item = Value> {
        self.values().filter(|&value| self[value].uses > 0)
    }

    /// The live nodes, with operands before their readers.
    pub fn in_code_order(&self) -> Vec<Value> {
        // Phis are made on first use, and so are out of order, as are the nodes of rewrites.
        let (mut ordered, mut late) = (Vec::with_capacity(self.nodes.len()), Vec::new());
        for entry in self.live_values().map(|value| (self[value].site, value)) {
            if self[entry.1].is_phi() || ordered.last() > Some(&entry) { &mut late } else { &mut ordered }.push(entry);
        }
        late.sort_unstable();
        ordered.extend(late);
        // This only merges the two runs.
        ordered.sort();
        ordered.into_iter().map(|(_, value)| value).collect()
    }

    pub fn values_from(&self, first: Value) -> impl Iterator<Item = Value> + use<> {
        (first.index()..self.nodes.len()).map(Value::new)
    }

    /// Forgets `first` and all later nodes.
    pub fn truncate(&mut self, first: Value) {
        self.nodes.truncate(first.index());
    }

    pub fn finish_lifting(&mut self) {
        self.first_fresh = self.next_value();
    }

    pub fn is_fresh(&self, value: Value) -> bool {
        value >= self.first_fresh
    }

    /// What a reader of `value` gets, after all replacements.
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(replacement) = self[value].replacement {
            value = replacement;
        }
        value
    }

    /// What `value` reads, after all replacements.
    pub fn operands(&self, value: Value) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        self[value].args.iter().map(|&arg| self.resolve(arg))
    }

    /// As `resolve`, and shortens the chain for the next caller.
    pub fn settle(&mut self, mut value: Value) -> Value {
        let last = self.resolve(value);
        while let Some(next) = self[value].replacement.filter(|&next| next != last) {
            self.replace(value, last);
            value = next;
        }
        last
    }

    pub fn settle_args(&mut self, value: Value) {
        for index in 0..self[value].args.len() {
            let arg = self[value].args[index];
            if self[arg].replacement.is_some() {
                self[value].args[index] = self.settle(arg);
                self.journal.push((value, Change::Operand(index as u32, arg)));
            }
        }
    }

    /// Makes readers of `old` get `new`. The use counts are the caller's business.
    pub fn replace(&mut self, old: Value, new: Value) {
        let before = self[old].replacement.replace(new);
        self.journal.push((old, Change::Replacement(before)));
    }

    pub fn set_uses(&mut self, value: Value, uses: u32, pin: Option<Pin>) {
        self.journal.push((value, Change::Uses(self[value].uses, self[value].pin)));
        (self[value].uses, self[value].pin) = (uses, pin);
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { changes: self.journal.len(), first_new: self.next_value() }
    }

    /// Undoes what `add`, `replace`, `set_uses` and settling have done since `checkpoint`.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        for (value, change) in self.journal.drain(checkpoint.changes..).rev() {
            let node = &mut self.nodes[value.index()];
            match change {
                Change::Uses(uses, pin) => (node.uses, node.pin) = (uses, pin),
                Change::Operand(index, operand) => node.args[index as usize] = operand,
                Change::Replacement(replacement) => node.replacement = replacement,
            }
        }
        self.nodes.truncate(checkpoint.first_new.index());
    }

    /// Ends all checkpoints.
    pub fn keep_changes(&mut self) {
        self.journal.clear();
    }

    /// Whether `value` is a scalar constant.
    pub fn is_literal(&self, value: Value) -> bool {
        !self[value].is_vector() && self.constant(value).is_some()
    }

    /// The immediate of a load or store, and how many bytes it touches.
    pub fn access(&self, value: Value) -> Option<(Address, usize)> {
        match self[value].kind {
            NodeKind::Load(load) => Some((load.address, load.kind.bytes())),
            NodeKind::Store(store) => Some((store.address, store.kind.written().len())),
            _ => None,
        }
    }

    pub fn constant(&self, value: Value) -> Option<u128> {
        match &self[value].kind {
            NodeKind::Op(op) => op.constant_bits(),
            _ => None,
        }
    }

    /// Counts uses afresh, starting from the pinned nodes, so that dead cycles count for nothing.
    pub fn count_uses(&mut self) {
        let mut live = Vec::new();
        for (index, node) in self.nodes.iter_mut().enumerate() {
            node.uses = node.is_pinned().into();
            if node.is_pinned() {
                live.push(Value::new(index));
            }
        }
        while let Some(value) = live.pop() {
            self.settle_args(value);
            for index in 0..self[value].args.len() {
                let arg = self[value].args[index];
                self[arg].uses += 1;
                if self[arg].uses == 1 {
                    live.push(arg);
                }
            }
        }
    }
}

impl Index<Value> for Graph {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl IndexMut<Value> for Graph {
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.index()]
    }
}

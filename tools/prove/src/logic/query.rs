//! A claim copied out with its inputs renumbered, so that the same claim about other values, or
//! about another lane, is the same query.

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::node::{Input, Kind, Node, Nodes, Number, Term};

/// That two terms are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    pub left: Term,
    pub right: Term,
}

/// A truth that claims may rely on, if they mention one of the inputs that it is `about`.
pub struct Assumption {
    truth: Term,
    about: Vec<Input>,
}

impl Assumption {
    pub fn new(terms: &dyn Nodes, truth: Term) -> Assumption {
        Assumption { truth, about: inputs_of(terms, truth) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Query {
    pub nodes: Vec<Node>,
    pub inputs: usize,
    pub claim: Claim,
    pub assumed: Vec<Term>,
}

/// A value for each input of a query.
pub type Assignment = Vec<u8>;

impl Query {
    /// The query, and what each of its inputs was called in `terms`.
    pub fn new(terms: &dyn Nodes, claim: Claim, assumptions: &[Assumption]) -> (Query, Vec<Input>) {
        let mut copy = Copier::new(terms);
        let claim = Claim { left: copy.term(claim.left), right: copy.term(claim.right) };
        let is_relevant = |assumption: &&Assumption| assumption.about.iter().any(|input| copy.inputs.contains(input));
        let relevant: Vec<_> = assumptions.iter().filter(is_relevant).collect();
        let assumed = relevant.into_iter().map(|assumption| copy.term(assumption.truth)).collect();
        (Query { nodes: copy.nodes, inputs: copy.inputs.len(), claim, assumed }, copy.inputs)
    }

    /// Overwrites `values` with the value of each node.
    pub fn evaluate(&self, assignment: &[u8], values: &mut Vec<Number>) {
        values.clear();
        for node in &self.nodes {
            let value = node.evaluate(|term| values[term.index()], |input| assignment[input.0 as usize]);
            values.push(value);
        }
    }

    /// `values` is scratch space.
    pub fn is_refuted_by(&self, assignment: &[u8], values: &mut Vec<Number>) -> bool {
        self.evaluate(assignment, values);
        let bits = |term: Term| values[term.index()].bits;
        bits(self.claim.left) != bits(self.claim.right) && self.assumed.iter().all(|&truth| bits(truth) == 1)
    }

    /// Another claim about its terms, under the same assumptions.
    pub fn about(&self, claim: Claim) -> Query {
        let assumptions: Vec<_> = self.assumed.iter().map(|&truth| Assumption::new(self, truth)).collect();
        Query::new(self, claim, &assumptions).0
    }

    pub fn has(&self, is_wanted: impl Fn(Kind) -> bool) -> bool {
        self.nodes.iter().any(|node| is_wanted(node.kind))
    }
}

impl Nodes for Query {
    fn node(&self, term: Term) -> Node {
        self[term]
    }
}

impl Index<Term> for Query {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.nodes[term.index()]
    }
}

pub fn inputs_of(terms: &dyn Nodes, term: Term) -> Vec<Input> {
    let mut copy = Copier::new(terms);
    copy.term(term);
    copy.inputs
}

struct Copier<'a> {
    terms: &'a dyn Nodes,
    copies: FxHashMap<Term, Term>,
    nodes: Vec<Node>,
    inputs: Vec<Input>,
}

impl Copier<'_> {
    fn new(terms: &dyn Nodes) -> Copier<'_> {
        Copier { terms, copies: FxHashMap::default(), nodes: Vec::new(), inputs: Vec::new() }
    }

    fn term(&mut self, root: Term) -> Term {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            let node = self.terms.node(term);
            if let Some(&missing) = node.args().iter().find(|arg| !self.copies.contains_key(arg)) {
                pending.push(missing);
                continue;
            }
            pending.pop();
            if !self.copies.contains_key(&term) {
                let mut copy = node.map_args(|arg| self.copies[&arg]);
                if let Kind::Input(input) = node.kind {
                    copy.kind = Kind::Input(Input(self.inputs.len() as u32));
                    self.inputs.push(input);
                }
                self.copies.insert(term, Term(self.nodes.len() as u32));
                self.nodes.push(copy);
            }
        }
        self.copies[&root]
    }
}

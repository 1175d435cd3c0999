//! Which instructions the changed graph still needs, and how new code reaches its operands.

use rustc_hash::FxHashSet;

use crate::ir::code::Kind;
use crate::ir::graph::Home;
use crate::ir::layout::Role;
use crate::ir::locals::Definition;
use crate::ir::wiring::Function;
use crate::ir::{Graph, Local, Site, Value};

/// How an instruction that we make gets a value.
#[derive(Clone, Copy)]
pub enum Route {
    /// A scalar constant, which is cheaper to write again than to keep.
    Literal,
    /// A fresh node at the same site, computed on the spot.
    Inline,
    /// A local of the input holds it here.
    Local(Local, Definition),
    Temporary,
}

#[derive(Clone, Copy, Default)]
pub struct SiteNeeds {
    pub runs: bool,
    /// Its consumer takes its result from the stack.
    pub on_stack: bool,
    /// Some instruction reads what it puts in its local.
    pub stores: bool,
}

#[derive(Clone, Copy, Default)]
pub struct ValueNeeds {
    /// For a fresh node.
    pub computed: bool,
    pub inline_reads: u32,
    pub in_temporary: bool,
    holder: Option<Local>,
}

enum Task {
    Instruction(Site),
    Definition(Local, Definition),
    Fresh(Value),
}

pub struct Needs<'a> {
    function: &'a Function<'a>,
    pub sites: Vec<SiteNeeds>,
    pub values: Vec<ValueNeeds>,
    merges: FxHashSet<(Local, Definition)>,
    tasks: Vec<Task>,
}

/// What has replaced the operation `value` from another place. A local would only be a copy of that.
fn moved(graph: &Graph, value: Value) -> Option<Value> {
    let new = graph.resolve(graph[value].op().and(graph[value].replacement)?);
    (graph[new].site != graph[value].site).then_some(new)
}

impl<'a> Needs<'a> {
    pub fn of(function: &'a Function<'a>) -> Needs<'a> {
        let Function { code, layout, wiring, graph } = function;
        let mut needs = Needs {
            function,
            sites: vec![SiteNeeds::default(); code.instrs.len()],
            values: vec![ValueNeeds::default(); graph.next_value().index()],
            merges: FxHashSet::default(),
            tasks: Vec::new(),
        };
        for site in code.sites().rev() {
            let value = wiring.wire(site).value;
            let is_root = match *code.kind(site) {
                // Nothing reads the marker of a copy.
                Kind::Op(_) if layout.is_in_copy(site) => true,
                Kind::Get(local) | Kind::Set(local) | Kind::Tee(local) => {
                    if let Some(value) = value.filter(|&value| moved(graph, value).is_none()) {
                        needs.values[graph.resolve(value).index()].holder = Some(local);
                    }
                    false
                }
                Kind::Op(_) | Kind::Select | Kind::Load(_) | Kind::Store(_) => {
                    value.is_some_and(|value| graph[value].is_pinned())
                }
                Kind::Drop => false,
                _ => !matches!(layout.place(site).role, Role::DiamondControl(_) | Role::Bracket),
            };
            needs.tasks.extend(is_root.then_some(Task::Instruction(site)));
        }
        let effects =
            graph.values().rev().take_while(|&value| graph.is_fresh(value)).filter(|&value| graph[value].is_pinned());
        needs.tasks.extend(effects.map(Task::Fresh));
        while let Some(task) = needs.tasks.pop() {
            match task {
                Task::Instruction(site) => needs.instruction(site),
                Task::Definition(local, definition) => needs.definition(local, definition),
                Task::Fresh(value) => needs.fresh(value),
            }
        }
        needs
    }

    /// What the instruction at `site` has been replaced by.
    pub fn replacement(&self, site: Site) -> Option<Value> {
        let Function { code, wiring, graph, .. } = self.function;
        let value = wiring.wire(site).value?;
        match code.kind(site) {
            Kind::Op(_) | Kind::Select | Kind::Load(_) | Kind::Store(_) => {
                Some(graph.resolve(graph[value].replacement?))
            }
            Kind::Get(_) => moved(graph, value),
            _ => None,
        }
    }

    pub fn route(&self, value: Value, site: Site) -> Route {
        let Function { layout, wiring, graph, .. } = self.function;
        if graph.constant(value).is_some() && !graph[value].is_vector() {
            return Route::Literal;
        }
        if graph.is_fresh(value) && graph[value].site == site {
            return Route::Inline;
        }
        let held = self.values[value.index()].holder.and_then(|local| {
            let definition = wiring.assignments.reaching(layout, local, site);
            (graph.resolve(wiring.defined_value(local, definition)?) == value)
                .then_some(Route::Local(local, definition))
        });
        held.unwrap_or(Route::Temporary)
    }

    /// Code in a diamond needs the diamond.
    fn keep_surroundings(&mut self, site: Site) {
        let layout = &self.function.layout;
        if let Role::Arm(id, _) | Role::DiamondControl(id) = layout.place(site).role {
            let controls =
                layout.diamonds[id.index()].controls.iter().filter(|control| !self.sites[control.index()].runs);
            self.tasks.extend(controls.copied().map(Task::Instruction));
        }
    }

    fn instruction(&mut self, site: Site) {
        if std::mem::replace(&mut self.sites[site.index()].runs, true) {
            return;
        }
        self.keep_surroundings(site);
        if let Some(replacement) = self.replacement(site) {
            return self.value(replacement, site);
        }
        for &producer in self.function.wiring.inputs(site) {
            self.sites[producer.index()].on_stack = true;
            self.tasks.push(Task::Instruction(producer));
        }
        if let Kind::Get(local) = *self.function.code.kind(site) {
            self.tasks.push(Task::Definition(local, self.function.wiring.wire(site).definition));
        }
    }

    fn definition(&mut self, local: Local, definition: Definition) {
        match definition {
            Definition::Entry => {}
            Definition::Set(site) => {
                self.sites[site.index()].stores = true;
                self.tasks.push(Task::Instruction(site));
            }
            Definition::Join(_) if self.merges.insert((local, definition)) => {
                let sources = &self.function.wiring.merges[&(local, definition)].sources;
                self.tasks.extend(sources.iter().map(|&source| Task::Definition(local, source)));
            }
            Definition::Join(_) => {}
        }
    }

    fn fresh(&mut self, value: Value) {
        if std::mem::replace(&mut self.values[value.index()].computed, true) {
            return;
        }
        let graph = &self.function.graph;
        self.keep_surroundings(graph[value].site);
        for &arg in &graph[value].args {
            self.value(graph.resolve(arg), graph[value].site);
        }
    }

    fn value(&mut self, value: Value, site: Site) {
        let Function { code, graph, .. } = self.function;
        let home = graph[value].site;
        let task = match self.route(value, site) {
            Route::Literal => return,
            Route::Inline => {
                self.values[value.index()].inline_reads += 1;
                Task::Fresh(value)
            }
            Route::Local(local, definition) => Task::Definition(local, definition),
            Route::Temporary => {
                self.values[value.index()].in_temporary = true;
                match (graph[value].home, code.kind(home)) {
                    _ if graph.is_fresh(value) => Task::Fresh(value),
                    (Home::Local(local), Kind::Entry) => Task::Definition(local, Definition::Entry),
                    (Home::Local(local), Kind::Set(_) | Kind::Tee(_)) => Task::Definition(local, Definition::Set(home)),
                    (Home::Local(local), _) => Task::Definition(local, Definition::Join(home)),
                    _ => Task::Instruction(home),
                }
            }
        };
        self.tasks.push(task);
    }
}

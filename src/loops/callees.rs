//! The small pure functions whose code a copy takes in.

use rustc_hash::FxHashMap;

use crate::ir::code::Kind;
use crate::ir::layout::Layout;
use crate::ir::{Code, Effect};
use crate::report::FunctionIndex;

/// It returns one value, and has no loop, no call and no effect but loads and stores. It leaves only by `return`, its
/// end or `unreachable`.
pub struct Callee {
    pub code: Code,
    pub layout: Layout,
}

#[derive(Default)]
pub struct Callees(FxHashMap<FunctionIndex, Callee>);

impl Callees {
    pub fn of(&self, call: &Kind) -> Option<&Callee> {
        let Kind::Opaque(Effect::Call(Some(index)), _) = call else { return None };
        self.0.get(index)
    }
}

impl FromIterator<(FunctionIndex, Code)> for Callees {
    fn from_iter<T: IntoIterator<Item = (FunctionIndex, Code)>>(codes: T) -> Callees {
        let with_result = codes.into_iter().filter(|(_, code)| code.results == 1);
        Callees(with_result.map(|(index, code)| (index, Callee { layout: Layout::of(&code), code })).collect())
    }
}

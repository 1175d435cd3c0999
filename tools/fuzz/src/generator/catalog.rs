//! Every numeric operation that has no immediate, by its name in the text format.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use wasm_encoder::{CodeSection, Function, FunctionSection, Instruction, Module, TypeSection};
use wasm_simd_opt::ir::table::{OPERATIONS, instruction};
use wasm_simd_opt::ir::{Conversion, Float, Op, Ty};

pub static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::new);

pub struct Operation {
    pub name: String,
    pub op: Op,
}

impl Operation {
    pub fn operands(&self) -> impl Iterator<Item = Ty> {
        (0..self.op.arity()).map(|index| self.op.operand(index))
    }

    pub fn may_trap(&self) -> bool {
        self.op.can_trap()
    }

    /// Whether the spec leaves the bits of a NaN result open.
    pub fn makes_nans(&self) -> bool {
        match self.op {
            Op::Float(Float::Abs | Float::Neg | Float::Copysign | Float::PMin | Float::PMax, _) => false,
            op => matches!(op, Op::Float(..) | Op::Convert(Conversion::FloatToFloat, ..)),
        }
    }

    fn prefix(&self) -> Option<&str> {
        self.name.split('.').next()
    }
}

pub struct Catalog {
    operations: Vec<Operation>,
    by_name: FxHashMap<String, usize>,
}

impl Catalog {
    fn new() -> Catalog {
        let plain = OPERATIONS.iter().filter(|op| !matches!(op, Op::Extract(..) | Op::Replace(..)));
        let operations: Vec<_> = plain.map(|&op| Operation { name: printed_name(op), op }).collect();
        let by_name = operations.iter().enumerate().map(|(index, operation)| (operation.name.clone(), index)).collect();
        Catalog { operations, by_name }
    }

    /// Where wasm lacks the operation, its signed form or else an addition stands in.
    pub fn named(&self, name: &str) -> &Operation {
        let index = self.by_name.get(name).or_else(|| self.by_name.get(&name.replace("_u", "_s")));
        let index = index.or_else(|| self.by_name.get(&format!("{}.add", name.split_once('.')?.0)));
        &self.operations[*index.unwrap_or_else(|| panic!("nothing stands in for {name}"))]
    }

    pub fn matching(&self, is_wanted: impl Fn(&Operation) -> bool) -> Vec<&Operation> {
        self.operations.iter().filter(|operation| is_wanted(operation)).collect()
    }

    /// The operations that could be written in its place by mistake, itself among them.
    pub fn siblings(&self, of: &Operation) -> Vec<&Operation> {
        self.matching(|other| {
            other.op.result() == of.op.result() && other.operands().eq(of.operands()) && other.prefix() == of.prefix()
        })
    }
}

fn printed_name(op: Op) -> String {
    let mut body = Function::new([]);
    body.instruction(&instruction(op).expect("the table lists only what wasm has")).instruction(&Instruction::End);
    let mut types = TypeSection::new();
    types.ty().function([], []);
    let mut module = Module::new();
    module.section(&types).section(FunctionSection::new().function(0)).section(CodeSection::new().function(&body));
    let text = wasmprinter::print_bytes(module.finish()).expect("printing does not validate");
    text.split_whitespace().find(|word| word.contains('.')).expect("only the operation has a dot").to_owned()
}

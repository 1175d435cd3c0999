//! A node's instruction in the text format.

use wasm_encoder::{CodeSection, Function, FunctionSection, Instruction, Module, TypeSection};

use crate::ir::{NodeKind, Op, table};

/// In a shuffle's mask, the bytes with no `demanded` bit show as `_`.
pub fn text(kind: NodeKind, demanded: u128) -> String {
    let instruction = match kind {
        NodeKind::Op(Op::Shuffle(mask)) => {
            let shown = |(index, bits): (&u8, u8)| if bits == 0 { "_".to_owned() } else { index.to_string() };
            let indices: Vec<_> = mask.iter().zip(demanded.to_le_bytes()).map(shown).collect();
            return format!("i8x16.shuffle {}", indices.join(" "));
        }
        NodeKind::Op(Op::Select(_)) => Some(Instruction::Select),
        NodeKind::Op(op) => table::instruction(op),
        NodeKind::Load(load) => load.instruction(),
        NodeKind::Store(store) => store.instruction(),
        NodeKind::Diamond => return "select, by a branch".to_owned(),
        _ => None,
    };
    instruction.and_then(|instruction| printed(&instruction)).unwrap_or_else(|| format!("{kind:?}").to_lowercase())
}

/// wasmprinter takes nothing less than a module.
fn printed(instruction: &Instruction) -> Option<String> {
    let mut types = TypeSection::new();
    types.ty().function([], []);
    let mut body = Function::new([]);
    body.instruction(instruction).instruction(&Instruction::End);
    let mut module = Module::new();
    module.section(&types).section(FunctionSection::new().function(0)).section(CodeSection::new().function(&body));
    let text = wasmprinter::print_bytes(module.finish()).ok()?;
    let line = text.lines().map(str::trim).find(|line| !line.starts_with('('))?;
    // The graph does not keep alignments, and a float's decimal comment adds nothing here.
    let words: Vec<_> = line.split(' ').filter(|word| !word.starts_with("align=") && !word.starts_with("(;")).collect();
    Some(words.join(" "))
}

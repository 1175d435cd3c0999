//! Tells the copies and the padding that a register allocator adds from the work.

use super::Instruction;

#[derive(PartialEq)]
enum Bank {
    Integer,
    Vector,
}

/// The bank of a whole register of either CPU. A lane, an address or a number has none.
fn bank(operand: &str) -> Option<Bank> {
    match operand.trim().as_bytes() {
        _ if operand.contains(['[', '(']) => None,
        [b'x', b'm', b'm', ..] | [b'v' | b'q' | b'd' | b's', b'0'..=b'9', ..] => Some(Bank::Vector),
        [b'r' | b'e', ..] | [b'x' | b'w', b'0'..=b'9', ..] => Some(Bank::Integer),
        _ => None,
    }
}

pub fn is_move_or_padding(instruction: &Instruction) -> bool {
    let (mnemonic, operands) = instruction.text.split_once(' ').unwrap_or((&instruction.text, ""));
    let banks: Vec<_> = operands.split(',').map(bank).collect();
    match (mnemonic.trim_start_matches('v'), &banks[..]) {
        // Moves on a loop's back edge bring a jump with them.
        ("nop" | "jmp" | "b", _) => true,
        ("mov" | "movl" | "movq", [Some(Bank::Integer), Some(Bank::Integer)]) => true,
        ("mov" | "fmov" | "movaps" | "movapd" | "movups" | "movdqa" | "movdqu", [Some(to), Some(from)]) => to == from,
        _ => false,
    }
}

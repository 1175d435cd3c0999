//! The rows of a line table follow their instructions.

use anyhow::{Result, ensure};
use gimli::write::{Address, ConvertLineProgram, ConvertLineRow, LineRow};

use super::Reader;
use crate::offsets::map::{CodeMap, CodeOffset, Copied};

struct Row {
    old: CodeOffset,
    new: CodeOffset,
    row: LineRow,
}

pub fn follow(program: &mut ConvertLineProgram<Reader>, map: &CodeMap) -> Result<()> {
    let mut base: CodeOffset = 0;
    let (mut read, mut rows): (Vec<Row>, Vec<Row>) = Default::default();
    while let Some(row) = program.read_row()? {
        match row {
            ConvertLineRow::SetAddress(address) => base = address,
            ConvertLineRow::Row(mut row) => {
                let old = base.saturating_add(row.address_offset);
                let new = map.moved(old);
                read.push(Row { old, new, row });
                // The rows of deleted instructions land on the next one, whose own row comes last.
                while let Some(deleted) = rows.pop_if(|last| last.new == new && last.old != old) {
                    row.prologue_end |= deleted.row.prologue_end;
                    row.is_statement |= deleted.row.is_statement && deleted.row.line == row.line;
                }
                rows.push(Row { old, new, row });
            }
            ConvertLineRow::EndSequence(length) => {
                let end = std::mem::take(&mut base).saturating_add(length);
                let rows = with_copies(std::mem::take(&mut rows), &std::mem::take(&mut read), end, map);
                write_sequence(program, &rows, map.moved(end));
            }
        }
    }
    ensure!(rows.is_empty(), "a line table ends in the middle of a sequence");
    Ok(())
}

/// The code of a copy has the lines of the code that it was made from, by the rows as they were `read`.
fn with_copies(mut rows: Vec<Row>, read: &[Row], end: CodeOffset, map: &CodeMap) -> Vec<Row> {
    if read.is_empty() || !read.is_sorted_by_key(|row| row.old) {
        return rows;
    }
    let mut copies: Vec<_> = (map.copies(read[0].old..end))
        .map(|Copied { source, new }| {
            let Row { old, row, .. } = read[read.partition_point(|row| row.old <= source) - 1];
            Row { old, new, row: LineRow { prologue_end: false, ..row } }
        })
        .collect();
    copies.retain(|copy| rows.binary_search_by_key(&copy.new, |row| row.new).is_err());
    rows.extend(copies);
    rows.sort_by_key(|row| row.new);
    rows
}

fn write_sequence(program: &mut ConvertLineProgram<Reader>, rows: &[Row], end: CodeOffset) {
    let mut length = None;
    // Rows give their distance from the last address that was set, and that can only grow.
    for ascending in rows.chunk_by(|first, second| first.new <= second.new) {
        let start = ascending[0].new;
        program.set_address(Address::Constant(start));
        for Row { new, row, .. } in ascending {
            program.generate_row(LineRow { address_offset: new - start, op_index: 0, ..*row });
            length = Some(end.max(*new) - start);
        }
    }
    if let Some(length) = length {
        program.end_sequence(length);
    }
}

//! The addresses, ranges and locations of a unit's entries follow the code.

use anyhow::{Result, ensure};
use gimli::write::{self, Address, AttributeValue as New, ConvertUnit, ConvertUnitEntry, Location};
use gimli::{Attribute, AttributeValue as Old, Expression, Operation};

use super::Reader;
use crate::ir::Local;
use crate::offsets::map::{Change, CodeMap, CodeOffset};

/// gimli writes nested entries by recursion.
const DEEPEST_ENTRY: isize = 1000;

/// With this base first, a list's offsets are addresses, whatever its unit's base is.
const ZERO_BASE: Address = Address::Constant(0);

/// The function that an entry is in, as far as its variables are concerned.
#[derive(Clone, Copy, Default)]
struct Frame<'a> {
    change: Option<Change<'a>>,
    has_lost_base: bool,
}

pub fn follow<'a, 'b>(
    unit: &mut ConvertUnit<'a, Reader<'b>>,
    mut entry: ConvertUnitEntry<'a, Reader<'b>>,
    map: &CodeMap,
) -> Result<()> {
    let mut id = unit.unit.root();
    // By depth, for the entry's ancestors.
    let mut frames: Vec<Frame> = Vec::new();
    loop {
        ensure!((0..DEEPEST_ENTRY).contains(&entry.depth), "its entries are not properly nested");
        frames.truncate(entry.depth as usize);
        let low_pc = entry.attr_value(gimli::DW_AT_low_pc).map(|value| unit.read_unit.attr_address(value));
        let frame = frames.last().copied().unwrap_or_default();
        let mut converter = Converter { unit, map, low_pc: low_pc.transpose()?.flatten(), frame };
        if entry.tag == gimli::DW_TAG_subprogram {
            converter.enter_function(&entry)?;
        }
        frames.push(converter.frame);
        for attribute in &entry.attrs {
            if let Some(value) = converter.attribute(attribute)? {
                converter.unit.unit.get_mut(id).set(attribute.name(), value);
            }
        }
        let Some(reserved) = unit.read_entry(&mut entry)? else { return Ok(()) };
        id = unit.add_entry(reserved, &entry);
    }
}

/// The addresses in an expression are those of data, which stays where it is.
fn data_address(address: u64) -> Option<Address> {
    Some(Address::Constant(address))
}

struct Converter<'unit, 'dwarf, 'data, 'code> {
    unit: &'unit mut ConvertUnit<'dwarf, Reader<'data>>,
    map: &'code CodeMap<'code>,
    low_pc: Option<CodeOffset>,
    frame: Frame<'code>,
}

impl<'data> Converter<'_, '_, 'data, '_> {
    fn enter_function(&mut self, entry: &ConvertUnitEntry<Reader<'data>>) -> Result<()> {
        let mut start = self.low_pc;
        if let Some(ranges) = entry.attr_value(gimli::DW_AT_ranges)
            && let Some(mut ranges) = self.unit.read_unit.attr_ranges(ranges)?
        {
            start = ranges.next()?.map(|range| range.begin);
        }
        self.frame = Frame { change: start.and_then(|start| self.map.change_at(start)), has_lost_base: false };
        if let Some(Old::Exprloc(base)) = entry.attr_value(gimli::DW_AT_frame_base) {
            self.frame.has_lost_base = self.is_lost(base, self.frame.change)?;
        }
        Ok(())
    }

    /// `None` for a location that is gone, which a debugger shows as optimized out.
    fn attribute(&mut self, attribute: &Attribute<Reader<'data>>) -> Result<Option<New>> {
        let (old, value) = (self.unit.read_unit, attribute.value());
        if let Some(address) = old.attr_address(value)? {
            return Ok(Some(New::Address(Address::Constant(self.map.moved(address)))));
        }
        if let Some(ranges) = old.attr_ranges(value)? {
            return self.ranges(ranges).map(Some);
        }
        if let Some(locations) = old.attr_locations(value)? {
            return self.locations(locations);
        }
        if let (gimli::DW_AT_high_pc | gimli::DW_AT_entry_pc, Some(distance)) = (attribute.name(), value.udata_value())
        {
            // wasm-opt aborts on a form whose size depends on the value, even for code that was removed.
            return Ok(Some(New::Data4(self.distance(distance).try_into()?)));
        }
        if let Old::Exprloc(expression) = value
            && self.is_lost(expression, self.frame.change)?
        {
            return Ok(None);
        }
        Ok(Some(self.unit.convert_attribute_value(old, attribute, &data_address)?))
    }

    /// From the entry's start to the place that was `old` bytes from it.
    fn distance(&self, old: u64) -> u64 {
        match self.low_pc.filter(|&start| self.map.is_in_a_function(start)) {
            Some(start) => self.map.moved(start.saturating_add(old)).saturating_sub(self.map.moved(start)),
            None => old,
        }
    }

    /// `None` if all of its code was deleted.
    fn range(&self, range: gimli::Range) -> Option<(CodeOffset, CodeOffset)> {
        Some((self.map.moved(range.begin), self.map.moved(range.end))).filter(|(begin, end)| begin < end)
    }

    fn ranges(&mut self, mut old: gimli::RngListIter<Reader>) -> Result<New> {
        let mut list = vec![write::Range::BaseAddress { address: ZERO_BASE }];
        while let Some(range) = old.next()? {
            list.extend(self.range(range).map(|(begin, end)| write::Range::OffsetPair { begin, end }));
        }
        Ok(New::RangeListRef(self.unit.unit.ranges.add(write::RangeList(list))))
    }

    fn locations(&mut self, mut old: gimli::LocListIter<Reader<'data>>) -> Result<Option<New>> {
        let mut list = vec![Location::BaseAddress { address: ZERO_BASE }];
        while let Some(location) = old.next()? {
            if let Some((begin, end)) = self.range(location.range)
                && !self.is_lost(location.data, self.map.change_at(location.range.begin))?
            {
                let data = self.unit.convert_expression(self.unit.read_unit, location.data, &data_address)?;
                list.push(Location::OffsetPair { begin, end, data });
            }
        }
        Ok((list.len() > 1).then(|| New::LocationListRef(self.unit.unit.locations.add(write::LocationList(list)))))
    }

    /// Whether `expression` reads something that may no longer hold what it did.
    fn is_lost(&self, expression: Expression<Reader>, change: Option<Change>) -> Result<bool> {
        let Some(change) = change else { return Ok(false) };
        let mut operations = expression.operations(self.unit.read_unit.encoding());
        while let Some(operation) = operations.next()? {
            match operation {
                Operation::WasmLocal { index } if change.new.changed_locals.contains(&Local(index)) => return Ok(true),
                Operation::FrameOffset { .. } if self.frame.has_lost_base => return Ok(true),
                Operation::WasmStack { .. } => return Ok(true),
                _ => {}
            }
        }
        Ok(false)
    }
}

//! Sections that are true only of the very bytes that they came with.

use crate::report::Restriction;
use crate::sections::Section;

/// The restriction that a section puts on the module or component that it is in.
pub fn of_section(section: &Section) -> Option<Restriction> {
    match section.name? {
        "signature" => Some(Restriction::Signed),
        // They name sections by number and operands by offset, and a tool may yet patch a constant that we would fold.
        name => name.starts_with("reloc.").then_some(Restriction::Relocations),
    }
}

pub fn of(sections: &[Section]) -> Option<Restriction> {
    sections.iter().find_map(of_section)
}

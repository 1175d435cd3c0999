//! All that can be seen of one call.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Debug, PartialEq, Eq, Deserialize)]
pub enum Ending {
    Returned(Vec<u128>),
    /// By a trap or an exception.
    Stopped(String),
    /// Out of time or stack, which says nothing about the code.
    Exhausted,
}

/// A stretch of memory that no longer holds what the plan put there.
#[derive(Debug, PartialEq, Eq, Deserialize)]
pub struct Written {
    pub memory: usize,
    pub address: usize,
    pub bytes: Vec<u8>,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    pub globals: Vec<u128>,
    pub written: Vec<Written>,
}

impl Outcome {
    pub fn difference(&self, after: &Outcome) -> Option<String> {
        if self.ending != after.ending {
            Some(format!("{:x?} became {:x?}", self.ending, after.ending))
        } else if self.globals != after.globals {
            Some(format!("globals {:x?} became {:x?}", self.globals, after.globals))
        } else if self.written != after.written {
            let (old, new) = (self.stretches(), after.stretches());
            let place = old.keys().chain(new.keys()).filter(|place| old.get(place) != new.get(place)).min()?;
            let (old, new) = (old.get(place), new.get(place));
            Some(format!(
                "{:x?}, but in memory {} at {:#x}, {old:02x?} became {new:02x?}",
                self.ending, place.0, place.1
            ))
        } else {
            None
        }
    }

    fn stretches(&self) -> BTreeMap<(usize, usize), &[u8]> {
        self.written.iter().map(|written| ((written.memory, written.address), &written.bytes[..])).collect()
    }
}

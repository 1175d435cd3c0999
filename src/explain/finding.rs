//! Slow code that remains, and why.

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub what: String,
    pub why: Vec<String>,
}

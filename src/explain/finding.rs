//! Slow code that remains, and why.

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub what: String,
    /// What is true of the code itself. What else stood in the way is an `Obstacle`.
    pub why: Vec<String>,
}

//! Why a region gets no copy, or what it gets.

use crate::cost::Score;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Refusal {
    Call,
    Effect,
    ControlFlow,
    SeveralMemories,
    NoStream,
    Recurrence,
    Dependence,
    MixedWidths,
    InnerStore,
    InnerCount,
    TooManyStreams,
    SharedMemory,
    NoVectorForm,
    TooLarge,
    /// With its copies, the function would pass a limit, or take more bytes than they were charged.
    FunctionTooLarge,
    TooShort,
    Remainder,
    NoGain,
    /// A finished draft has a value or an access out of place.
    Unverified,
    /// The pass that makes such copies is skipped.
    Skipped,
    /// It has a copy from an earlier run, or holds or lies in a region that has.
    AlreadyCopied,
    /// An earlier run with the same options gave its function copies.
    Examined,
    /// A loop around it, or in it, gains more.
    Nested,
    /// A profile shows no time in its function.
    Cold,
    /// Its copy does not fit in what is left of the allowance.
    Allowance,
    /// By the profile, it would save too little for its bytes.
    Slight,
    /// More promising functions used up the effort that the allowance pays for.
    NotExamined,
}

impl Refusal {
    /// For the author of the loop.
    pub fn sentence(self) -> &'static str {
        match self {
            Refusal::Call => "It calls a function that is not small and pure. Inline the call, or move it out.",
            Refusal::Effect => "It uses a global, a table, a reference, an atomic, bulk memory or relaxed SIMD.",
            Refusal::ControlFlow => "It holds a large switch or an exception handler, or never goes round.",
            Refusal::SeveralMemories => "It uses more than one memory.",
            Refusal::NoStream => "It does not move through memory by a constant step.",
            Refusal::Recurrence => {
                "Each iteration needs a value from the one before. A float sum or minimum is such a value, since \
                 its order shows in the result: keep four separate ones."
            }
            Refusal::Dependence => "An iteration reads memory that a recent one wrote.",
            Refusal::MixedWidths => "It reads bytes back in other pieces than it wrote them.",
            Refusal::InnerStore => {
                "A loop inside it stores, and not to one place in every trip. That loop is considered on its own."
            }
            Refusal::InnerCount => "A loop inside it does not run equally often in all of its iterations.",
            Refusal::TooManyStreams => {
                "It stores through too many unrelated addresses, as a histogram does, to check them for overlap."
            }
            Refusal::SharedMemory => {
                "Its memory is shared, and it stores under a condition or may be waiting for another thread."
            }
            Refusal::NoVectorForm => "It converts floats to 64-bit integers, which SIMD cannot.",
            Refusal::TooLarge => "Its body is too large to copy.",
            Refusal::FunctionTooLarge => "Its function would grow too large with its copies.",
            Refusal::TooShort => "It makes too few iterations to repay the checks.",
            Refusal::Remainder => "It only does the iterations that a vector loop leaves over.",
            Refusal::NoGain => {
                "A vector copy would not be clearly faster on every target, as when it must move single lanes."
            }
            Refusal::Unverified => "Its vector copy did not pass the optimizer's own checks.",
            Refusal::Skipped => "The pass that would copy it is skipped.",
            Refusal::AlreadyCopied => "An earlier run gave it, or code in or around it, a copy.",
            Refusal::Examined => "An earlier run with the same options has made this function's copies.",
            Refusal::Nested => "A loop around it, or in it, gains more from a copy.",
            Refusal::Cold => "The profile shows no time in this function.",
            Refusal::Allowance => "Its copy does not fit in the allowance. Pass --profile, or a larger --max-growth.",
            Refusal::Slight => {
                "By the profile, its copy would save too little for its size. Pass --max-growth to get it."
            }
            Refusal::NotExamined => "More promising functions came first. Pass --profile, or a larger --max-growth.",
        }
    }
}

/// What became of a loop, or of straight-line code that got a copy.
#[derive(Clone, Debug)]
pub struct Remark {
    /// In the function's input body.
    pub offset: u32,
    pub verdict: Verdict,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Copied { kind: &'static str, iterations: Vec<Option<usize>>, share: Score, is_guess: bool },
    Refused(Refusal),
}

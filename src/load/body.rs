//! Validates a function's body, and learns on the way whether it is worth loading and what that would take.

use std::ops::Range;

use anyhow::{Result, anyhow};
use wasmparser::{
    BinaryReader, FrameKind, FuncToValidate, FuncValidator, FuncValidatorAllocations, FunctionBody, Operator,
    OperatorsReader, ValType, ValidatorResources, WasmFeatures, WasmModuleResources,
};

use super::features::{ACCEPTED, FEATURES, unreadable_proposal};
use super::prospect::{Prospect, Scanner};
use crate::report::{FunctionIndex, Skip};

const CALL: u8 = 0x10;
const SIMD_PREFIX: u8 = 0xfd;
const V128_LOAD: u8 = 0x00;
const V128_STORE: u8 = 0x0b;
const V128_CONST: u8 = 0x0c;
/// How far around a constant a loop is looked for.
const NEAREST_FRAMES: usize = 4;

/// More values than the largest body can push one by one. Calls with 1,000 results could fill gigabytes.
const DEEPEST_STACK: u32 = 1 << 23;
/// An instruction's own bytes account for so many operands and results.
const USUAL_OPERANDS: usize = 4;
/// A few bytes can declare thousands of locals and operands. Real code has far fewer of those than it has bytes.
const DECLARED_FOR_FREE: usize = 4096;

pub struct Body<'a> {
    /// From its size to its end.
    pub whole: Range<usize>,
    pub reader: FunctionBody<'a>,
    pub computes_on_vectors: bool,
    /// It may be, or may have been, rewritten: it has a vector instruction or a vector local.
    pub mentions_vectors: bool,
    pub prospect: Prospect,
    function: FuncToValidate<ValidatorResources>,
}

impl Clone for Body<'_> {
    fn clone(&self) -> Self {
        let function = FuncToValidate { resources: self.function.resources.clone(), ..self.function };
        Body {
            whole: self.whole.clone(),
            reader: self.reader.clone(),
            prospect: self.prospect.clone(),
            function,
            ..*self
        }
    }
}

/// What validation shows.
#[derive(Default)]
struct Survey {
    computes_on_vectors: bool,
    mentions_vectors: bool,
    scanner: Scanner,
}

impl<'a> Body<'a> {
    /// It is yet to be validated.
    pub(super) fn new(start: usize, reader: FunctionBody<'a>, function: FuncToValidate<ValidatorResources>) -> Self {
        Body {
            whole: start..reader.range().end as usize,
            reader,
            computes_on_vectors: false,
            mentions_vectors: false,
            prospect: Prospect::default(),
            function,
        }
    }

    pub fn index(&self) -> FunctionIndex {
        FunctionIndex(self.function.index)
    }

    /// Its locals and instructions.
    pub fn bytes(&self) -> &'a [u8] {
        self.reader.as_bytes()
    }

    /// Where those are in the module.
    pub fn range(&self) -> Range<usize> {
        self.whole.end - self.bytes().len()..self.whole.end
    }

    /// Its bytes from an `offset` that its reader gives.
    fn bytes_from(&self, offset: u64) -> Option<&'a [u8]> {
        self.bytes().get((offset as usize).checked_sub(self.range().start)?..)
    }

    pub(super) fn parameters(&self) -> usize {
        self.function.resources.sub_type_at(self.function.ty).map_or(0, |ty| ty.unwrap_func().params().len())
    }

    /// Whether it takes floats alone, and at least one.
    pub fn takes_floats(&self) -> bool {
        let ty = self.function.resources.sub_type_at(self.function.ty);
        let parameters = ty.map_or(&[][..], |ty| ty.unwrap_func().params());
        !parameters.is_empty() && parameters.iter().all(|ty| matches!(ty, ValType::F32 | ValType::F64))
    }

    /// A quick look at its bytes: unless this holds, it has no `call` of such a function.
    pub fn may_call(&self, is_wanted: impl Fn(FunctionIndex) -> bool) -> bool {
        let bytes = self.bytes();
        let callee = |at: usize| BinaryReader::new(&bytes[at + 1..], 0).read_var_u32().ok().map(FunctionIndex);
        (0..bytes.len()).filter(|&at| bytes[at] == CALL).filter_map(callee).any(is_wanted)
    }

    /// The same body, but for what is known of it: that is what a later run will find in `replacement`.
    pub fn surveyed_as(&self, replacement: &[u8]) -> Result<Body<'a>> {
        let reader = FunctionBody::new(BinaryReader::new_features(replacement, 0, ACCEPTED));
        let mut later = Body::new(0, reader, self.clone().function);
        later.validate(&mut FuncValidatorAllocations::default())?;
        let Body { computes_on_vectors, mentions_vectors, prospect, .. } = later;
        Ok(Body { computes_on_vectors, mentions_vectors, prospect, ..self.clone() })
    }

    /// Checks that `bytes` are a valid body for this function.
    pub fn validate_replacement(&self, bytes: &[u8]) -> wasmparser::Result<()> {
        let replacement = FunctionBody::new(BinaryReader::new_features(bytes, 0, FEATURES));
        self.validator(FEATURES, FuncValidatorAllocations::default()).validate(&replacement)
    }

    pub(super) fn validate(&mut self, scratch: &mut FuncValidatorAllocations) -> Result<()> {
        let mut validator = self.validator(ACCEPTED, std::mem::take(scratch));
        let survey = self.survey(&mut validator).map_err(|error| {
            let code = self.bytes_from(error.offset());
            match code.filter(|_| error.message().starts_with("unknown 0x")).and_then(unreadable_proposal) {
                Some(proposal) => anyhow!(
                    "function {} uses {proposal}, which is not supported (at offset {:#x})",
                    self.index().0,
                    error.offset()
                ),
                None => error.into(),
            }
        })?;
        (self.computes_on_vectors, self.mentions_vectors) = (survey.computes_on_vectors, survey.mentions_vectors);
        self.prospect = survey.scanner.finish();
        *scratch = validator.into_allocations();
        Ok(())
    }

    fn validator(
        &self,
        features: WasmFeatures,
        scratch: FuncValidatorAllocations,
    ) -> FuncValidator<ValidatorResources> {
        let FuncToValidate { ref resources, index, ty, .. } = self.function;
        FuncToValidate { resources: resources.clone(), index, ty, features }.into_validator(scratch)
    }

    fn survey(&self, validator: &mut FuncValidator<ValidatorResources>) -> wasmparser::Result<Survey> {
        let mut survey = Survey::default();
        let is_vector = |local| validator.get_local_type(local) == Some(ValType::V128);
        survey.mentions_vectors = (0..validator.len_locals()).any(is_vector)
            || self.reader.get_locals_reader()?.into_iter().map_while(Result::ok).any(|(_, ty)| ty == ValType::V128);
        let mut reader = self.reader.get_binary_reader();
        validator.read_locals(&mut reader)?;
        let mut operators = OperatorsReader::new(reader);
        while !operators.eof() {
            let offset = operators.original_position();
            let code = self.bytes_from(offset).unwrap_or_default();
            survey.scanner.step(code);
            if let [SIMD_PREFIX, instruction @ ..] = code {
                survey.mentions_vectors = true;
                survey.computes_on_vectors =
                    survey.computes_on_vectors || !survey.scanner.is_in_copy() && computes(instruction, validator);
            }
            operators.visit_operator(&mut validator.visitor(offset))??;
            // The rest is left to the engine to check.
            if validator.operand_stack_height() > DEEPEST_STACK {
                return Ok(survey);
            }
        }
        operators.finish()?;
        Ok(survey)
    }

    /// The memory that analysing it takes, as the number of bytes of ordinary code that take as much.
    pub(super) fn footprint(&self) -> Result<usize, Skip> {
        let mut validator = self.validator(FEATURES, FuncValidatorAllocations::default());
        let unsupported = |_| Skip::Unsupported;
        // Some proposals only add flags to old instructions, and then it is the reader that must refuse them.
        let mut reader = BinaryReader::new_features(self.bytes(), 0, FEATURES);
        validator.read_locals(&mut reader).map_err(unsupported)?;
        let mut declared = validator.len_locals() as usize;
        for operator in OperatorsReader::new(reader).into_iter_with_offsets() {
            let (operator, offset) = operator.map_err(unsupported)?;
            declared = declared.saturating_add(operands(&operator, &validator).saturating_sub(USUAL_OPERANDS));
            if declared > DECLARED_FOR_FREE + self.bytes().len() {
                return Err(Skip::TooComplex);
            }
            validator.op(offset, &operator).map_err(unsupported)?;
        }
        Ok(self.whole.len() + declared)
    }
}

/// `instruction` is what follows the SIMD prefix.
fn computes(instruction: &[u8], validator: &FuncValidator<ValidatorResources>) -> bool {
    match instruction {
        // Compilers copy and clear memory with these, in code that has no other use for vectors.
        [V128_LOAD | V128_STORE, ..] => false,
        [V128_CONST, rest @ ..] => {
            let mut frames = (0..NEAREST_FRAMES).map_while(|depth| validator.get_control_frame(depth));
            rest.iter().take(16).any(|&byte| byte != 0) && frames.any(|frame| frame.kind == FrameKind::Loop)
        }
        _ => true,
    }
}

/// How many values the operator takes and gives, and hands to each of its targets.
fn operands(operator: &Operator, validator: &FuncValidator<ValidatorResources>) -> usize {
    let count = |operator: &Operator| {
        operator.operator_arity(validator).map_or(0, |(inputs, outputs)| inputs as usize + outputs as usize)
    };
    let carried = |relative_depth| count(&Operator::Br { relative_depth });
    match operator {
        Operator::BrTable { targets } => {
            let labels = (targets.len() + 1).min(validator.control_stack_height());
            carried(targets.default()).saturating_mul(labels as usize)
        }
        Operator::TryTable { try_table } => {
            use wasmparser::Catch::{All, AllRef, One, OneRef};
            let labels = try_table.catches.iter().map(|catch| {
                let (One { label, .. } | OneRef { label, .. } | All { label } | AllRef { label }) = *catch;
                label
            });
            count(operator) + labels.map(carried).sum::<usize>()
        }
        _ => count(operator),
    }
}

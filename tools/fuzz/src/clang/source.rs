//! A [`Program`] as a C function.

use wasm_simd_opt::ir::{Lane, Sign, Ty};

use crate::generator::{Operation, type_name};
use crate::program::{
    Address, Base, Buffer, Element, Exit, Expression, FRAME_BYTES, Loop, Parameter, Program, Statement, Step, Trips,
};

/// Whether the compiler is told that the buffers do not overlap. Calls break that promise at times, which
/// does no harm: only the compiled code is compared.
#[derive(Clone, Copy)]
pub enum Aliasing {
    Possible,
    Restricted,
}

pub fn function(name: &str, program: &Program, aliasing: Aliasing) -> String {
    let qualifier = if matches!(aliasing, Aliasing::Restricted) { "restrict " } else { "" };
    let buffers = Buffer::ALL.map(|buffer| format!("char *{qualifier}{}", buffer.name()));
    let values = Parameter::ALL.map(|parameter| format!("{} {}", type_name(parameter.ty()), parameter.name()));
    let variables = program.variables.iter().map(|it| format!("{} v{} = 0; ", type_name(it.ty), it.number));
    let indices = program.indices.iter().map(|index| format!("ptrdiff_t i{} = 0; ", index.0));
    let (parameters, locals) =
        ([&buffers[..], &values[..]].concat().join(", "), variables.chain(indices).collect::<String>());
    let (body, result) = (block(&program.body, program), expression(&program.result));
    format!(
        "i32 {name}({parameters}) {{\n_Alignas(16) char frame[{FRAME_BYTES}]; {locals}\n{body}\nreturn {result};\n}}\n"
    )
}

fn block(statements: &[Statement], program: &Program) -> String {
    format!("{{\n{}}}", statements.iter().map(|it| statement(it, program) + "\n").collect::<String>())
}

fn statement(statement: &Statement, program: &Program) -> String {
    match statement {
        Statement::Set(variable, value) => format!("v{} = {};", variable.number, expression(value)),
        Statement::Store(lane, to, value) => {
            format!("{} = {};", element(Element { lane: *lane, sign: Sign::Unsigned }, to), expression(value))
        }
        Statement::Put(to, value) => format!("put({}, {});", address(to), expression(value)),
        Statement::Keep(buffer) => format!("{} = {};", base(Base::Kept(*buffer)), buffer.name()),
        Statement::If(condition, then, otherwise) => {
            format!("if ({}) {} else {}", expression(condition), block(then, program), block(otherwise, program))
        }
        Statement::Switch(selector, table, cases) => {
            let case = |(case, body): (usize, &Vec<Statement>)| {
                let numbers = (0..table.len()).filter(|&number| table[number] == case);
                let labels: String = numbers.map(|number| format!("case {number}: ")).collect();
                let default = if case + 1 == cases.len() { "default: " } else { "" };
                format!("{labels}{default}{} break; ", block(body, program))
            };
            format!(
                "switch ({}) {{ {} }}",
                expression(selector),
                cases.iter().enumerate().map(case).collect::<String>()
            )
        }
        Statement::For(Loop { index, trips, descends, body }) => {
            let (number, body) = (index.0, block(body, program));
            let trips = match trips {
                Trips::Fixed(trips) => trips.to_string(),
                Trips::Counted(trips) => format!("SIGNED({})", expression(trips)),
            };
            let control = match descends {
                true => format!("i{number} = n{number} - 1; i{number} >= 0; i{number}--"),
                false => format!("i{number} = 0; i{number} < n{number}; i{number}++"),
            };
            format!("ptrdiff_t n{number} = {trips}; for ({control}) {body} done{number}:;")
        }
        Statement::Leave(Exit::Break(index)) => format!("goto done{};", index.0),
        Statement::Leave(Exit::Return) => format!("return {};", expression(&program.result)),
        Statement::Leave(Exit::Panic(index)) => format!("panic(i{});", index.0),
        Statement::Copy { to, from, bytes } => {
            format!("__builtin_memmove({}, {}, {});", address(to), address(from), expression(bytes))
        }
        Statement::Fill { to, byte, bytes } => {
            format!("__builtin_memset({}, {}, {});", address(to), expression(byte), expression(bytes))
        }
    }
}

fn base(base: Base) -> String {
    match base {
        Base::Pointer(buffer) => buffer.name(),
        Base::Kept(buffer) => format!("AT(char *, {} + {})", Buffer::Context.name(), buffer.slot()),
        Base::Frame => "frame".into(),
    }
}

fn address(address: &Address) -> String {
    let steps = address.steps.iter().map(|(index, step)| match step {
        Step::Bytes(bytes) => format!(" + i{} * {bytes}", index.0),
        Step::Strides(strides) => format!(" + i{} * SIGNED(stride) * {strides}", index.0),
    });
    let computed = address.computed.iter().map(|bytes| format!(" + SIGNED({})", expression(bytes)));
    format!("{}{} + {}", base(address.base), steps.chain(computed).collect::<String>(), address.offset)
}

fn element(Element { lane, sign }: Element, at: &Address) -> String {
    let ty = match lane {
        Lane::I8 | Lane::I16 => format!("{}int{}_t", if sign == Sign::Signed { "" } else { "u" }, lane.bits()),
        _ => type_name(lane.scalar()).into(),
    };
    format!("AT({ty}, {})", address(at))
}

/// Its C type is the one that the prelude names as wasm does.
fn expression(value: &Expression) -> String {
    let (ty, each) = (type_name(value.ty()), |all: &[Expression]| all.iter().map(expression).collect::<Vec<_>>());
    let text = match value {
        Expression::Constant(Ty::F32, bits) => format!("BITS_AS(f32, i32, {bits}u)"),
        Expression::Constant(Ty::F64, bits) => format!("BITS_AS(f64, i64, {bits}u)"),
        Expression::Constant(_, bits) => format!("{bits}u"),
        Expression::Parameter(parameter) => parameter.name().into(),
        Expression::Variable(variable) => format!("v{}", variable.number),
        Expression::Index(index) => format!("i{}", index.0),
        Expression::Load(kind, from) => element(*kind, from),
        Expression::Apply(operation, operands) => applied(operation, &each(operands)),
        Expression::Choice(parts) => {
            format!("{} ? {} : {}", expression(&parts[0]), expression(&parts[1]), expression(&parts[2]))
        }
        Expression::Call(helper, operands) => format!("{}({})", helper.name(), each(operands).join(", ")),
    };
    format!("({ty})({text})")
}

fn applied(operation: &Operation, operands: &[String]) -> String {
    let (ty, name) = operation.name.split_once('.').expect("every operation has a type");
    let is_signed = name.ends_with("_s");
    let (a, b) = (&operands[0], &operands[operands.len() - 1]);
    let signed = |operand: &String| if is_signed { format!("SIGNED({operand})") } else { operand.clone() };
    let infix = |symbol| format!("{} {symbol} {}", signed(a), signed(b));
    let (bits, float_suffix) = (&ty[1..], if ty == "f32" { "f" } else { "" });
    let library = |function| format!("__builtin_{function}{float_suffix}({})", operands.join(", "));
    match name.split('_').next().unwrap_or(name) {
        "add" => infix("+"),
        "sub" => infix("-"),
        "mul" => infix("*"),
        "div" => infix("/"),
        "rem" => infix("%"),
        "and" => infix("&"),
        "or" => infix("|"),
        "xor" => infix("^"),
        "eq" => infix("=="),
        "ne" => infix("!="),
        "lt" => infix("<"),
        "gt" => infix(">"),
        "le" => infix("<="),
        "ge" => infix(">="),
        "eqz" => format!("!{a}"),
        "neg" => format!("-{a}"),
        "shl" => format!("{a} << {b} % {bits}"),
        "shr" => format!("{} >> {b} % {bits}", signed(a)),
        "rotl" => format!("__builtin_rotateleft{bits}({a}, {b})"),
        "popcnt" => format!("__builtin_popcountg({a})"),
        count @ ("clz" | "ctz") => format!("__builtin_{count}g({a}, {bits})"),
        "extend8" => format!("(int8_t){a}"),
        "extend16" => format!("(int16_t){a}"),
        extreme @ ("min" | "max") => format!("__builtin_wasm_{extreme}_{ty}({a}, {b})"),
        "abs" => library("fabs"),
        "nearest" => library("rint"),
        "trunc" if ty.starts_with('i') => format!("({}int{bits}_t){a}", if is_signed { "" } else { "u" }),
        function @ ("sqrt" | "floor" | "ceil" | "trunc" | "copysign") => library(function),
        "reinterpret" => format!("BITS_AS({ty}, {}, {a})", type_name(operation.op.operand(0))),
        "wrap" | "extend" | "convert" | "promote" | "demote" => signed(a),
        _ => panic!("{} has no spelling in C", operation.name),
    }
}

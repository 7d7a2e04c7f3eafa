//! The instructions that read and write memory.

use super::refusal::Result;
use super::registers::{Registers, Space};
use super::syntax::{Instruction, elements_of};
use super::types::{PRED, Type, U32, U64};

/// `cg` and `cv` pass the compute unit's own cache, so sources poll with them.
const ORDERS: &[(&str, &str)] = &[
    ("acquire", "ptx::acquire"),
    ("release", "ptx::release"),
    ("acq_rel", "ptx::acq_rel"),
    ("relaxed", RELAXED),
    ("volatile", RELAXED),
    ("cg", RELAXED),
    ("cv", RELAXED),
];
const RELAXED: &str = "ptx::relaxed";
const SPACES: &[(&str, Space)] = &[
    ("shared", Space::Shared),
    ("local", Space::Local),
    ("global", Space::Generic),
    ("const", Space::Generic),
];
/// They choose a cache or a scope. The widest scope serves for each.
const HINTS: &[&str] = &[
    "weak", "nc", "ca", "cs", "lu", "wb", "wt", "cta", "gpu", "sys", "gl", "L1", "L2", "noftz",
];
const OPERATIONS: &[&str] = &[
    "add", "min", "max", "and", "or", "xor", "exch", "cas", "inc", "dec",
];

/// Also takes the hints, and the operand of one.
pub fn take_space(instruction: &mut Instruction) -> Space {
    if instruction.has("L2::cache_hint") {
        instruction.operands.pop();
    }
    instruction
        .modifiers
        .retain(|it| !HINTS.contains(&it.split("::").next().unwrap_or_default()));
    instruction.take_from(SPACES).unwrap_or(Space::Generic)
}

/// As a last argument.
fn take_order(instruction: &mut Instruction) -> String {
    instruction
        .take_from(ORDERS)
        .map(|it| format!(", {it}"))
        .unwrap_or_default()
}

fn take_vector(instruction: &mut Instruction, count: usize) -> Result<String> {
    let [own] = instruction.types()?;
    if count
        != instruction
            .take_from(&[("v2", 2), ("v4", 4), ("v8", 8)])
            .unwrap_or(1)
    {
        return Err(instruction.malformed());
    }
    Ok(format!("ptx::Vector<{}, {count}>", own.cpp()?))
}

pub fn load(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    let (space, order) = (take_space(instruction), take_order(instruction));
    let [results, address] = instruction.operands()?;
    let (results, address) = (elements_of(&results), registers.address(&address, space)?);
    let vector = take_vector(instruction, results.len())?;
    let mut line = format!("{{ const auto ptx_loaded = ptx::load<{vector}>({address}{order}); ");
    for (at, result) in results.iter().enumerate() {
        line += &(registers.write(result, &format!("ptx_loaded.elements[{at}]"))? + " ");
    }
    Ok(line + "}")
}

pub fn store(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    let (space, order) = (take_space(instruction), take_order(instruction));
    let ([own], [address, sources]) = (instruction.types()?, instruction.operands()?);
    let values = registers.read_all(&elements_of(&sources), own)?;
    let (vector, values) = (take_vector(instruction, values.len())?, values.join(", "));
    let address = registers.address(&address, space)?;
    Ok(format!(
        "ptx::store({address}, {vector}{{{{{values}}}}}{order});"
    ))
}

/// `atom`, and `red`, which has no result. A vector's elements change one by one, as PTX allows.
pub fn atomic(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    let (space, order) = (
        take_space(instruction),
        instruction.take_from(ORDERS).unwrap_or(RELAXED),
    );
    let operation = instruction
        .take_any(OPERATIONS)
        .ok_or_else(|| instruction.unknown())?;
    if instruction.root == "red" {
        instruction.operands.insert(0, "_".to_owned());
    }
    let ([own], ([result, address], sources)) = (instruction.types()?, instruction.leading()?);
    let operands = match (operation, &sources[..]) {
        ("cas", [_, _]) => vec![registers.read_all(&sources, own)?.join(", ")],
        (_, [source]) if operation != "cas" => registers.read_all(&elements_of(source), own)?,
        _ => return Err(instruction.malformed()),
    };
    take_vector(instruction, operands.len())?;
    let (address, cpp) = (registers.address(&address, space)?, own.cpp()?);
    let mut values = Vec::new();
    for (at, operand) in operands.iter().enumerate() {
        let place = format!("reinterpret_cast<{cpp}*>({address}) + {at}");
        values.push(match operation {
            "cas" => format!("ptx::compare_and_swap({place}, {operand}, {order})"),
            "exch" => format!("__atomic_exchange_n({place}, {operand}, {order})"),
            _ if own.has_floats() || matches!(operation, "inc" | "dec") => {
                let change = changed(instruction, operation, own)?;
                let update = format!("[ptx_by = {operand}]({cpp} ptx_old) {{ return {change}; }}");
                format!("ptx::update({place}, {update}, {order})")
            }
            _ => format!("__atomic_fetch_{operation}({place}, {operand}, {order})"),
        });
    }
    let results = if result == "_" {
        vec!["_"; values.len()]
    } else {
        elements_of(&result)
    };
    registers.write_all(&results, &values)
}

/// The new value, where no built-in function gives it.
fn changed(instruction: &Instruction, operation: &str, own: Type) -> Result<String> {
    let function = match operation {
        "inc" => return Ok("ptx_old >= ptx_by ? 0 : ptx_old + 1".to_owned()),
        "dec" => return Ok("ptx_old == 0 || ptx_old > ptx_by ? ptx_by : ptx_old - 1".to_owned()),
        "add" => "ptx::sum",
        "min" => "ptx::smaller",
        "max" => "ptx::larger",
        _ => return Err(instruction.unknown()),
    };
    if !own.is_pair {
        return Ok(format!("{function}(ptx_old, ptx_by)"));
    }
    let read = format!("ptx::read<{}>", own.element().cpp()?);
    let half = |shift| format!("{function}({read}(ptx_old >> {shift}), {read}(ptx_by >> {shift}))");
    Ok(format!("ptx::pair_of({}, {})", half(0), half(16)))
}

/// `cp.async` copies at once, so there is nothing to commit or to wait for.
pub fn copy(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    instruction.require(&["async"])?;
    if instruction
        .take_any(&["commit_group", "wait_group", "wait_all"])
        .is_some()
    {
        return Ok(String::new());
    }
    instruction.take("cg");
    instruction.require(&["global"])?;
    if take_space(instruction) != Space::Shared {
        return Err(instruction.unknown());
    }
    let ([target, source, size], limit) = instruction.leading()?;
    let size = registers.read(&size, U32)?;
    let filled = match &limit[..] {
        [] => size.clone(),
        [skips] if registers.is_predicate(skips) => {
            format!("{} ? 0 : {size}", registers.read(skips, PRED)?)
        }
        [limit] => registers.read(limit, U32)?,
        _ => return Err(instruction.malformed()),
    };
    let target = registers.address(&target, Space::Shared)?;
    let source = registers.address(&source, Space::Generic)?;
    Ok(format!(
        "ptx::copy_now({target}, {source}, {size}, {filled});"
    ))
}

pub fn fence(instruction: &mut Instruction, _: &Registers) -> Result<String> {
    instruction.take_any(&["sc", "acq_rel", "acquire", "release"]);
    let scopes = [
        ("cta", "_block"),
        ("gl", ""),
        ("gpu", ""),
        ("sys", "_system"),
    ];
    Ok(format!(
        "::__threadfence{}();",
        instruction.take_from(&scopes).unwrap_or_default()
    ))
}

pub fn is_in_space(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    let spaces = [
        ("shared", "Shared"),
        ("local", "Local"),
        ("global", "Global"),
    ];
    let space = instruction
        .take_from(&spaces)
        .ok_or_else(|| instruction.unknown())?;
    let [result, address] = instruction.operands()?;
    let address = registers.read(&address, U64)?;
    registers.write(
        &result,
        &format!("bool(::__is{space}(ptx::in_global({address})))"),
    )
}

/// It bears on speed alone.
pub fn hint(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    instruction.modifiers.clear();
    if instruction.root != "createpolicy" {
        return Ok(String::new());
    }
    let ([policy], _) = instruction.leading()?;
    registers.write(&policy, "0u")
}

//! Lets the products of hashes and of random number generators wrap, as they do on an NVIDIA card.
//!
//! They overflow on purpose. A newer optimizer concludes from `nsw` that they are never negative.

use super::module::Module;
use super::stage::Output;

/// Smaller ones are mostly strides, which keep their quicker code.
const LEAST_FACTOR: u128 = 1 << 16;

pub fn let_wrap<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let functions = module.functions.iter();
    for function in functions.filter(|it| it.is_users && it.has(" mul nsw ")) {
        for product in function.instructions().filter(|it| it.opcode == "mul") {
            let is_large = |index| {
                let factor = product.value(index).parse::<i128>();
                factor.is_ok_and(|it| it.unsigned_abs() >= LEAST_FACTOR)
            };
            if product.rest.starts_with("nsw ") && (is_large(0) || is_large(1)) {
                output.edits.replace(&product.rest[.."nsw ".len()], "");
            }
        }
    }
}

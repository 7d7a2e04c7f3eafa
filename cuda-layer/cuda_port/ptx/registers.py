"""The operands of PTX instructions, as C++."""

import re
import struct
from typing import Dict, List, NamedTuple, Optional

from .syntax import Refused

UNSIGNED = {
    1: "bool",
    8: "unsigned char",
    16: "unsigned short",
    32: "unsigned",
    64: "unsigned long long",
}
SIGNED = {8: "signed char", 16: "short", 32: "int", 64: "long long"}
FLOATS = {
    "f16": "_Float16",
    "bf16": "ptx::Bfloat",
    "f32": "float",
    "tf32": "float",
    "f64": "double",
}
INDEXES = {"tid": "threadIdx", "ntid": "blockDim", "ctaid": "blockIdx", "nctaid": "gridDim"}
SPECIAL = {
    **{
        f"%{name}.{axis}": f"unsigned({cuda}.{axis})"
        for name, cuda in INDEXES.items()
        for axis in "xyz"
    },
    "%laneid": "ptx::lane()",
    "%warpid": "(ptx::rank_in_block() / 32)",
    "%lanemask_eq": "(1u << ptx::lane())",
    "%lanemask_lt": "ptx::lanes_below()",
    "%lanemask_le": "ptx::lanes_up_to()",
    "%lanemask_gt": "~ptx::lanes_up_to()",
    "%lanemask_ge": "~ptx::lanes_below()",
    "%clock": "::clock64()",
    "%clock64": "::clock64()",
    "WARP_SZ": "32u",
}
INTEGER = r"(?:0[xX][\da-fA-F]+|0[bB][01]+|\d+)U?"
CONSTANT = re.compile(rf"(?:{INTEGER}|%\d+|[-+*/%~&|^<>()\s])+")


def bits_of(type_name: str) -> int:
    """Of a PTX type, or of a whole pair."""
    if type_name == "pred":
        return 1
    size = 8 if type_name[0] == "e" else int(re.findall(r"\d+", type_name)[0])
    return size * (2 if type_name.endswith("x2") else 1)


def cpp_type(type_name: str) -> str:
    if type_name in FLOATS:
        return FLOATS[type_name]
    table = SIGNED if type_name[0] == "s" and "x" not in type_name else UNSIGNED
    if bits_of(type_name) not in table:
        raise Refused(f"PTX's type .{type_name} has no translation here")
    return table[bits_of(type_name)]


class Register(NamedTuple):
    variable: str
    bits: int


class Registers:
    """Those that one statement can name. The last scope is the innermost."""

    def __init__(self, scopes: List[Dict[str, Register]]) -> None:
        self.scopes = scopes

    def find(self, operand: str) -> Optional[Register]:
        return next((scope[operand] for scope in reversed(self.scopes) if operand in scope), None)

    def register(self, operand: str) -> Register:
        found = self.find(operand.strip())
        if not found:
            raise Refused(f"PTX's operand {operand} has no translation")
        return found

    def constant(self, operand: str) -> str:
        def term(match: "re.Match[str]") -> str:
            word = match[0]
            return self.register(word).variable if word[0] == "%" else word.rstrip("U") + "ull"

        return "({})".format(re.sub(rf"%\d+|{INTEGER}", term, operand))

    def read(self, operand: str, type_name: str) -> str:
        operand, kind = operand.strip(), cpp_type(type_name)
        if operand.startswith("!"):
            return "!" + self.read(operand[1:], "pred")
        register, exact = (
            self.find(operand),
            re.fullmatch(r"(-?)0([fFdD])([\da-fA-F]{8}|[\da-fA-F]{16})", operand),
        )
        if register and UNSIGNED[register.bits] == kind:
            return register.variable
        if register or operand in SPECIAL:
            return f"ptx::read<{kind}>({register.variable if register else SPECIAL[operand]})"
        if exact and (len(exact[3]) * 4 == bits_of(type_name)):
            return f"{exact[1]}ptx::read<{kind}>(0x{exact[3]}ull)"
        if exact and type_name in FLOATS:
            value = struct.unpack(">f" if len(exact[3]) == 8 else ">d", bytes.fromhex(exact[3]))[0]
            operand = f"{exact[1]}{value!r}"
        if type_name in FLOATS and re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", operand):
            return f"ptx::converted<{kind}>({float(operand)!r})"
        if CONSTANT.fullmatch(operand) and type_name not in FLOATS:
            return f"ptx::read<{kind}>{self.constant(operand)}"
        raise Refused(f"PTX's operand {operand} has no translation")

    def write(self, operand: str, value: str) -> str:
        """A statement."""
        return (
            f"(void)({value});"
            if operand == "_"
            else f"ptx::write({self.register(operand).variable}, {value});"
        )

    def write_all(self, operands: List[str], values: List[str]) -> str:
        """A source may be among the destinations, so all values come first."""
        if len(operands) != len(values):
            raise Refused(f"PTX has {len(operands)} operands where {len(values)} belong")
        if len(values) == 1:
            return self.write(operands[0], values[0])
        kept = [f"const auto ptx_value{at} = {value};" for at, value in enumerate(values)]
        written = [self.write(operand, f"ptx_value{at}") for at, operand in enumerate(operands)]
        return "{{ {} }}".format(" ".join(kept + written))

    def address(self, operand: str, space: Optional[str]) -> str:
        """A `char*`."""
        parts = re.fullmatch(r"\[\s*([\w%$]+)\s*(?:\+([^\]]+)|(-[^\]]+))?\]", operand)
        if not parts:
            raise Refused(f"PTX's address {operand} has no translation")
        offset = parts[2] or parts[3]
        is_narrow = space in ("shared", "local")
        place = self.read(parts[1], "u32" if is_narrow else "u64")
        place += " + " + self.read(offset, "s32") if offset else ""
        return f"ptx::in_{space if is_narrow else 'global'}({place})"


def elements_of(operand: str) -> List[str]:
    """Of a vector, or of a single operand."""
    return [element.strip() for element in operand.strip("{} \t\n").split(",")]

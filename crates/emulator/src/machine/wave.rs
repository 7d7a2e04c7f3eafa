//! A wavefront: the registers of 64 lanes that share one program counter.

use crate::isa::operand::{EXEC, LITERAL, VCC, VGPR, ZERO};
use crate::isa::{Instruction, bit, bits};
use crate::machine::value::{Half, Type, Value};

pub const LANES: usize = 64;
pub const ALL_LANES: u64 = u64::MAX;

/// One vector register.
pub type Row = [u32; LANES];

/// After the 256 registers come four for a wide access to the last one, and then two for each
/// prepared source.
pub const TEMPORARIES: usize = 260;
const ROWS: usize = TEMPORARIES + 6;
/// With room for a wide access to the last one.
const SCALARS: usize = 128 + 16;

const FLOAT_CONSTANTS: [f64; 9] = [
    0.5,
    -0.5,
    1.0,
    -1.0,
    2.0,
    -2.0,
    4.0,
    -4.0,
    0.159_154_943_091_895_32,
];

/// The high halves of the flat addresses that mean LDS and scratch. No address of an x86-64 process
/// has them.
pub const SHARED_APERTURE: u32 = 0x1_0000;
pub const PRIVATE_APERTURE: u32 = 0x2_0000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Running,
    /// It waits for memory to change, and lets the others run.
    Sleeping,
    AtBarrier,
    /// It waits until the grid's barrier has opened more often than this.
    AtGridBarrier(u32),
    Ended,
}

/// The MODE register.
#[derive(Clone, Copy)]
pub struct Mode(pub u32);

impl Mode {
    /// 0 is to nearest, 1 up, 2 down, and 3 towards zero.
    pub fn rounding(self, of: Type) -> u32 {
        if of == Type::F32 {
            bits(self.0, 1, 0)
        } else {
            bits(self.0, 3, 2)
        }
    }

    pub fn rounds_all_to_nearest(self) -> bool {
        bits(self.0, 3, 0) == 0
    }

    pub fn flushes_input(self, of: Type) -> bool {
        of.is_float() && !bit(self.0, if of == Type::F32 { 4 } else { 6 })
    }

    pub fn flushes_output(self, of: Type) -> bool {
        of.is_float() && !bit(self.0, if of == Type::F32 { 5 } else { 7 })
    }

    pub fn clamps_nan_to_zero(self) -> bool {
        bit(self.0, 8)
    }

    pub fn is_ieee(self) -> bool {
        bit(self.0, 9)
    }
}

#[repr(C, align(64))]
pub struct Wave {
    pub vectors: [Row; ROWS],
    pub scalars: [u32; SCALARS],
    /// The address of the next instruction.
    pub pc: u64,
    /// The address of the one at hand.
    pub at: u64,
    pub scc: bool,
    pub mode: Mode,
    /// Whether M0 is added to the numbers of vector registers.
    pub is_indexing: bool,
    /// Whether a fence or a sleep came after its last access to global memory.
    pub is_after_pause: bool,
    pub state: State,
    /// Its place in its workgroup.
    pub number: usize,
    /// Scratch memory, a dword of each lane in a row.
    pub stack: Vec<Row>,
}

/// False for those that only graphics, trap handlers or broken code name.
pub fn is_known_operand(operand: u16) -> bool {
    matches!(operand, 0..=208 | 235..=238 | 240..=248 | 251..=253 | LITERAL | VGPR..)
}

impl Wave {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            vectors: [[0; LANES]; ROWS],
            scalars: [0; SCALARS],
            pc: 0,
            at: 0,
            scc: false,
            mode: Mode(0),
            is_indexing: false,
            is_after_pause: false,
            state: State::Ended,
            number: 0,
            stack: Vec::new(),
        })
    }

    #[inline]
    pub fn pair(&self, register: u16) -> u64 {
        u64::get(
            self.scalars[register as usize],
            self.scalars[register as usize + 1],
        )
    }

    #[inline]
    pub fn set<T: Value>(&mut self, register: u16, value: T) {
        self.scalars[register as usize] = value.bits() as u32;
        if T::TYPE.is_wide() {
            self.scalars[register as usize + 1] = (value.bits() >> 32) as u32;
        }
    }

    /// The lanes that are active.
    #[inline]
    pub fn exec(&self) -> u64 {
        self.pair(EXEC)
    }

    pub fn first_active_lane(&self) -> Option<usize> {
        match self.exec() {
            0 => None,
            lanes => Some(lanes.trailing_zeros() as usize),
        }
    }

    /// The vector register that an operand names.
    #[inline]
    pub fn row(&self, operand: u16) -> &Row {
        &self.vectors[(operand - VGPR) as usize]
    }

    /// A source that is the same in all lanes.
    #[inline]
    pub fn scalar<T: Value>(&self, instruction: &Instruction, source: usize) -> T {
        if T::TYPE == Type::Unused {
            return T::get(0, 0);
        }
        let bits = self.scalar_bits(instruction.sources[source], instruction.literal, T::TYPE);
        T::get(bits as u32, (bits >> 32) as u32)
    }

    #[inline]
    pub fn scalar_bits(&self, operand: u16, literal: u32, of: Type) -> u64 {
        match operand {
            ..ZERO => self.pair(operand),
            ZERO..=192 => u64::from(operand - ZERO),
            _ => self.rarer_bits(operand, literal, of),
        }
    }

    fn rarer_bits(&self, operand: u16, literal: u32, of: Type) -> u64 {
        match (operand, of) {
            (LITERAL, Type::F64) => u64::from(literal) << 32,
            (LITERAL, Type::I64) => literal as i32 as u64,
            (LITERAL, _) => literal.into(),
            (193..=208, _) => (192 - i64::from(operand)) as u64,
            (240..=248, _) => {
                let constant = FLOAT_CONSTANTS[operand as usize - 240];
                match of {
                    Type::F16 | Type::Short => Half::nearest(constant as f32).bits(),
                    wide if wide.is_wide() => constant.to_bits(),
                    _ => (constant as f32).bits(),
                }
            }
            (235, _) => u64::get(0, SHARED_APERTURE),
            (236, _) => u64::get(u32::MAX, SHARED_APERTURE),
            (237, _) => u64::get(0, PRIVATE_APERTURE),
            (238, _) => u64::get(u32::MAX, PRIVATE_APERTURE),
            (251, _) => (self.pair(VCC) == 0).into(),
            (252, _) => (self.exec() == 0).into(),
            (253, _) => self.scc.into(),
            // A vector register where the encoding allows none.
            _ => 0,
        }
    }
}

//! Takes an instruction's words apart, as chapter 13 of the Vega 7 nm manual lays them out.

use super::access::{Access, MemoryPath, access_of};
use super::bits::{bit, bits};
use super::instruction::{Dpp, Encoding, Family, Instruction, Modifiers, Part, Rest};
use super::opcodes;
use super::operand::{LITERAL, VCC, VGPR, ZERO};

const SDWA: u16 = 249;
const DPP: u16 = 250;
const SETREG_IMM32: u16 = 20;

fn field(word: u32, high: u32, low: u32) -> u16 {
    bits(word, high, low) as u16
}

fn signed_field(word: u32, high: u32) -> i32 {
    (word << (31 - high)) as i32 >> (31 - high)
}

/// A bit for each of the first two sources.
fn pair(word: u32, first: u32, second: u32) -> u8 {
    u8::from(bit(word, first)) | u8::from(bit(word, second)) << 1
}

/// None stands for the whole register.
fn part(selector: u32) -> Option<Part> {
    match selector as u8 {
        byte @ 0..4 => Some(Part {
            shift: 8 * byte,
            width: 8,
        }),
        word @ 4..6 => Some(Part {
            shift: 16 * (word - 4),
            width: 16,
        }),
        _ => None,
    }
}

/// `next` is the word after the first, which only a long instruction takes.
pub fn decode(first: u32, next: u32, family: Family) -> Instruction {
    let mut it = Instruction {
        mnemonic: "",
        encoding: Encoding::Other,
        opcode: 0,
        bytes: 8,
        sources: [0; 3],
        destination: 0,
        mask_destination: VCC,
        literal: next,
        offset: 0,
        is_plain: true,
        modifiers: Modifiers::default(),
        access: Access::default(),
        path: None,
    };
    match first >> 26 {
        0x00..0x20 => it.short_vector(first, next),
        0x20..0x30 => it.scalar(first),
        0x30 => it.scalar_memory(first, next),
        0x34 => it.long_vector(first, next),
        0x36 => it.data_share(first, next),
        0x37 => it.flat(first, next),
        0x38 => it.buffer(first, next),
        _ => {}
    }
    let Some(mnemonic) = it.mnemonic_for(first, family) else {
        return it;
    };
    it.mnemonic = mnemonic;
    if it.is_vector_arithmetic() {
        it.apply_exceptions(first);
        it.is_plain = it.modifiers == Modifiers::default();
    }
    if matches!(
        it.encoding,
        Encoding::Smem | Encoding::Ds | Encoding::Flat | Encoding::Mubuf
    ) {
        it.path = it.decode_access(first);
    }
    it
}

impl Instruction {
    fn mnemonic_for(&self, first: u32, family: Family) -> Option<&'static str> {
        let mnemonic = opcodes::mnemonic(self.encoding, self.opcode)?;
        match (family, mnemonic) {
            _ if self.encoding == Encoding::Flat => {
                opcodes::in_segment(mnemonic, bits(first, 15, 14))
            }
            (Family::Gfx900, "v_fma_mix_f32") => Some("v_mad_mix_f32"),
            (Family::Gfx900, "v_fma_mixlo_f16") => Some("v_mad_mixlo_f16"),
            (Family::Gfx900, "v_fma_mixhi_f16") => Some("v_mad_mixhi_f16"),
            _ => Some(mnemonic),
        }
    }

    /// Fills `access` from the mnemonic and the flags in the first word.
    fn decode_access(&mut self, word: u32) -> Option<MemoryPath> {
        self.access = access_of(self.mnemonic, self.access.descriptor)?;
        match self.encoding {
            Encoding::Smem => Some(MemoryPath::Scalar),
            Encoding::Ds if bit(word, 16) => Some(MemoryPath::Gds),
            Encoding::Ds => Some(MemoryPath::Lds),
            Encoding::Flat if bit(word, 13) => Some(MemoryPath::FlatToLds),
            Encoding::Flat => {
                self.access.returns = bit(word, 16);
                let segments = [MemoryPath::Flat, MemoryPath::Scratch, MemoryPath::Global];
                segments.get(bits(word, 15, 14) as usize).copied()
            }
            _ => {
                self.access.has_offset = bit(word, 12);
                self.access.has_index = bit(word, 13);
                self.access.returns = bit(word, 14);
                Some(if bit(word, 16) {
                    MemoryPath::BufferToLds
                } else {
                    MemoryPath::Buffer
                })
            }
        }
    }

    fn scalar(&mut self, word: u32) {
        let first = field(word, 7, 0);
        let second = field(word, 15, 8);
        self.destination = field(word, 22, 16);
        self.offset = signed_field(word, 15);
        (self.encoding, self.opcode, self.sources) = match word >> 23 {
            0x17F => (Encoding::Sopp, self.destination, [0; 3]),
            0x17E => (Encoding::Sopc, self.destination, [first, second, 0]),
            0x17D => (Encoding::Sop1, second, [first, 0, 0]),
            0x160.. => (
                Encoding::Sopk,
                field(word, 27, 23),
                [self.destination, 0, 0],
            ),
            _ => (Encoding::Sop2, field(word, 29, 23), [first, second, 0]),
        };
        let has_literal = self.sources.contains(&LITERAL)
            || (self.encoding, self.opcode) == (Encoding::Sopk, SETREG_IMM32);
        self.bytes = if has_literal { 8 } else { 4 };
    }

    fn short_vector(&mut self, word: u32, next: u32) {
        self.sources = [field(word, 8, 0), VGPR + field(word, 16, 9), VCC];
        self.destination = field(word, 24, 17);
        (self.encoding, self.opcode) = match word >> 25 {
            0x3F => (Encoding::Vop1, field(word, 16, 9)),
            0x3E => (Encoding::Vopc, self.destination),
            opcode => (Encoding::Vop2, opcode as u16),
        };
        match self.sources[0] {
            LITERAL => {}
            SDWA => self.sub_dword(next),
            DPP => self.data_parallel(next),
            _ => self.bytes = 4,
        }
    }

    fn sub_dword(&mut self, word: u32) {
        self.sources[0] = field(word, 7, 0) + if bit(word, 23) { 0 } else { VGPR };
        self.sources[1] -= if bit(word, 31) { VGPR } else { 0 };
        let modifiers = &mut self.modifiers;
        modifiers.source_parts = [part(bits(word, 18, 16)), part(bits(word, 26, 24))];
        modifiers.sign_extended = pair(word, 19, 27);
        modifiers.negated = pair(word, 20, 28);
        modifiers.absolute = pair(word, 21, 29);
        if self.encoding == Encoding::Vopc {
            self.mask_destination = if bit(word, 15) {
                field(word, 14, 8)
            } else {
                VCC
            };
            return;
        }
        modifiers.clamps = bit(word, 13);
        modifiers.output_scale = bits(word, 15, 14) as u8;
        modifiers.result_part = part(bits(word, 10, 8));
        modifiers.rest = [Rest::Cleared, Rest::SignExtended, Rest::Kept, Rest::Kept]
            [bits(word, 12, 11) as usize];
    }

    fn data_parallel(&mut self, word: u32) {
        self.sources[0] = VGPR + field(word, 7, 0);
        self.modifiers.negated = pair(word, 20, 22);
        self.modifiers.absolute = pair(word, 21, 23);
        let is_enabled = |lane: &u32| bit(word, 28 + lane / 16) && bit(word, 24 + lane / 4 % 4);
        let lanes = (0..64)
            .filter(is_enabled)
            .fold(0, |lanes, lane| lanes | 1 << lane);
        self.modifiers.dpp = Some(Dpp {
            control: field(word, 16, 8),
            lanes,
            reads_zero: bit(word, 19),
        });
    }

    fn long_vector(&mut self, word: u32, next: u32) {
        self.sources = [field(next, 8, 0), field(next, 17, 9), field(next, 26, 18)];
        self.destination = field(word, 7, 0);
        let modifiers = &mut self.modifiers;
        modifiers.clamps = bit(word, 15);
        modifiers.negated = bits(next, 31, 29) as u8;
        modifiers.high_half = bits(word, 13, 11) as u8;
        if word >> 23 == 0x1A7 {
            modifiers.upper_negated = bits(word, 10, 8) as u8;
            modifiers.upper_high_half = (bits(next, 28, 27) | bits(word, 14, 14) << 2) as u8;
            self.encoding = Encoding::Vop3p;
            self.opcode = field(word, 22, 16);
            return;
        }
        modifiers.absolute = bits(word, 10, 8) as u8;
        modifiers.output_scale = bits(next, 28, 27) as u8;
        (self.encoding, self.opcode) = match field(word, 25, 16) {
            opcode @ ..256 => (Encoding::Vopc, opcode),
            opcode @ ..320 => (Encoding::Vop2, opcode - 256),
            opcode @ ..448 => (Encoding::Vop1, opcode - 320),
            opcode => (Encoding::Vop3, opcode),
        };
        if self.encoding == Encoding::Vopc {
            self.mask_destination = self.destination & 127;
        }
    }

    /// The vector instructions whose fields mean something else than their encoding's others.
    fn apply_exceptions(&mut self, word: u32) {
        let (name, is_long) = (self.mnemonic, word >> 26 == 0x34);
        let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        if is_long && (name.contains("_co_") || starts(&["v_div_scale", "v_mad_u64", "v_mad_i64"]))
        {
            self.mask_destination = field(word, 14, 8);
            self.modifiers.absolute = 0;
            self.modifiers.high_half = 0;
        }
        if starts(&["v_mac_", "v_fmac_"]) {
            self.sources[2] = VGPR + self.destination;
        } else if starts(&["v_madmk"]) {
            self.sources = [self.sources[0], LITERAL, self.sources[1]];
            self.bytes = 8;
        } else if starts(&["v_madak"]) {
            self.sources[2] = LITERAL;
            self.bytes = 8;
        }
        // Most 16-bit results clear the other half of their register. Those that gfx9 added or
        // changed keep it.
        let is_new = self.encoding == Encoding::Vop3 && !name.contains("legacy")
            || starts(&["v_mac_", "v_madm", "v_mada"]);
        if is_new && name.ends_with("16") {
            self.modifiers.kept_half = part(if is_long && bit(word, 14) { 5 } else { 4 });
        }
    }

    /// Sources: the base address, and the register that is added to it, if any.
    fn scalar_memory(&mut self, word: u32, next: u32) {
        self.encoding = Encoding::Smem;
        self.opcode = field(word, 25, 18);
        self.destination = field(word, 12, 6);
        let is_immediate = bit(word, 17);
        let has_both = bit(word, 14);
        let added = match (has_both, is_immediate) {
            (true, _) => field(next, 31, 25),
            (false, true) => ZERO,
            (false, false) => field(next, 6, 0),
        };
        self.sources = [2 * field(word, 5, 0), added, 0];
        self.offset = if is_immediate {
            signed_field(next, 20)
        } else {
            0
        };
    }

    /// Sources: the address, and two data.
    fn data_share(&mut self, word: u32, next: u32) {
        self.encoding = Encoding::Ds;
        self.opcode = field(word, 24, 17);
        self.offset = bits(word, 15, 0) as i32;
        self.sources = [field(next, 7, 0), field(next, 15, 8), field(next, 23, 16)]
            .map(|register| VGPR + register);
        self.destination = field(next, 31, 24);
    }

    /// Sources: the address, the data, and the scalar base.
    fn flat(&mut self, word: u32, next: u32) {
        self.encoding = Encoding::Flat;
        self.opcode = field(word, 24, 18);
        self.destination = field(next, 31, 24);
        self.offset = if bits(word, 15, 14) == 0 {
            bits(word, 11, 0) as i32
        } else {
            signed_field(word, 12)
        };
        self.sources = [
            VGPR + field(next, 7, 0),
            VGPR + field(next, 15, 8),
            field(next, 22, 16),
        ];
    }

    /// Sources: the address, the data, and the scalar offset.
    fn buffer(&mut self, word: u32, next: u32) {
        self.encoding = Encoding::Mubuf;
        self.opcode = field(word, 24, 18);
        self.offset = bits(word, 11, 0) as i32;
        self.destination = field(next, 15, 8);
        self.access.descriptor = 4 * field(next, 20, 16);
        self.sources = [
            VGPR + field(next, 7, 0),
            VGPR + self.destination,
            field(next, 31, 24),
        ];
    }
}

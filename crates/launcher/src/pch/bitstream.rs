//! Makes clang pass over one record of a precompiled header.
//!
//! The format is LLVM's bitstream. Such a file names its own records, so no number here depends on
//! clang's version.

use anyhow::Result;
use std::ops::Range;
use std::os::unix::fs::FileExt;

const MAGIC: &[u8] = b"CPCH";
/// The entries that every block may have. Higher ids are its abbreviations.
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
/// The block BLOCKINFO, and two of its records.
const BLOCK_INFO: u64 = 0;
const SET_BLOCK: u64 = 1;
const SET_RECORD_NAME: u64 = 3;
/// These codes take two chunks of six bits. clang has no record 1023, and ignores what it lacks.
const TWO_CHUNKS: Range<u64> = 32..1024;
const CODE_BITS: u32 = 12;
const UNKNOWN_CODE: u32 = 0b011111 << 6 | 0b111111;

#[derive(Clone, Copy)]
enum Operand {
    Literal,
    Fixed(u64),
    Variable(u64),
    Array,
    Blob,
}

struct Record {
    code_bit: u64,
    code: u64,
    values: Vec<u64>,
}

struct Block {
    id: u64,
    /// Of its entries' ids.
    width: u64,
    end_bit: u64,
}

/// Each method gives None if the file ends early, or is of another format.
struct Reader<'a> {
    data: &'a [u8],
    bit: u64,
}

impl Reader<'_> {
    fn fixed(&mut self, width: u64) -> Option<u64> {
        let end = self.bit.checked_add(width).filter(|_| width <= 64)?;
        let bytes = self
            .data
            .get((self.bit / 8) as usize..end.div_ceil(8) as usize)?;
        let around = bytes
            .iter()
            .rfold(0, |high, low| high << 8 | u128::from(*low));
        let value = (around >> (self.bit % 8)) & ((1 << width) - 1);
        self.bit = end;
        Some(value as u64)
    }

    /// In chunks, whose top bit says that another follows.
    fn variable(&mut self, width: u64) -> Option<u64> {
        let payload_bits = width.checked_sub(1).filter(|bits| (1..32).contains(bits))?;
        let goes_on = 1 << payload_bits;
        let mut value = 0;
        for shift in (0..64).step_by(payload_bits as usize) {
            let chunk = self.fixed(width)?;
            value |= (chunk & !goes_on) << shift;
            if chunk & goes_on == 0 {
                return Some(value);
            }
        }
        None
    }

    fn align(&mut self) {
        self.bit = self.bit.next_multiple_of(32);
    }

    fn block(&mut self) -> Option<Block> {
        let (id, width) = (self.variable(8)?, self.variable(4)?);
        self.align();
        let words = self.fixed(32)?;
        let end_bit = self.bit + 32 * words;
        Some(Block { id, width, end_bit })
    }

    fn operand(&mut self) -> Option<Operand> {
        if self.fixed(1)? == 1 {
            return self.variable(8).map(|_| Operand::Literal);
        }
        match self.fixed(3)? {
            1 => self.variable(5).map(Operand::Fixed),
            2 => self.variable(5).map(Operand::Variable),
            3 => Some(Operand::Array),
            // A character of six bits.
            4 => Some(Operand::Fixed(6)),
            5 => Some(Operand::Blob),
            _ => None,
        }
    }

    fn skip(&mut self, operands: &[Operand]) -> Option<()> {
        for (at, operand) in operands.iter().enumerate() {
            match *operand {
                Operand::Literal | Operand::Variable(0) => {}
                Operand::Fixed(width) => _ = self.fixed(width)?,
                Operand::Variable(width) => _ = self.variable(width)?,
                Operand::Array => {
                    let (length, element) = (self.variable(6)?, &operands[at + 1..]);
                    return (0..length).try_for_each(|_| self.skip(element));
                }
                Operand::Blob => {
                    let length = u32::try_from(self.variable(6)?).ok()?;
                    self.align();
                    self.bit += 8 * u64::from(length);
                    self.align();
                }
            }
        }
        Some(())
    }

    fn record(&mut self) -> Option<Record> {
        let (code_bit, code) = (self.bit, self.variable(6)?);
        let count = self.variable(6)?;
        let values = (0..count)
            .map(|_| self.variable(6))
            .collect::<Option<_>>()?;
        Some(Record {
            code_bit,
            code,
            values,
        })
    }

    /// Looks at the block's unabbreviated records, and not at those of the blocks inside it.
    fn find_record(
        &mut self,
        block: &Block,
        mut is_it: impl FnMut(&Record) -> bool,
    ) -> Option<Record> {
        let mut abbreviations: Vec<Vec<Operand>> = Vec::new();
        loop {
            match self.fixed(block.width)? {
                END_BLOCK => return None,
                ENTER_BLOCK => self.bit = self.block()?.end_bit,
                DEFINE_ABBREVIATION => {
                    let count = self.variable(5)?;
                    abbreviations.push((0..count).map(|_| self.operand()).collect::<Option<_>>()?);
                }
                UNABBREVIATED => {
                    let record = self.record()?;
                    if is_it(&record) {
                        return Some(record);
                    }
                }
                id => self.skip(abbreviations.get((id - UNABBREVIATED - 1) as usize)?)?,
            }
        }
    }

    /// Goes into the next block of the top level that has that id.
    fn enter(&mut self, id: u64) -> Option<Block> {
        while self.fixed(2)? == ENTER_BLOCK {
            let block = self.block()?;
            if block.id == id {
                return Some(block);
            }
            self.bit = block.end_bit;
        }
        None
    }
}

fn find(data: &[u8], name: &str) -> Option<Record> {
    data.starts_with(MAGIC).then_some(())?;
    let mut reader = Reader {
        data,
        bit: 8 * MAGIC.len() as u64,
    };
    let name: Vec<_> = name.bytes().map(u64::from).collect();
    let (info, mut block_id) = (reader.enter(BLOCK_INFO)?, 0);
    let naming = reader.find_record(&info, |record| {
        if let (SET_BLOCK, [id]) = (record.code, &record.values[..]) {
            block_id = *id;
        }
        record.code == SET_RECORD_NAME && record.values.get(1..) == Some(&name)
    })?;
    reader.bit = info.end_bit;
    let block = reader.enter(block_id)?;
    reader.find_record(&block, |record| record.code == naming.values[0])
}

/// False, and the file is untouched, if it has no such record or is of another format.
pub fn disable_record(path: &str, name: &str) -> Result<bool> {
    let file = fs_err::File::options()
        .read(true)
        .write(true)
        .open(path)?
        .into_file();
    // SAFETY: the file is a part, which no other process knows of yet.
    let found = find(&unsafe { memmap2::Mmap::map(&file) }?, name);
    let Some(record) = found.filter(|record| TWO_CHUNKS.contains(&record.code)) else {
        return Ok(false);
    };
    let (offset, shift) = (record.code_bit / 8, record.code_bit % 8);
    let mut bytes = [0; 4];
    file.read_exact_at(&mut bytes, offset)?;
    let around = u32::from_le_bytes(bytes) & !(((1 << CODE_BITS) - 1) << shift);
    file.write_all_at(&(around | UNKNOWN_CODE << shift).to_le_bytes(), offset)?;
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::Folder;

    const RECORD: &str = "DECLS_TO_CHECK_FOR_DEFERRED_DIAGS";
    const CLANG: &str = "clang-19 -xhip --cuda-host-only -nogpuinc -nogpulib";

    fn precompiled(folder: &Folder) -> String {
        let function = |number| format!("inline int f{number}() {{ return {number}; }}\n");
        folder.write("a.h", (0..50).map(function).collect::<String>());
        let emitting = "-fsyntax-only -Xclang -emit-pch -Xclang -o -Xclang a.h.pch";
        folder.shell(&format!("{CLANG} {emitting} a.h"));
        folder.path("a.h.pch")
    }

    #[test]
    fn llvms_own_reader_finds_that_one_record_changed() {
        let folder = Folder::new();
        let path = precompiled(&folder);
        let dump = || folder.shell("llvm-bcanalyzer-19 -dump a.h.pch | sed '/Summary/,$d'");
        let (before, tag) = (dump(), format!("<{RECORD} "));
        assert!(disable_record(&path, RECORD).unwrap());
        assert_eq!(before.matches(&tag).count(), 1);
        assert_eq!(dump(), before.replace(&tag, "<UnknownCode1023 "));
        folder.write("a.cpp", "int answer() { return f42(); }\n");
        let assembly = folder.shell(&format!("{CLANG} -include a.h -S -o - a.cpp"));
        assert!(assembly.contains("$42"));
    }

    #[test]
    fn another_file_is_left_as_it_is() {
        let folder = Folder::new();
        let path = precompiled(&folder);
        let whole = std::fs::read(&path).unwrap();
        let of_other_format = [b"BC", &whole[2..]].concat();
        for (content, name) in [
            (&whole[..], "NO_SUCH_RECORD"),
            (&whole[..3000], RECORD),
            (&of_other_format, RECORD),
        ] {
            folder.write("a.h.pch", content);
            assert!(!disable_record(&path, name).unwrap());
            assert_eq!(std::fs::read(&path).unwrap(), content);
        }
    }
}

//! The memory that kernels may reach, and what has become of it.

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::collections::{BTreeMap, VecDeque};

/// What fresh memory is filled with. It reads as NaN, or as -1.
pub const POISON: u8 = 0xFF;
/// A card rounds allocations up to this, at least. Libraries read into it, and so that only warns.
pub const PADDING: u64 = 256;
/// The bytes on each side of an allocation that are no other's. A stray access there does no harm.
pub const RED_ZONE: u64 = 4096;
/// Released memory is not used again before this much more has been released.
const QUARANTINE: u64 = 256 << 20;
const CAPACITY: u64 = 16 << 30;

/// Zeroed memory with a red zone on each side. Pages that nothing touches cost nothing.
pub struct Block {
    first: u64,
    layout: Layout,
    pub size: u64,
}

impl Block {
    pub fn new(size: u64) -> Option<Self> {
        // An alignment above malloc's own would make the allocator clear every page.
        let layout = Layout::from_size_align(
            size.checked_add(2 * (RED_ZONE + PADDING))?
                .try_into()
                .ok()?,
            16,
        )
        .ok()?;
        // SAFETY: the size is not 0.
        let first = unsafe { alloc_zeroed(layout) } as u64;
        (first != 0).then(|| Self {
            first,
            layout,
            size,
        })
    }

    pub fn start(&self) -> u64 {
        (self.first + RED_ZONE).next_multiple_of(PADDING)
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: they are this block's.
        unsafe { std::slice::from_raw_parts(self.start() as *const u8, self.size as usize) }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: they are this block's.
        unsafe { std::slice::from_raw_parts_mut(self.start() as *mut u8, self.size as usize) }
    }

    fn poison(&mut self) {
        // SAFETY: this is what was allocated.
        unsafe { (self.first as *mut u8).write_bytes(POISON, self.layout.size()) }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it so.
        unsafe { dealloc(self.first as *mut u8, self.layout) }
    }
}

/// hip/emulator.h has the same values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
#[allow(dead_code, reason = "some come only from hip/")]
pub enum Origin {
    Device,
    Managed,
    Pinned,
    /// The program's own memory, which it has registered.
    Registered,
    /// Code, arguments and the like.
    Internal,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Allocation {
    pub start: u64,
    pub size: u64,
    pub origin: Origin,
    pub is_released: bool,
    /// The one that was current when it was made.
    pub card: u8,
}

impl Allocation {
    pub fn end(&self) -> u64 {
        self.start + self.size
    }

    pub fn holds(&self, address: u64, bytes: u64) -> bool {
        self.size
            .checked_sub(bytes)
            .is_some_and(|last| address.wrapping_sub(self.start) <= last)
    }

    /// No card can reach another's own memory.
    pub fn is_open_to(&self, card: u8) -> bool {
        self.origin != Origin::Device || self.card == card
    }

    /// Whether an access touches no memory but this allocation's, red zones included.
    pub fn holds_with_red_zones(&self, address: u64, bytes: u64) -> bool {
        let red_zone = if self.origin == Origin::Registered {
            0
        } else {
            RED_ZONE
        };
        Self {
            start: self.start - red_zone,
            size: self.size + 2 * red_zone,
            ..*self
        }
        .holds(address, bytes)
    }
}

#[derive(Default)]
pub struct Heap {
    /// By their starts. The memory of one without a block is someone else's.
    allocations: BTreeMap<u64, (Allocation, Option<Block>)>,
    released: VecDeque<u64>,
    released_bytes: u64,
    used_bytes: u64,
    pub is_checked: bool,
}

impl Heap {
    pub fn new(is_checked: bool) -> Self {
        Self {
            is_checked,
            ..Self::default()
        }
    }

    /// The bytes that are free, and all of them.
    pub fn free_and_total(&self) -> (u64, u64) {
        (CAPACITY - self.used_bytes, CAPACITY)
    }

    pub fn allocate(&mut self, size: u64, origin: Origin, card: u8) -> Option<u64> {
        let mut block = Some(size)
            .filter(|size| *size <= self.free_and_total().0)
            .and_then(Block::new)?;
        if self.is_checked && origin == Origin::Device {
            block.poison();
        }
        let start = block.start();
        let allocation = Allocation {
            start,
            size,
            origin,
            is_released: false,
            card,
        };
        self.allocations.insert(start, (allocation, Some(block)));
        self.used_bytes += size;
        Some(start)
    }

    /// Returns whether an allocation began there.
    pub fn release(&mut self, start: u64) -> bool {
        let Some((allocation, Some(_))) = self
            .allocations
            .get_mut(&start)
            .filter(|it| !it.0.is_released)
        else {
            return false;
        };
        allocation.is_released = true;
        self.used_bytes -= allocation.size;
        self.released_bytes += allocation.size + 2 * RED_ZONE;
        self.released.push_back(start);
        // The newest stays whatever its size, since a use of that one is the likeliest.
        while !self.released.is_empty()
            && (!self.is_checked || self.released_bytes > QUARANTINE && self.released.len() > 1)
        {
            let oldest = self
                .released
                .pop_front()
                .and_then(|start| self.allocations.remove(&start));
            self.released_bytes -=
                oldest.map_or(0, |(allocation, _)| allocation.size + 2 * RED_ZONE);
        }
        true
    }

    /// Lets kernels reach memory that is someone else's. Returns false if they can already.
    pub fn register(&mut self, start: u64, size: u64, origin: Origin) -> bool {
        let is_new = self.holding(start).is_none();
        if is_new {
            let allocation = Allocation {
                start,
                size,
                origin,
                is_released: false,
                card: 0,
            };
            self.allocations.insert(start, (allocation, None));
        }
        is_new
    }

    pub fn unregister(&mut self, start: u64) -> bool {
        matches!(self.allocations.get(&start), Some((_, None)))
            && self.allocations.remove(&start).is_some()
    }

    pub fn holding(&self, address: u64) -> Option<Allocation> {
        self.nearest(address)
            .filter(|allocation| allocation.holds(address, 1))
    }

    /// The allocation that holds an address, or else the one that is closest to it.
    pub fn nearest(&self, address: u64) -> Option<Allocation> {
        let before = self.allocations.range(..=address).next_back();
        let after = self.allocations.range(address..).next();
        let distance = |it: &Allocation| {
            it.start
                .saturating_sub(address)
                .max(address.saturating_sub(it.end() - 1))
        };
        before
            .into_iter()
            .chain(after)
            .map(|(_, entry)| entry.0)
            .min_by_key(distance)
    }
}

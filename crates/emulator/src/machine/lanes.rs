//! Between a mask, which has a bit for each lane, and a row, which has a word for each.

use crate::machine::wave::{ALL_LANES, LANES, Row};

/// The numbers of a mask's lanes, in order.
#[inline]
pub fn lanes_in(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// A loop of this shape is one that the compiler turns into vector instructions.
#[inline(always)]
pub fn row_of(word: impl Fn(usize) -> u32) -> Row {
    let mut row = [0; LANES];
    for (lane, place) in row.iter_mut().enumerate() {
        *place = word(lane);
    }
    row
}

#[inline(always)]
pub fn all_ones_if(condition: bool) -> u32 {
    0u32.wrapping_sub(condition.into())
}

/// All ones in the mask's lanes, and 0 in the others.
#[inline]
pub fn spread(mask: u64) -> Row {
    const BITS: [u32; 32] = {
        let mut bits = [0; 32];
        let mut lane = 0;
        while lane < 32 {
            bits[lane] = 1 << lane;
            lane += 1;
        }
        bits
    };
    let mut row = [0; LANES];
    for (words, half) in row
        .chunks_exact_mut(32)
        .zip([mask as u32, (mask >> 32) as u32])
    {
        for (word, bit) in words.iter_mut().zip(BITS) {
            *word = all_ones_if(half & bit != 0);
        }
    }
    row
}

/// The lanes whose top bit is set.
#[inline]
pub fn gather(row: &Row) -> u64 {
    #[cfg(not(target_feature = "avx2"))]
    use std::arch::x86_64::{_mm_loadu_ps as load, _mm_movemask_ps as top_bits};
    #[cfg(target_feature = "avx2")]
    use std::arch::x86_64::{_mm256_loadu_ps as load, _mm256_movemask_ps as top_bits};
    const WIDTH: usize = if cfg!(target_feature = "avx2") { 8 } else { 4 };
    // SAFETY: a chunk is as wide as the load, and the instructions are those that this is compiled
    // for.
    let masks = row
        .chunks_exact(WIDTH)
        .map(|words| unsafe { top_bits(load(words.as_ptr().cast())) } as u64);
    masks
        .enumerate()
        .fold(0, |mask, (place, bits)| mask | bits << (place * WIDTH))
}

#[inline(always)]
pub fn lanes_where(holds: impl Fn(usize) -> bool) -> u64 {
    gather(&row_of(|lane| all_ones_if(holds(lane))))
}

/// Writes the mask's lanes.
#[inline]
pub fn blend(to: &mut Row, from: &Row, mask: u64) {
    if mask == ALL_LANES {
        *to = *from;
    } else {
        blend_some(to, from, mask);
    }
}

fn blend_some(to: &mut Row, from: &Row, mask: u64) {
    let chosen = spread(mask);
    *to = row_of(|lane| from[lane] & chosen[lane] | to[lane] & !chosen[lane]);
}

/// With all lanes active, the loop is one that the compiler unrolls.
#[inline(always)]
pub fn for_each_lane(lanes: u64, work: impl FnMut(usize)) {
    if lanes == ALL_LANES {
        (0..LANES).for_each(work)
    } else {
        lanes_in(lanes).for_each(work)
    }
}

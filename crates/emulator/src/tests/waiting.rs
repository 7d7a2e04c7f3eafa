//! Kernels that wait: for their own blocks, and for the host.

use super::support::{Ran, code_object, run_beside};
use crate::machine::Outcome;
use std::time::Duration;

const LONG: Duration = Duration::from_secs(120);
/// The host's flag is the first word at s[6:7], and v2 is 0.
const POLL: &str = "global_load_dword v1, v2, s[6:7] glc";
const UNTIL_SET: &str = "v_cmp_eq_u32 vcc, 0, v1; s_cbranch_vccnz wait";

/// The host sets its flag to 31 when the kernel has waited twice. Also returns how often it did.
fn answered(body: &str, blocks: u32, block: u32) -> (Ran, u32) {
    let mut waits = 0;
    let file = code_object(&format!("v_mov_b32 v2, 0; {body}"));
    let ran = run_beside(&file, blocks * block, block, LONG, |_, flag| {
        waits += 1;
        if waits == 2 {
            unsafe { (flag as *mut u32).write(31) };
        }
    });
    (ran, waits)
}

#[test]
fn each_way_to_poll_lets_the_host_answer() {
    let heartbeat = "global_atomic_add v2, v0, s[6:7] offset:4";
    // It looks through 128 words.
    let scan = "v_add_u32 v2, 4, v2; v_and_b32 v2, 0x1FC, v2";
    for poll in [
        POLL,
        "s_sleep 1; global_load_dword v1, v2, s[6:7]",
        &format!("s_mov_b64 exec, 1; {heartbeat}; {POLL}"),
        &format!("s_mov_b64 exec, 1; {scan}; {POLL}"),
        "v_mov_b32 v4, s6; v_mov_b32 v5, s7; flat_load_dword v1, v[4:5] glc",
        "global_atomic_or v1, v2, v2, s[6:7] glc",
        "buffer_wbinvl1_vol; global_load_dword v1, v2, s[6:7]",
    ] {
        let (ran, waits) = answered(&format!("wait: {poll}; {UNTIL_SET}"), 1, 64);
        assert_eq!(
            (ran.outcome, ran.results[0], waits),
            (Outcome::Done, 31, 2),
            "{poll}"
        );
    }
}

#[test]
fn so_does_a_grid_whose_other_wavefronts_wait_at_barriers() {
    let grid_barrier = "ds_gws_barrier v2 gds";
    let in_first_block = format!("s_cmp_lg_u32 s2, 0; s_cbranch_scc1 met; wait: {POLL}");
    for (body, blocks, block) in [
        (format!("wait: {POLL}; {UNTIL_SET}"), 40, 64),
        (format!("wait: {POLL}; s_barrier; {UNTIL_SET}"), 1, 256),
        (
            format!("{in_first_block}; {UNTIL_SET}; met: {grid_barrier}; {POLL}"),
            9,
            64,
        ),
        // These blocks never cease to move each other on.
        (format!("wait: {POLL}; {grid_barrier}; {UNTIL_SET}"), 3, 64),
    ] {
        let (ran, _) = answered(&body, blocks, block);
        assert_eq!(ran.outcome, Outcome::Done, "{body}");
        assert!(ran.results.iter().all(|it| *it == 31), "{body}");
    }
}

#[test]
fn a_kernel_that_needs_no_help_ends_in_its_first_turn() {
    let counted = |step| {
        format!(
            "s_mov_b32 s8, 20000; again: {step}; s_sub_u32 s8, s8, 1; s_cmp_lg_u32 s8, 0; \
             s_cbranch_scc1 again"
        )
    };
    for body in [
        counted("global_load_dword v1, v2, s[6:7]"),
        counted("s_wakeup; s_sleep 1"),
        counted("s_mov_b64 exec, 1; v_mov_b32 v3, 1; global_atomic_add v1, v2, v3, s[6:7] glc"),
    ] {
        let (ran, waits) = answered(&body, 2, 64);
        assert_eq!((ran.outcome, waits), (Outcome::Done, 0), "{body}");
    }
}

#[test]
fn each_of_a_hundred_blocks_may_wait_for_the_next() {
    for pause in ["s_sleep 1", "s_nop 0"] {
        // Block n sets word n + 1 to one more than word n + 2. The clock counts instructions.
        let body = format!(
            "v_lshlrev_b32 v2, 2, s2; s_cmp_eq_u32 s2, 99; s_cbranch_scc1 last; \
             wait: {pause}; global_load_dword v1, v2, s[6:7] offset:8 glc; {UNTIL_SET}; \
             last: v_add_u32 v1, 1, v1; global_store_dword v2, v1, s[6:7] offset:4; \
             s_memtime s[8:9]; s_cmp_lt_u32 s8, 1000000; s_cselect_b32 s8, -1, 0; \
             v_and_b32 v1, s8, v1"
        );
        let (ran, _) = answered(&body, 100, 64);
        let firsts: Vec<_> = ran.results.into_iter().step_by(64).collect();
        assert_eq!(firsts, (1..=100).rev().collect::<Vec<_>>(), "{pause}");
    }
}

#[test]
fn a_wait_ends_at_the_timeout_and_sees_that_its_memory_was_released() {
    let file = code_object(&format!("v_mov_b32 v2, 0; wait: {POLL}; {UNTIL_SET}"));
    let ran = run_beside(&file, 64, 64, Duration::from_secs(2), |heap, flag| {
        heap.release(flag);
    });
    assert_eq!(ran.outcome, Outcome::TimedOut);
    assert_eq!(ran.reports, ["use-after-release", "kernel-timeout"]);
}

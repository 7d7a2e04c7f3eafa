use super::{assert_lanes, run};
use crate::launch::Outcome;

#[test]
fn global_memory_and_buffers() {
    assert_lanes(&[
        ("v_sub_u32 v2, 0, v0; global_store_byte v0, v2, s[6:7]; global_load_sbyte v1, v0, s[6:7]", |lane| {
            lane.wrapping_neg()
        }),
        ("v_mov_b32 v1, 7; global_store_byte v0, v0, s[6:7]; global_load_ubyte_d16_hi v1, v0, s[6:7]", |lane| {
            lane << 16 | 7
        }),
        ("global_store_byte v0, v0, s[6:7]; s_load_dwordx2 s[8:9], s[6:7], 4; v_mov_b32 v1, s9", |_| 0x0B0A_0908),
        ("v_mov_b32 v2, 3; global_atomic_add v1, v1, v2, s[6:7] glc", |lane| 3 * lane),
        ("v_mov_b32 v2, 3; global_atomic_inc v1, v1, v2, s[6:7] glc", |lane| lane % 4),
        ("v_add_u32 v2, 1, v0; v_mov_b32 v3, 0; global_atomic_cmpswap v1, v1, v[2:3], s[6:7] glc", |lane| lane.min(1)),
        // The buffer has 40 bytes, and so ends within the access of lane 9.
        (
            "s_mov_b64 s[8:9], s[6:7]; s_mov_b32 s10, 40; s_mov_b32 s11, 0x20000; v_lshlrev_b32 v2, 2, v0
             global_store_dword v2, v0, s[6:7]; buffer_load_dwordx2 v[4:5], v2, s[8:11], 0 offen; v_add_u32 v1, v4, v5",
            |lane| [2 * lane + 1, 9, 0][(lane.clamp(8, 10) - 8) as usize],
        ),
    ]);
}

#[test]
fn lds_and_the_stack_also_by_flat_addresses() {
    assert_lanes(&[
        (
            "v_lshlrev_b32 v2, 2, v0; v_mov_b32 v3, 5; ds_write2st64_b32 v2, v0, v3 offset1:2; ds_read_b32 v1, v2 offset:512",
            |_| 5,
        ),
        ("v_mov_b32 v2, 0; ds_write_b32 v2, v2; v_mov_b32 v3, 1.0; ds_add_rtn_f32 v1, v2, v3", |lane| {
            (lane as f32).to_bits()
        }),
        ("v_mov_b32 v2, 0; ds_write_b32 v2, v2; v_add_u32 v3, 1, v0; ds_cmpst_rtn_b32 v1, v2, v0, v3", |lane| lane),
        (
            "ds_write_b8 v0, v0; s_mov_b64 s[8:9], src_shared_base; v_xor_b32 v2, 1, v0; v_mov_b32 v3, s9; flat_load_ubyte v1, v[2:3]",
            |lane| lane ^ 1,
        ),
        (
            "s_mov_b32 s8, 4; scratch_store_dword off, v0, s8; s_mov_b64 s[8:9], src_private_base; v_mov_b32 v2, 4; v_mov_b32 v3, s9; flat_load_ushort v1, v[2:3]",
            |lane| lane,
        ),
    ]);
}

#[test]
fn each_fault_is_told_and_its_sound_twin_is_not() {
    let exchange = |between| {
        format!("v_lshlrev_b32 v2, 2, v0; ds_write_b32 v2, v0; {between}; v_xor_b32 v2, 256, v2; ds_read_b32 v1, v2")
    };
    let cases = [
        (exchange("s_barrier"), vec![]),
        (exchange("s_nop 0"), vec!["unwritten-lds", "lds-race", "lds-race"]),
        // Neighbouring bytes, and one value from all, are no race.
        (
            "v_and_b32 v2, 63, v0; v_lshrrev_b32 v3, 6, v0; v_lshl_add_u32 v2, v2, 2, v3; ds_write_b8 v2, v0".into(),
            vec![],
        ),
        ("ds_write_b32 v1, v1".into(), vec![]),
        ("ds_write_b32 v1, v1; s_barrier; ds_add_u32 v1, v0".into(), vec![]),
        ("ds_write_b32 v1, v0".into(), vec!["lds-race"]),
        ("ds_write_b32 v1, v1 offset:1024".into(), vec!["out-of-bounds"]),
        ("ds_read_b32 v1, v1 offset:1024".into(), vec!["read-in-padding"]),
        ("ds_read_b32 v1, v1 offset:1280".into(), vec!["out-of-bounds"]),
        ("global_load_dword v1, v1, s[6:7] offset:1020".into(), vec![]),
        ("global_load_dword v1, v1, s[6:7] offset:1024".into(), vec!["read-in-padding"]),
        ("global_load_dword v1, v1, s[6:7] offset:2048".into(), vec!["out-of-bounds"]),
        ("global_store_dword v1, v1, s[6:7] offset:-4".into(), vec!["out-of-bounds"]),
        ("v_mov_b32 v2, 0; global_store_dword v[1:2], v1, off".into(), vec!["out-of-bounds"]),
        ("scratch_store_dword v1, v1, off offset:64".into(), vec!["out-of-bounds"]),
    ];
    for (body, reports) in cases {
        let ran = run(&body, 128, 128);
        assert_eq!(
            (ran.outcome, ran.reports),
            (Outcome::Done, reports.into_iter().map(String::from).collect()),
            "{body}"
        );
    }
}

#[test]
fn a_block_may_wait_for_a_later_one() {
    let body = "s_mov_b64 exec, 1; v_mov_b32 v2, 0; v_mov_b32 v3, 1; global_atomic_add v2, v3, s[6:7]
        wait: s_sleep 1; global_load_dword v1, v2, s[6:7]; v_cmp_gt_u32 vcc, 9, v1; s_cbranch_vccnz wait";
    let ran = run(body, 9 * 64, 64);
    assert_eq!((ran.outcome, ran.results.iter().sum::<u32>()), (Outcome::Done, 9 * 9));
}

#[test]
fn an_unknown_instruction_or_a_wild_jump_ends_the_kernel() {
    assert_eq!(run(".long 0xFFFFFFFF", 64, 64).outcome, Outcome::Unsupported);
    assert_eq!(run("s_mov_b64 s[8:9], 0; s_setpc_b64 s[8:9]", 64, 64).outcome, Outcome::Aborted);
}

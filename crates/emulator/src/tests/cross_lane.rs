use super::support::assert_lanes;

#[test]
fn data_parallel_primitives() {
    assert_lanes(&[
        ("v_mov_b32_dpp v1, v0 quad_perm:[1,0,3,2]", |lane| lane ^ 1),
        ("v_mov_b32 v1, 99; v_mov_b32_dpp v1, v0 row_shr:2", |lane| {
            if lane % 16 < 2 { 99 } else { lane - 2 }
        }),
        (
            "v_mov_b32 v1, 99; v_mov_b32_dpp v1, v0 row_shl:1 bound_ctrl:1",
            |lane| if lane % 16 == 15 { 0 } else { lane + 1 },
        ),
        ("v_mov_b32_dpp v1, v0 wave_ror:1", |lane| (lane + 63) % 64),
        ("v_mov_b32_dpp v1, v0 row_mirror bank_mask:0x1", |lane| {
            if lane % 16 < 4 {
                lane + 15 - 2 * (lane % 16)
            } else {
                0
            }
        }),
        (
            "v_add_u32_dpp v1, v0, v0 row_bcast:15 row_mask:0xA",
            |lane| {
                if lane / 16 % 2 == 1 {
                    lane + lane / 16 * 16 - 1
                } else {
                    0
                }
            },
        ),
        ("v_mov_b32_dpp v1, v0 row_bcast:31 row_mask:0xC", |lane| {
            if lane < 32 { 0 } else { 31 }
        }),
    ]);
}

#[test]
fn shuffles_and_single_lanes() {
    assert_lanes(&[
        (
            "v_lshlrev_b32 v2, 2, v0; ds_bpermute_b32 v1, v2, v0 offset:132",
            |lane| (lane + 33) % 64,
        ),
        (
            "v_lshlrev_b32 v2, 2, v0; ds_permute_b32 v1, v2, v0 offset:4",
            |lane| (lane + 63) % 64,
        ),
        ("ds_swizzle_b32 v1, v0 offset:swizzle(SWAP,8)", |lane| {
            lane ^ 8
        }),
        (
            "v_mbcnt_lo_u32_b32 v1, -1, 0; v_mbcnt_hi_u32_b32 v1, -1, v1",
            |lane| lane,
        ),
        (
            "v_readlane_b32 s8, v0, 50; v_writelane_b32 v1, s8, 3",
            |lane| if lane == 3 { 50 } else { 0 },
        ),
        (
            "s_lshl_b64 exec, 1, 40; v_readfirstlane_b32 s8, v0; s_mov_b64 exec, -1; \
             v_mov_b32 v1, s8",
            |_| 40,
        ),
    ]);
}

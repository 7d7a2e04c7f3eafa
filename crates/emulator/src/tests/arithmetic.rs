use super::support::{assert_lanes, assert_results};

const ONE: u32 = 0x3F80_0000;
const NAN: u32 = 0x7FC0_0000;
const MINUS_ONE: u32 = u32::MAX;

const fn f(value: f32) -> u32 {
    value.to_bits()
}

#[test]
fn scalars_and_branches() {
    assert_lanes(&[
        (
            "s_add_u32 s8, -1, 2; s_addc_u32 s8, s8, 10; v_mov_b32 v1, s8",
            |_| 12,
        ),
        (
            "s_sub_u32 s8, 1, 2; s_subb_u32 s8, 10, 3; v_mov_b32 v1, s8",
            |_| 6,
        ),
        (
            "s_mov_b32 s8, 0xF00; s_bfe_i32 s8, s8, 0x40008; v_mov_b32 v1, s8",
            |_| MINUS_ONE,
        ),
        (
            "s_lshl_b64 s[8:9], 3, 33; s_ff1_i32_b64 s8, s[8:9]; v_mov_b32 v1, s8",
            |_| 33,
        ),
        ("s_mul_hi_i32 s8, -2, 0x7FFFFFFF; v_mov_b32 v1, s8", |_| {
            MINUS_ONE
        }),
        (
            "s_movk_i32 s8, 0xFFFE; s_cmpk_lt_i32 s8, 1; s_cselect_b32 s8, 4, 5; v_mov_b32 v1, s8",
            |_| 4,
        ),
        (
            "s_mov_b32 s8, 5; again: v_add_u32 v1, v1, v0; s_sub_i32 s8, s8, 1; \
             s_cmp_lg_u32 s8, 0; s_cbranch_scc1 again",
            |lane| 5 * lane,
        ),
        (
            "v_cmp_gt_u32 vcc, 40, v0; s_and_saveexec_b64 s[8:9], vcc; v_mov_b32 v1, 1",
            |lane| (lane < 40).into(),
        ),
        (
            "s_call_b64 s[8:9], inner; s_branch over; inner: v_mov_b32 v1, 9; \
             s_setpc_b64 s[8:9]; over:",
            |_| 9,
        ),
        (
            "v_mov_b32 v5, v0; s_set_gpr_idx_on 3, gpr_idx(SRC0); v_mov_b32 v1, v2; \
             s_set_gpr_idx_off",
            |lane| lane,
        ),
    ]);
}

#[test]
fn integers_and_carries() {
    assert_results(&[
        ("v_mul_hi_u32 v1, v2, v3", [MINUS_ONE, 16, 0], 15),
        ("v_mad_i32_i24 v1, v2, v3, v4", [0x01FF_FFFF, 5, 7], 2),
        ("v_add_u32 v1, v2, v3 clamp", [MINUS_ONE, 5, 0], MINUS_ONE),
        ("v_sub_i32 v1, v2, v3 clamp", [1 << 31, 5, 0], 1 << 31),
        ("v_bfi_b32 v1, v2, v3, v4", [0xFF00, 0x1234, 0x5678], 0x1278),
        (
            "v_alignbit_b32 v1, v2, v3, v4",
            [0x12, 0x3400_0000, 24],
            0x1234,
        ),
        (
            "v_perm_b32 v1, v2, v3, v4",
            [0x4433_2211, 0x8877_6655, 0x0C0D_0400],
            0x00FF_1155,
        ),
        ("v_med3_i32 v1, v2, v3, v4", [MINUS_ONE, 7, 3], 3),
        ("v_ffbh_u32 v1, v2", [0; 3], MINUS_ONE),
        (
            "v_add_co_u32 v1, vcc, v2, v3; v_addc_co_u32 v1, vcc, v1, v4, vcc",
            [MINUS_ONE, 3, 10],
            13,
        ),
        (
            "v_mad_u64_u32 v[6:7], s[8:9], v2, v3, 0; v_mov_b32 v1, v7",
            [1 << 31, 6, 0],
            3,
        ),
        (
            "v_ashrrev_i64 v[6:7], 36, v[2:3]; v_mov_b32 v1, v6",
            [0, 1 << 31, 0],
            0xF800_0000,
        ),
    ]);
}

#[test]
fn floats_with_their_modes() {
    assert_results(&[
        // (1 + 2^-12)^2 - 1 keeps its last term only if it is rounded once.
        (
            "v_fma_f32 v1, v2, v2, -v3",
            [ONE + 0x800, ONE, 0],
            f(1.0 / 2048.0 + 1.0 / 16_777_216.0),
        ),
        (
            "v_mad_f32 v1, v2, v2, -v3",
            [ONE + 0x800, ONE, 0],
            f(1.0 / 2048.0),
        ),
        ("v_add_f32 v1, v2, v3", [1, 2, 0], 3),
        (
            "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0; v_add_f32 v1, v2, v3",
            [1, 2, 0],
            0,
        ),
        (
            "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1; v_add_f32 v1, v2, v3",
            [ONE, f(1e-20), 0],
            ONE + 1,
        ),
        ("v_max_f32 v1, v2, v3", [NAN, f(-2.0), 0], f(-2.0)),
        ("v_min_f32 v1, v2, v3", [0, f(-0.0), 0], f(-0.0)),
        ("v_add_f32 v1, v2, v3 clamp", [ONE, ONE, 0], ONE),
        ("v_add_f32 v1, v2, v3 clamp", [NAN, ONE, 0], 0),
        ("v_sub_f32 v1, -|v2|, 0.5", [f(-3.0), 0, 0], f(-3.5)),
        ("v_rndne_f32 v1, v2", [f(2.5), 0, 0], f(2.0)),
        ("v_ldexp_f32 v1, v2, v3", [ONE, -149i32 as u32, 0], 1),
        ("v_exp_f32 v1, v2", [f(3.0), 0, 0], f(8.0)),
        ("v_sin_f32 v1, v2", [f(0.25), 0, 0], ONE),
        (
            "v_add_f64 v[6:7], v[2:3], 1.0; v_mov_b32 v1, v7",
            [0, 0x4000_0000, 0],
            0x4008_0000,
        ),
    ]);
}

#[test]
fn conversions_and_comparisons() {
    assert_results(&[
        ("v_cvt_i32_f32 v1, v2", [f(-1e20), 0, 0], 1 << 31),
        ("v_cvt_u32_f32 v1, v2", [NAN, 0, 0], 0),
        ("v_cvt_f16_f32 v1, v2", [f(2049.0), 0, 0], 0x6800),
        ("v_cvt_f16_f32 v1, v2", [f(65520.0), 0, 0], 0x7C00),
        ("v_cvt_f32_f16 v1, v2", [1, 0, 0], f(1.0 / 16_777_216.0)),
        (
            "v_cvt_pkrtz_f16_f32 v1, v2, v3",
            [f(2051.0), f(1e9), 0],
            0x7BFF_6801,
        ),
        (
            "v_cmp_nlt_f32 vcc, v2, v3; v_cndmask_b32 v1, 0, 1, vcc",
            [NAN, ONE, 0],
            1,
        ),
        (
            "v_cmp_lg_f32 vcc, v2, v3; v_cndmask_b32 v1, 0, 1, vcc",
            [NAN, ONE, 0],
            0,
        ),
        (
            "v_cmp_class_f32 vcc, v2, v3; v_cndmask_b32 v1, 0, 1, vcc",
            [1, 1 << 7, 0],
            1,
        ),
        (
            "v_cmpx_lt_i32 vcc, v2, v3; v_mov_b32 v1, 5",
            [1, MINUS_ONE, 0],
            0,
        ),
    ]);
}

#[test]
fn halves_parts_and_dot_products() {
    assert_results(&[
        (
            "v_pk_add_f16 v1, v2, v3",
            [0x4000_3C00, 0x3C00_3C00, 0],
            0x4200_4000,
        ),
        (
            "v_pk_mul_f16 v1, v2, v3 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[1,0]",
            [0x4000_3C00, 0x3C00_3C00, 0],
            0xBC00_4000,
        ),
        (
            "v_pk_sub_u16 v1, v2, v3 clamp",
            [0x0005_0001, 0x0002_0002, 0],
            0x0003_0000,
        ),
        (
            "v_fma_mix_f32 v1, v2, v3, v4 op_sel:[1,0,0] op_sel_hi:[1,0,0]",
            [0x4000_0000, f(3.0), ONE],
            f(7.0),
        ),
        (
            "v_dot4_i32_i8 v1, v2, v3, v4",
            [0xFF02_0304, 0x0501_0101, 100],
            104,
        ),
        (
            "v_dot8_u32_u4 v1, v2, v3, v4",
            [0x1111_111F, 0x2222_2222, 1],
            45,
        ),
        (
            "v_dot2_f32_f16 v1, v2, v3, v4",
            [0x4000_3C00, 0x4200_4000, ONE],
            f(9.0),
        ),
        (
            "v_add_u32_sdwa v1, sext(v2), v3 src0_sel:BYTE_1 src1_sel:WORD_1",
            [0xFF00, 0x0005_0000, 0],
            4,
        ),
        (
            "v_mov_b32 v1, v4; v_mov_b32_sdwa v1, v2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE",
            [0xAB, 0, 0x1122_3344],
            0x11AB_3344,
        ),
    ]);
}

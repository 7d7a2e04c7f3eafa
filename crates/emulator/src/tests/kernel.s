// The body starts with the thread's number in v0, the block's in s2, 0 in v1, and 1024 zeroed bytes
// at s[6:7]. What it leaves in v1 is the thread's result. Block n writes its results from 64 n on.
.text
.globl test
.p2align 8
.type test, @function
test:
    s_load_dwordx4 s[4:7], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v1, 0
    BODY
    s_mov_b64 exec, -1
    v_lshl_add_u32 v0, s2, 6, v0
    v_lshlrev_b32 v0, 2, v0
    global_store_dword v0, v1, s[4:5]
    s_endpgm

.rodata
.p2align 6
.amdhsa_kernel test
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_group_segment_fixed_size 1024
    .amdhsa_private_segment_fixed_size 64
    .amdhsa_float_denorm_mode_32 3
    .amdhsa_next_free_vgpr 16
    .amdhsa_next_free_sgpr 16
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: test
    .symbol: test.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 1024
    .private_segment_fixed_size: 64
    .wavefront_size: 64
    .sgpr_count: 16
    .vgpr_count: 16
    .max_flat_workgroup_size: 256
.end_amdgpu_metadata

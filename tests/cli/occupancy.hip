// A kernel for each thing that bounds occupancy. They need no header, so any clang takes them.
#define GLOBAL __attribute__((global))
#define BOUND(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define LANE __builtin_amdgcn_workitem_id_x()

template <int Floats>
__attribute__((device, always_inline)) void use_lds(float* data) {
  __attribute__((shared)) volatile float tile[Floats];
  tile[LANE] = *data;
  *data = tile[LANE + 1];
}

GLOBAL void plain(float* data) { data[LANE] *= 2; }
GLOBAL BOUND(64) void one_wavefront() {}
GLOBAL BOUND(128) void barriers() {}
GLOBAL BOUND(256) void some_vgprs() { asm volatile("" ::: "v37"); }
GLOBAL BOUND(256) void many_vgprs() { asm volatile("" ::: "v130"); }
GLOBAL BOUND(256) void many_sgprs() { asm volatile("" ::: "s90"); }
GLOBAL BOUND(256) void some_lds(float* data) { use_lds<3000>(data); }
GLOBAL BOUND(64) void much_lds(float* data) { use_lds<10000>(data); }

GLOBAL __attribute__((amdgpu_num_vgpr(24))) void spills(volatile float* data) {
  float held[48];
#pragma unroll
  for (int i = 0; i < 48; i++) held[i] = data[LANE + i];
#pragma unroll
  for (int i = 0; i < 48; i++) data[LANE + i] = held[47 - i];
}

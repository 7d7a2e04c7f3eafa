__device__ inline void never_used() { asm volatile("wgmma.commit_group.sync.aligned;"); }

__global__ void newer_cards(unsigned* x) {
  asm volatile("wgmma.fence.sync.aligned;");               // stops: tensor cores of a newer
  asm volatile("cp.async.bulk.commit_group;");             // stops: (TMA)
  asm volatile("barrier.cluster.arrive;");                 // stops: needs clusters
  asm("vmad.u32.u32.u32.sat %0, %0, %0, %0;" : "+r"(*x));  // stops: .sat has no translation
  asm("add.u32.twice %0, %0, 1;" : "+r"(*x));              // stops: has no translation
  asm("mov.u32 %0, %%smid;" : "=r"(*x));                   // stops: %smid has no translation
}

__global__ void merges(int* out) {
  asm("vadd.s32.s32.s32.sat %0.h1, %0, %0, %0;" : "+r"(*out));  // stops: has no translation
}

#include <THC/THC.h>

extern THCState* state;

// a is 3 x 4 in a stride of 5, and c is 3 x 2 in a stride of 4. b is 2 x 4, and is used transposed.
extern "C" void products(float* a, float* b, float* c, float** a_b_c, float* x, float* y,
                         float* dot) {
  THCudaBlas_Sgemm(state, 'n', 't', 3, 2, 4, 2.0f, a, 5, b, 2, 1.0f, c, 4);
  THCudaBlas_SgemmBatched(state, 'n', 't', 3, 2, 4, 3.0f, (const float**)a_b_c, 5,
                          (const float**)a_b_c + 1, 2, 1.0f, a_b_c + 2, 4, 1);
  THCudaBlas_SgemmStridedBatched(state, 'n', 't', 3, 2, 4, 1.0f, a, 5, 0, b, 2, 0, 1.0f, c, 4, 0,
                                 2);
  THCudaBlas_Sgemv(state, 't', 3, 4, 1.0f, a, 5, x, 2, 0.0f, y, 1);
  *dot = THCudaBlas_Sdot(state, 3, x, 2, x + 1, 2);
  THCudaBlas_Sger(state, 3, 2, 1.0f, x, 1, x, 2, c, 4);
}

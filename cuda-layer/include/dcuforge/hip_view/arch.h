// HIP's libraries would take their branches for NVIDIA's cards.
#pragma GCC system_header

DCUFORGE_KEEP(__CUDA_ARCH__)

#ifdef DCUFORGE_HIP_VIEW
#undef __CUDA_ARCH__
#endif

__global__ void for_new_cards(int* out) {
#if __CUDA_ARCH__ >= 800
  *out = 1;
#endif
}

__global__ void for_one_old_card(int* out) {  // stops: the guard at guards.cu:8 hides this code
#if __CUDA_ARCH__ == 750
  *out = 2;
#endif
}

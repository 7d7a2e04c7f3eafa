"""Writes random kernels whose results CUDA defines, and runs them."""

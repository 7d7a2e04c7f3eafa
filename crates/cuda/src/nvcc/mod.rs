//! nvcc's command line.

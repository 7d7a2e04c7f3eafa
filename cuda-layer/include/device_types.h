// The ways to round.
#ifndef __DEVICE_TYPES_H__
#define __DEVICE_TYPES_H__
#pragma GCC system_header

enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

#endif

#include <cuda_runtime.h>

__global__ void scale(float *values, float by) { values[threadIdx.x] *= by; }

extern "C" int gpus() {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

// Computes y = 3x + y on each GPU of the targets named as arguments, and compares with the CPU.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

__global__ void saxpy(const float* x, float* y) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = 3.0f * x[i] + y[i];
}

static void must(hipError_t status, const char* step) {
    if (status == hipSuccess) return;
    std::printf("%s: %s\n", step, hipGetErrorString(status));
    std::exit(1);
}

static bool matches_cpu() {
    const unsigned count = 1 << 16;
    const size_t bytes = count * sizeof(float);
    // Small whole numbers, so that the result is exact.
    std::vector<float> x(count), y(count), result(count);
    for (unsigned i = 0; i < count; ++i) x[i] = i % 251, y[i] = i % 127;
    float *gpu_x, *gpu_y;
    must(hipMalloc(&gpu_x, bytes), "hipMalloc");
    must(hipMalloc(&gpu_y, bytes), "hipMalloc");
    must(hipMemcpy(gpu_x, x.data(), bytes, hipMemcpyHostToDevice), "hipMemcpy");
    must(hipMemcpy(gpu_y, y.data(), bytes, hipMemcpyHostToDevice), "hipMemcpy");
    hipLaunchKernelGGL(saxpy, dim3(count / 256), dim3(256), 0, 0, gpu_x, gpu_y);
    must(hipGetLastError(), "kernel launch");
    must(hipMemcpy(result.data(), gpu_y, bytes, hipMemcpyDeviceToHost), "hipMemcpy");
    for (unsigned i = 0; i < count; ++i)
        if (result[i] != 3.0f * x[i] + y[i]) return false;
    return true;
}

int main(int argc, char** argv) {
    int devices = 0;
    must(hipGetDeviceCount(&devices), "hipGetDeviceCount");
    for (int device = 0; device < devices; ++device) {
        hipDeviceProp_t properties;
        must(hipGetDeviceProperties(&properties, device), "hipGetDeviceProperties");
        bool wanted = argc == 1;
        for (int i = 1; i < argc; ++i)
            wanted |= std::string(properties.gcnArchName).rfind(argv[i], 0) == 0;
        if (!wanted) continue;
        must(hipSetDevice(device), "hipSetDevice");
        const bool good = matches_cpu();
        std::printf("GPU %d %s the CPU\n", device, good ? "matches" : "differs from");
        if (!good) return 1;
    }
}

// One HIP kernel, with the two declarations that HIP's headers would supply.
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);

extern "C" __attribute__((global)) void step(unsigned* state) {
    *state = *state * 1664525u + 1013904223u;
}

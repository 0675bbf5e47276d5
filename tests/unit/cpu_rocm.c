/* HIP, rocRAND and rocBLAS on the CPU, with two "GPUs". FAULT makes the second compute wrongly. */
#include <stdlib.h>
#include <string.h>

static int device;
static int faulty(const char *part) { return device == 1 && !strcmp(getenv("FAULT"), part); }

int hipGetDeviceCount(int *count) { return *count = 2, 0; }
int hipSetDevice(int chosen) { return device = chosen, 0; }
int hipDeviceSynchronize(void) { return 0; }
int hipMalloc(void **pointer, size_t size) { return !(*pointer = malloc(size)); }
int hipMemcpy(void *to, const void *from, size_t size, int kind) { return !memcpy(to, from, size); }

int rocrand_create_generator(long *generator, int kind) { return *generator = kind, 0; }
int rocrand_generate(long generator, unsigned *out, size_t count) {
    unsigned point = 0;
    for (size_t n = 0; n < count; n++) {
        if (generator == 501) out[n] = point + (faulty("sobol") && n % 999 == 0);
        else out[n] = (unsigned)mrand48() | (faulty("xorwow") << 7);
        point ^= 0x80000000u >> __builtin_ctzl(~n);
    }
    return 0;
}

int rocblas_create_handle(void **handle) { return 0; }
int rocblas_sgemm(void *handle, int ta, int tb, int m, int n, int k, float *alpha, float *a, int lda,
                  float *b, int ldb, float *beta, float *c, int ldc) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++) {
            float sum = faulty("gemm") && i == 128;
            for (int l = 0; l < k; l++) sum += a[i + l * lda] * b[l + j * ldb];
            c[i + j * ldc] = *alpha * sum;
        }
    return 0;
}

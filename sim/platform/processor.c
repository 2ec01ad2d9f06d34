/* What differs between processors: the kernels that they have, and their floating-point mode. */
#include "platform/processor.h"

#include "platform/compiler.h"

#include <varve/base.h>

const char *varve_kernel_name(varve_kernel kernel) {
    static const char *const names[] = {"auto", "reference", "scalar", "avx2", "avx512", "neon"};
    return (size_t)kernel < VARVE_COUNT(names) ? names[kernel] : NULL;
}

#if defined(__x86_64__)

static const uint64_t standard_mode = 0x1f80;

static uint64_t get_mode(void) {
    return __builtin_ia32_stmxcsr();
}

static void set_mode(uint64_t mode) {
    __builtin_ia32_ldmxcsr((uint32_t)mode);
}

static bool has_wide_kernel(varve_kernel kernel) {
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return avx2 && (kernel == VARVE_KERNEL_AVX2 || (kernel == VARVE_KERNEL_AVX512 && avx512));
}

#elif defined(__aarch64__)

static const uint64_t standard_mode = 0;

static uint64_t get_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static void set_mode(uint64_t mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}

static bool has_wide_kernel(varve_kernel kernel) {
    return kernel == VARVE_KERNEL_NEON;
}

#elif defined(__wasm__)

/* WebAssembly has only the standard mode. */
static const uint64_t standard_mode = 0;

static uint64_t get_mode(void) {
    return standard_mode;
}

static void set_mode(uint64_t mode) {
    (void)mode;
}

static bool has_wide_kernel(varve_kernel kernel) {
    (void)kernel;
    return false;
}

#else
#error "Varve's bits are proven only on x86-64, AArch64 and WebAssembly"
#endif

bool varve_kernel_available(varve_kernel kernel) {
    return (unsigned)kernel <= VARVE_KERNEL_SCALAR || has_wide_kernel(kernel);
}

uint64_t platform_float_enter(void) {
    uint64_t mode = get_mode();
    set_mode(standard_mode);
    return mode;
}

void platform_float_leave(uint64_t mode) {
    set_mode(mode);
}

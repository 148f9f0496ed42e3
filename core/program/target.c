#include "core/program/target.h"

#include "core/base/error.h"
#include "core/base/spelling.h"

enum { KIB = 1024 };

/* libm's functions take one lane at a time, so a CPU is faster with most of them decomposed. Its
 * pow is kept for being exact where the result is, as in 3 ** 2. */
#define CPU(register_bytes, registers)                                                            \
  .has_threads = TRUE, .max_private_bytes = 16 * KIB * KIB, .vector_alu = TRUE,                   \
  .vector_bytes = (register_bytes), .vector_registers = (registers), .max_access_bytes = 4 * KIB, \
  .native_functions = OPS(POW), .native_in_float64 = OPS(SIN)

#define GPU(threads, local_kib)                                                             \
  .has_work_groups = TRUE, .max_local_size = (threads), .max_local_bytes = (local_kib)*KIB, \
  .max_private_bytes = KIB, .vector_bytes = 4, .max_access_bytes = 16, .aligned_access = TRUE

static const Target all_targets[] = {
    {"cpu-avx512", "x86-64 with 512-bit vectors", "llvm", CPU(64, 32), .masked_access = TRUE},
    {"cpu-avx2", "x86-64 with 256-bit vectors", "llvm", CPU(32, 16), .masked_access = TRUE},
    {"cpu-sse", "Any CPU, with 128-bit vectors", "llvm", CPU(16, 16)},
    {"cpu-neon", "AArch64 with 128-bit vectors", "llvm", CPU(16, 32)},
    {"opencl", "An OpenCL device", "opencl", GPU(256, 32), .prefers_if = TRUE,
     .native_functions = OPS_TRANSCENDENTAL},
    {"opencl-image", "An OpenCL device that keeps float32 buffers in images", "opencl",
     GPU(256, 32), .prefers_if = TRUE, .native_functions = OPS_TRANSCENDENTAL, .uses_images = TRUE},
    {"cuda", "An NVIDIA GPU with tensor cores", "cuda", GPU(1024, 48), .tensor_cores = "cuda",
     .has_float16 = TRUE},
    {"metal", "An Apple GPU with SIMD-group matrices", "interp", GPU(1024, 32), .prefers_if = TRUE,
     .tensor_cores = "metal", .native_functions = OPS_TRANSCENDENTAL, .has_float16 = TRUE},
    {"amd-cdna", "An AMD Instinct GPU with 64-thread matrix cores", "interp", GPU(1024, 64),
     .tensor_cores = "amd-cdna", .has_float16 = TRUE},
    {"amd-rdna3", "An AMD Radeon GPU with RDNA3 matrix cores", "interp", GPU(1024, 64),
     .tensor_cores = "amd-rdna3", .has_float16 = TRUE},
    {"amd-rdna4", "An AMD Radeon GPU with RDNA4 matrix cores", "interp", GPU(1024, 64),
     .tensor_cores = "amd-rdna4", .has_float16 = TRUE},
    {"intel", "An Intel GPU with XMX matrix engines", "interp", GPU(256, 32), .prefers_if = TRUE,
     .tensor_cores = "intel", .native_functions = OPS_TRANSCENDENTAL, .has_float16 = TRUE},
    {"apple-amx", "An Apple CPU with its matrix coprocessor", "interp", CPU(16, 32),
     .tensor_cores = "apple-amx"},
    {"vulkan", "A Vulkan device, for GLSL and NIR", "interp", GPU(128, 16), .prefers_if = TRUE},
};

const Target *targets(guint *count) {
  *count = G_N_ELEMENTS(all_targets);
  return all_targets;
}

static const char *host_target_name(void) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl"))
    return "cpu-avx512";
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return "cpu-avx2";
#elif defined(__aarch64__)
  return "cpu-neon";
#endif
  return "cpu-sse";
}

const Target *target_find(const char *name, GError **error) {
  const char *resolved = g_str_equal(name, "cpu") ? host_target_name() : name;
  Spelling spelling = {.typed = name};
  spelling_offer(&spelling, "cpu");
  for (guint i = 0; i < G_N_ELEMENTS(all_targets); i++) {
    if (g_str_equal(all_targets[i].name, resolved))
      return &all_targets[i];
    spelling_offer(&spelling, all_targets[i].name);
  }
  g_autofree char *hint = spelling_hint(&spelling);
  fail(error, ERROR_INPUT, "unknown target '%s' (see --list targets)%s", name, hint);
  return NULL;
}

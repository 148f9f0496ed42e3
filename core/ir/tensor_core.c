#include "core/ir/tensor_core.h"

#include <string.h>

/* Each shape is M, N, K, the threads, and the layouts of A, B and C. */
/* clang-format off */
#define SHAPE(m_, n_, k_, threads_, ...) \
  .m = (m_), .n = (n_), .k = (k_), .threads = (threads_), .layouts = {__VA_ARGS__}

#define METAL SHAPE(8, 8, 8, 32, \
  {"k1 m0 m1 k2 m2", "k0"}, {"n1 k0 k1 n2 k2", "n0"}, {"n1 m0 m1 n2 m2", "n0"})

#define CUDA(k, k_threads, a_elements, b_elements) SHAPE(16, 8, k, 32, \
  {k_threads " m0 m1 m2", a_elements}, {k_threads " n0 n1 n2", b_elements}, \
  {"n1 n2 m0 m1 m2", "n0 m3"})
#define CUDA_K8      CUDA(8, "k1 k2", "k0 m3", "k0")
#define CUDA_K8_TF32 CUDA(8, "k0 k1", "m3 k2", "k2")
#define CUDA_K16     CUDA(16, "k1 k2", "k0 m3 k3", "k0 k3")
#define CUDA_K32     CUDA(32, "k2 k3", "k0 k1 m3 k4", "k0 k1 k4")

#define AMD(k, threads, k_threads, k_elements, m_threads, m_elements) SHAPE(16, 16, k, threads, \
  {"m0 m1 m2 m3 " k_threads, k_elements}, {"n0 n1 n2 n3 " k_threads, k_elements}, \
  {"n0 n1 n2 n3 " m_threads, m_elements})
#define CDNA_K16  AMD(16, 64, "k2 k3", "k0 k1", "m2 m3", "m0 m1")
#define CDNA_K32  AMD(32, 64, "k3 k4", "k0 k1 k2", "m2 m3", "m0 m1")
#define CDNA_K128 AMD(128, 64, "k5 k6", "k0 k1 k2 k3 k4", "m2 m3", "m0 m1")
#define RDNA3     AMD(16, 32, "--", "k0 k1 k2 k3", "m0", "m1 m2 m3")
#define RDNA4     AMD(16, 32, "k2", "k0 k1 k3", "m3", "m0 m1 m2")

#define INTEL SHAPE(8, 8, 16, 8, \
  {"k1 k2 k3", "k0 m0 m1 m2"}, {"n0 n1 n2", "k0 k1 k2 k3"}, {"n0 n1 n2", "m0 m1 m2"})

#define AMX SHAPE(16, 16, 1, 1, \
  {"", "m0 m1 m2 m3"}, {"", "n0 n1 n2 n3"}, {"", "n0 n1 n2 n3 m0 m1 m2 m3"})

#define TYPES(in, out) .input = TYPE_##in, .output = TYPE_##out

/* Within a family, narrow inputs and deep tiles come first. */
static const TensorCore cores[] = {
  {"metal_8x8x8_f16_f32",      "metal",     METAL,        TYPES(FLOAT16, FLOAT32)},
  {"metal_8x8x8_f16_f16",      "metal",     METAL,        TYPES(FLOAT16, FLOAT16)},
  {"metal_8x8x8_bf16_f32",     "metal",     METAL,        TYPES(BFLOAT16, FLOAT32)},
  {"metal_8x8x8_f32_f32",      "metal",     METAL,        TYPES(FLOAT32, FLOAT32)},
  {"cuda_16x8x32_e4m3_f32",    "cuda",      CUDA_K32,     TYPES(FP8E4M3, FLOAT32)},
  {"cuda_16x8x32_e5m2_f32",    "cuda",      CUDA_K32,     TYPES(FP8E5M2, FLOAT32)},
  {"cuda_16x8x16_f16_f32",     "cuda",      CUDA_K16,     TYPES(FLOAT16, FLOAT32)},
  {"cuda_16x8x16_f16_f16",     "cuda",      CUDA_K16,     TYPES(FLOAT16, FLOAT16)},
  {"cuda_16x8x16_bf16_f32",    "cuda",      CUDA_K16,     TYPES(BFLOAT16, FLOAT32)},
  {"cuda_16x8x8_f16_f32",      "cuda",      CUDA_K8,      TYPES(FLOAT16, FLOAT32)},
  {"cuda_16x8x8_f16_f16",      "cuda",      CUDA_K8,      TYPES(FLOAT16, FLOAT16)},
  {"cuda_16x8x8_tf32_f32",     "cuda",      CUDA_K8_TF32, TYPES(FLOAT32, FLOAT32),
   .rounds_inputs = TRUE},
  {"cdna_16x16x128_e4m3_f32",  "amd-cdna",  CDNA_K128,    TYPES(FP8E4M3, FLOAT32)},
  {"cdna_16x16x128_e5m2_f32",  "amd-cdna",  CDNA_K128,    TYPES(FP8E5M2, FLOAT32)},
  {"cdna_16x16x32_e4m3_f32",   "amd-cdna",  CDNA_K32,     TYPES(FP8E4M3, FLOAT32)},
  {"cdna_16x16x32_e5m2_f32",   "amd-cdna",  CDNA_K32,     TYPES(FP8E5M2, FLOAT32)},
  {"cdna_16x16x32_f16_f32",    "amd-cdna",  CDNA_K32,     TYPES(FLOAT16, FLOAT32)},
  {"cdna_16x16x32_bf16_f32",   "amd-cdna",  CDNA_K32,     TYPES(BFLOAT16, FLOAT32)},
  {"cdna_16x16x16_f16_f32",    "amd-cdna",  CDNA_K16,     TYPES(FLOAT16, FLOAT32)},
  {"cdna_16x16x16_bf16_f32",   "amd-cdna",  CDNA_K16,     TYPES(BFLOAT16, FLOAT32)},
  {"rdna3_16x16x16_f16_f32",   "amd-rdna3", RDNA3,        TYPES(FLOAT16, FLOAT32)},
  {"rdna3_16x16x16_f16_f16",   "amd-rdna3", RDNA3,        TYPES(FLOAT16, FLOAT16)},
  {"rdna3_16x16x16_bf16_f32",  "amd-rdna3", RDNA3,        TYPES(BFLOAT16, FLOAT32)},
  {"rdna4_16x16x16_f16_f32",   "amd-rdna4", RDNA4,        TYPES(FLOAT16, FLOAT32)},
  {"rdna4_16x16x16_f16_f16",   "amd-rdna4", RDNA4,        TYPES(FLOAT16, FLOAT16)},
  {"rdna4_16x16x16_bf16_f32",  "amd-rdna4", RDNA4,        TYPES(BFLOAT16, FLOAT32)},
  {"intel_8x8x16_f16_f32",     "intel",     INTEL,        TYPES(FLOAT16, FLOAT32)},
  {"amx_16x16x1_f32_f32",      "apple-amx", AMX,          TYPES(FLOAT32, FLOAT32)},
};
/* clang-format on */

/* A bit takes a letter, a digit and a space. */
enum { BIT_TEXT = 3 };

const TensorCore *tensor_cores(guint *count) {
  *count = G_N_ELEMENTS(cores);
  return cores;
}

const TensorCore *tensor_core_find(const char *name) {
  for (guint i = 0; name != NULL && i < G_N_ELEMENTS(cores); i++)
    if (g_str_equal(cores[i].name, name))
      return &cores[i];
  return NULL;
}

static gsize count_bits(const char *bits) {
  return (strlen(bits) + 1) / BIT_TEXT;
}

guint tensor_core_elements(const TensorCore *core, WmmaOperand operand) {
  return 1U << count_bits(core->layouts[operand].element_bits);
}

static void scatter_bits(const char *bits, guint number, TilePosition *position) {
  for (gsize i = 0; number >> i != 0 && i < count_bits(bits); i++) {
    const char *bit = bits + i * BIT_TEXT;
    if (bit[0] == '-' || (number >> i & 1) == 0)
      continue;
    guint *coordinate = bit[0] == 'm' ? &position->m : bit[0] == 'n' ? &position->n : &position->k;
    *coordinate |= 1U << (bit[1] - '0');
  }
}

TilePosition tensor_core_position(const TensorCore *core, WmmaOperand operand, guint thread,
                                  guint element) {
  TilePosition position = {0};
  scatter_bits(core->layouts[operand].thread_bits, thread, &position);
  scatter_bits(core->layouts[operand].element_bits, element, &position);
  return position;
}

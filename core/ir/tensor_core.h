/* Tensor cores: D = A @ B + C on an M×K and a K×N tile, spread over the threads of a warp. */
#pragma once

#include "core/ir/dtype.h"

typedef enum { OPERAND_A, OPERAND_B, OPERAND_C, N_OPERANDS } WmmaOperand;

/* Every layout only moves bits about. It is written as two strings, for the thread's number and the
 * element's, lowest bit first: "k1 k2 m0" says that bit 0 is bit 1 of k, and so on. "--" is a bit
 * that picks between copies. */
typedef struct {
  const char *thread_bits, *element_bits;
} WmmaLayout;

typedef struct {
  const char *name;   /* what a WMMA node holds */
  const char *family; /* the name of the target that has it */
  guint m, n, k, threads;
  ScalarType input, output;
  WmmaLayout layouts[N_OPERANDS]; /* D is laid out like C */
  gboolean rounds_inputs; /* the hardware drops low bits of A and B, so it is used only by name */
} TensorCore;

typedef struct {
  guint m, n, k; /* the one that the operand lacks is 0 */
} TilePosition;

const TensorCore *tensor_cores(guint *count);
const TensorCore *tensor_core_find(const char *name);

/* How many elements of an operand each thread holds. */
guint tensor_core_elements(const TensorCore *core, WmmaOperand operand);
TilePosition tensor_core_position(const TensorCore *core, WmmaOperand operand, guint thread,
                                  guint element);

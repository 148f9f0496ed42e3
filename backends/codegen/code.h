/* Code: a LINEAR made plain enough that a renderer can write it out one instruction at a time.
 * What every native back end would otherwise repeat is done here, once:
 *
 * - Vectors are cut into pieces that the target can hold.
 * - Each op keeps only the meaning that hardware agrees on. Division by zero, wide shifts and casts
 *   out of range are spelt out as selects, unless bounds show that they cannot happen.
 * - Addresses are resolved to a buffer, an offset and a gate.
 * - Unless the kernel is trusted, every access that is not proved to be in bounds is gated. */
#pragma once

#include "backends/codegen/launch.h"
#include "core/base/arena.h"
#include "core/ir/tensor_core.h"

enum {
  MAX_PIECE_LANES = 64,
  MAX_STACK_BUFFER_BYTES = 16 << 10, /* a larger DEFINE_REG lives in the host's scratch memory */
  MAX_STACK_BYTES = 256 << 10,
  MAX_SCRATCH_BYTES = 256 << 20,
};

/* What a renderer can express. */
typedef struct {
  const char *name;
  guint alu_lanes, access_lanes; /* of one piece, at most */
  gboolean any_lanes;            /* else a piece is a power of two */
  gboolean has_masks;            /* else an access with a gate for each lane is taken apart */
  OpSet functions;               /* which of EXP2, LOG2, SIN and POW it has */
  OpSet half_ops;                /* other arithmetic on float16 is done in a wider type */
  gboolean has_work_groups;      /* else it has the thread axis and scratch memory */
  gboolean has_images;           /* else a pixel is read from the flat buffer */
  const char *tensor_cores;      /* the family that it has, or NULL */
} Capabilities;

#define OPS_TRANSCENDENTAL (OPS(EXP2) | OPS(LOG2) | OPS(SIN) | OPS(POW))

typedef struct {
  AddressSpace space;
  ScalarType type;
  gint64 size;
  guint slot;           /* of a global buffer or an image */
  gint64 rows, columns; /* of an image, which is either read or written */
  gboolean written;
  gboolean in_scratch;
  gsize scratch_offset;
  guint number; /* its position among the code's buffers */
  const char *name;
  gint origin;
} Buffer;

typedef struct {
  guint position; /* among the program's variables */
  guint number;   /* among the code's */
  const char *name;
} Variable;

typedef struct Instruction Instruction;

typedef struct {
  const Instruction *from;
  gsize lane;
} Lane;

/* Positions among the operands of a LOAD or a STORE. In an image, the offset is a pixel's column.
 */
enum { ACCESS_OFFSET, ACCESS_GATE, ACCESS_VALUE, ACCESS_ROW, MAX_OPERANDS };

/* The ops are the IR's, with these differences.
 *
 *   CONST        Has a value for each lane. It is only ever an operand, and not in the body.
 *   GEP          Picks each lane from any instruction, so it is VECTORIZE and CAT too.
 *   LOAD, STORE  Start `displacement` elements past the offset. A gated LOAD gives 0. The
 *                gate is one for all lanes, or a mask.
 *   WHERE        May have one condition for all lanes.
 *   CDIV, CMOD   Never divide by zero or overflow. Shifts stay within the width.
 *   CAST         Is never to bool, never out of range from a float, and converts float16 only to or
 *                from a float.
 *   MULACC, POW  Are of floats. There is no RECIPROCAL.
 *   END, ENDIF   Have what they close as their operand.
 *
 * Bools meet only AND, OR, XOR, WHERE and CAST, and are never in memory. bfloat16 and the FP8 types
 * appear as the unsigned integers of their size. */
struct Instruction {
  Op op;
  ScalarType type;
  guint lanes;
  const Instruction *operands[MAX_OPERANDS];
  guint number; /* its position in the body */
  guint block;
  gint origin; /* a position in the LINEAR */
  union {
    const Value *values;      /* CONST */
    const Lane *picks;        /* GEP */
    const Variable *variable; /* DEFINE_VAR */
    const TensorCore *core;   /* WMMA */
    gboolean no_wrap;         /* ADD and MUL of signed integers */
    gboolean non_negative;    /* CDIV and CMOD: neither operand is below 0 */
    struct {
      AxisType axis; /* SPECIAL, RANGE */
      guint dim;
      gboolean may_skip, may_repeat;
    };
    struct {
      const Buffer *buffer; /* LOAD, STORE */
      gint64 displacement;
      guint alignment; /* in bytes */
    };
  };
};

typedef struct {
  const char *name;     /* like every name here, an identifier that is safe in any language */
  GPtrArray *buffers;   /* Buffer */
  GPtrArray *variables; /* Variable; each is passed as an int64 */
  GPtrArray *body;      /* Instruction */
  guint kernel;         /* its number in the program */
  Launch launch;
  gsize scratch_bytes;
  gboolean confined; /* then memory that was never written must still read as some fixed value */
  Arena *arena;
} Code;

/* Fails with ERROR_UNAVAILABLE, naming the feature, if the target cannot express the kernel. */
Code *code_new(const Program *program, guint kernel, const Capabilities *capabilities,
               gboolean trusted, GError **error);
void code_free(Code *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Code, code_free)

/* The Code of `count` kernels from `first`. */
GPtrArray *code_for_kernels(const Program *program, guint first, guint count,
                            const Capabilities *capabilities, gboolean trusted, GError **error);
/* The Code of every kernel. */
static inline GPtrArray *code_for_program(const Program *program, const Capabilities *capabilities,
                                          gboolean trusted, GError **error) {
  return code_for_kernels(program, 0, program->kernels->len, capabilities, trusted, error);
}

/* What a Code calls a kernel or a buffer: "kernel3_r_64", "data7_weights". Free it. */
char *code_name(const char *prefix, guint number, const char *name);

static inline const Buffer *code_buffer(const Code *code, guint number) {
  return g_ptr_array_index(code->buffers, number);
}

static inline const Variable *code_variable(const Code *code, guint number) {
  return g_ptr_array_index(code->variables, number);
}

static inline const Instruction *code_instruction(const Code *code, guint number) {
  return g_ptr_array_index(code->body, number);
}

static inline gsize buffer_bytes(const Buffer *buffer) {
  return (gsize)buffer->size * scalar_size(buffer->type);
}

/* A kernel takes these buffers in order, then its variables, then on a CPU the thread's number. */
static inline gboolean buffer_is_parameter(const Buffer *buffer) {
  return buffer->space == SPACE_GLOBAL || buffer->space == SPACE_IMAGE || buffer->in_scratch;
}

/* Whether a GEP picks one lane, or repeats one. */
gboolean lanes_are_uniform(const Lane *lanes, guint count);

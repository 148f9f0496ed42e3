/* Private to this folder: the state of a rendering, and what a language must say about itself.
 * Every string that these functions return lives as long as the Writer. */
#pragma once

#include "backends/render/source.h"

/* How an instruction is referred to. */
typedef struct {
  const char *text;
  gboolean compound; /* it needs brackets inside another expression */
} Phrase;

typedef struct {
  const Syntax *syntax;
  const Code *code;
  Phrase *phrases; /* by an instruction's number */
  GPtrArray *preamble;
  Listing *body;
  guint depth;
  GStringChunk *strings;
} Writer;

struct Syntax {
  Capabilities capabilities;
  const char *header;
  const char *type_names[N_SCALAR_TYPES];
  const char *helper_prefix; /* of a function that kernels call */
  const char *barrier;
  const char *float_function_suffix, *double_suffix;
  /* C's rules hold: narrow integers become int, signed overflow is undefined, casts are prefixes.
   */
  gboolean is_c;
  gboolean has_one_entry; /* a compiler takes one kernel at a time */

  /* Everything up to the first instruction, and what follows the function, if anything. */
  void (*open_kernel)(Writer *writer);
  void (*write_entry)(Writer *writer);
  const char *(*special)(Writer *writer, const Instruction *special);
  /* Between a float and the unsigned integer of its size, either way. */
  const char *(*bitcast)(Writer *writer, const char *operand, ScalarType from, ScalarType to);
  /* To or from float16. NULL if a plain cast does that. */
  const char *(*half_cast)(Writer *writer, const char *operand, ScalarType from, ScalarType to);

  /* These are NULL in a language that is given no vectors. */
  const char *(*vector_type)(Writer *writer, ScalarType type, guint lanes);
  /* `lanes` lists them, or just one if the vector is uniform. */
  const char *(*vector_of)(Writer *writer, const Instruction *vector, const char *lanes);
  /* An elementwise instruction on all lanes at once; NULL if it must go lane by lane. */
  const char *(*vector_operation)(Writer *writer, const Instruction *instruction);
  const char *(*lane_of)(Writer *writer, const char *vector, guint lane);
  /* The expression that loads, or stores `value` if that is not NULL. */
  const char *(*wide_access)(Writer *writer, const Instruction *access, const char *value);
};

const char *spell(Writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A line of the body, indented. */
void write_line(Writer *writer, gint origin, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Puts `definition` ahead of the kernels, once. */
void write_once(Writer *writer, const char *definition);
/* The parameters, one to a line. `declare` gives a buffer's; `last` may be NULL. */
void write_parameters(Writer *writer, const char *(*declare)(Writer *, const Buffer *),
                      const char *last);
/* `qualifier type name[size]` and `rest`, for each buffer in `space` that is not a parameter. */
void write_arrays(Writer *writer, AddressSpace space, const char *qualifier, const char *rest);

/* expression.c */

/* NULL for an op that is not an infix operator. */
extern const char *const operator_symbols[N_OPS];

const char *type_text(Writer *writer, ScalarType type, guint lanes);
Phrase cast_phrase(Writer *writer, const char *operand, ScalarType to);
/* A whole value: standing alone, or as part of an expression. */
const char *value_text(Writer *writer, const Instruction *instruction);
const char *operand_text(Writer *writer, const Instruction *instruction);
/* Whether all its lanes are one scalar, which then stands for it in arithmetic. */
gboolean is_uniform(const Instruction *instruction);
const char *lane_text(Writer *writer, Lane lane);
/* A GEP. */
Phrase shuffle_phrase(Writer *writer, const Instruction *shuffle);
/* Of a vector, this is lane `i`. */
Phrase elementwise_phrase(Writer *writer, const Instruction *instruction);
/* The position of the first element that an access reaches. */
const char *offset_text(Writer *writer, const Instruction *access);
/* The same, as a pointer. */
const char *pointer_text(Writer *writer, const Instruction *access);

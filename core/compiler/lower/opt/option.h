/* One step of `--opt`, and lists of them as text. docs/optimiser.md says what each does. */
#pragma once

#include "core/ir/tensor_core.h"

typedef enum {
  OPTION_UPCAST,
  OPTION_UNROLL,
  OPTION_LOCAL,
  OPTION_GROUP,
  OPTION_THREAD,
  OPTION_PADTO,
  OPTION_SWAP,
  OPTION_TC,
  OPTION_SPLIT,
  OPTION_MERGE,
  OPTION_PARTIAL,
  OPTION_OVERLAP,
  OPTION_PEEL,
  OPTION_PACK,
  OPTION_STAGE,
  OPTION_KEEP,
  N_OPTION_KINDS,
} OptionKind;

enum { MAX_OPTIONS = 64 };

typedef struct {
  OptionKind kind;
  guint axis;             /* for `tc`, which of the choices of axes that fit */
  gint64 amount;          /* for `swap`, the other axis; for `pack`, the operand */
  const TensorCore *core; /* for `tc`; NULL for the first that fits */
} Option;

/* An array of Option; empty for "none". Fails with ERROR_INPUT. */
GArray *options_parse(const char *text, GError **error);
GArray *options_new(void);
/* The first `count`, as text that options_parse() reads. */
char *options_format(const GArray *options, guint count);
const char *option_name(OptionKind kind);
void option_append(GString *out, const Option *option);

/* The forms that tinygrad's versions have given to one thing, read as that thing.
 *
 * The rest of the dialect knows a node by its Form and asks these functions for its parts. So when
 * tinygrad renames an op or moves a field, this is the one place to follow it. */
#pragma once

#include "core/dialect/schedule.h"

typedef enum {
  FORM_UNKNOWN,
  FORM_DESCRIPTION, /* it only describes the node that uses it */

  FORM_CONST,
  FORM_VARIABLE,
  FORM_RANGE,
  FORM_SPECIAL,
  FORM_PARAM,  /* a buffer that a caller gives */
  FORM_BUFFER, /* any other, of any address space */

  FORM_RESHAPE,
  FORM_EXPAND,
  FORM_PERMUTE,
  FORM_FLIP,
  FORM_PAD,
  FORM_SHRINK,
  FORM_VIEW,  /* strides, an offset and a mask */
  FORM_SLICE, /* some bytes of a buffer, as any type */
  FORM_INDEX,
  FORM_STAGE,

  FORM_ALU,
  FORM_CAST,
  FORM_BITCAST,
  FORM_REDUCE,
  FORM_WMMA,
  FORM_STACK,
  FORM_CAT,
  FORM_GEP,
  FORM_UNROLL,
  FORM_CONTRACT,
  FORM_SAME, /* its first source, with a hint to the compiler */

  FORM_COPY,
  FORM_MSELECT,
  FORM_MSTACK,
  FORM_UNSHARD,
  FORM_ALLREDUCE,

  FORM_LOAD,
  FORM_STORE,
  FORM_ASSIGN, /* a STORE that is also the value that it stores */
  FORM_AFTER,
  FORM_END,
  FORM_IF,
  FORM_ENDIF,
  FORM_BARRIER,
  FORM_GROUP,
  FORM_SINK,

  FORM_CALL,
  FORM_FUNCTION,
  FORM_GETTUPLE,
  FORM_LINEAR,
  FORM_PROGRAM,
} Form;

/* FORM_UNKNOWN too if it has too few sources. */
Form form_of(const TraceNode *node);

/* What cannot be told from one node. Flags. */
typedef enum {
  VERSION_SIZED_WINDOWS = 1 << 0, /* PAD and SHRINK take offsets and sizes; since May 2026 */
  VERSION_LEADING_AXES = 1 << 1,  /* EXPAND adds axes in front; since July 2026 */
  VERSION_DERIVED_TYPES = 1 << 2, /* a rebuilt node's type follows its sources; since July 2026 */
  VERSION_FEW_SHAPES = 1 << 3,    /* only tensors have shapes; until after 0.12 */
} VersionFlags;

guint32 version_of(const Trace *trace);

typedef struct {
  ScalarType scalar; /* TYPE_VOID also for a type that we lack, and then `is_known` is FALSE */
  guint lanes;       /* of a vector type, or of what a pointer points to */
  gboolean is_known;
  gboolean is_weak; /* it takes the type of what it meets, as a Python number does */
  gboolean is_pointer;
  guint n_pointers;
} TypeForm;

TypeForm type_form(const char *text);

/* Numbers in an argument. True is 1. */
enum { MAX_NUMBERS = 4096 };
/* Of the field `key`, or else of all that comes before the first field: in order, however nested.
 */
GArray *form_numbers(const TraceNode *node, const char *key);
gboolean form_number(const TraceNode *node, const char *key, gint64 *number);

static inline gint64 numbers_at(const GArray *numbers, guint position) {
  return g_array_index(numbers, gint64, position);
}

/* Of a variable. Free the name. A bound that is not given is NULL. */
typedef struct {
  char *name, *min, *max;
} VariableForm;

void variable_form(const Trace *trace, const TraceNode *node, VariableForm *form);
void variable_form_clear(VariableForm *form);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(VariableForm, variable_form_clear)

/* A BIND, or a variable after a STORE to it. */
gboolean form_binds(const Trace *trace, const TraceNode *node, TraceId *variable, TraceId *value);

/* Of a PARAM or a BUFFER. */
AddressSpace buffer_space(const TraceNode *node);
/* What tells it from the other buffers of its scope, whatever its type and tag: "data1". Free it.
 */
char *buffer_label(const Trace *trace, const TraceNode *node);
/* How many devices a buffer, a COPY or an ALLREDUCE is on; 0 if it names one or none. */
guint form_devices(const Trace *trace, const TraceNode *node);

/* Of a RANGE: "1_0" and its axis type. Free the first. */
char *range_label(const TraceNode *node);
gboolean range_is_device(const TraceNode *node);
AxisType range_axis_type(const TraceNode *node);

/* Of a REDUCE or an ALLREDUCE. */
gboolean reduction_op(const TraceNode *node, Op *op);

CallForm call_form(const Trace *trace, TraceId call);
/* Whether a SINK is a kernel, and not a graph of tensors. */
gboolean sink_is_kernel(const Trace *trace, const TraceNode *sink);
/* The instructions of a kernel that has been put in order (TraceId); else NULL. */
GArray *linear_instructions(const Trace *trace, TraceId root);

/* Of a WMMA. */
typedef struct {
  gint64 n, m, k, threads;
  char *device;
  GArray
      *axes[3]; /* pairs of a loop's number and its count, for each operand; empty once expanded */
} WmmaForm;

gboolean wmma_form(const TraceNode *node, WmmaForm *form);
void wmma_form_clear(WmmaForm *form);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WmmaForm, wmma_form_clear)

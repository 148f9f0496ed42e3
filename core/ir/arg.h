/* A node's argument: some single words, then some lists of one common length.
 *
 *   CONST                     value
 *   VCONST                    values[]
 *   DEFINE_VAR                (name) min max
 *   SPECIAL                   axis dim
 *   RANGE                     id axis
 *   DEFINE_GLOBAL             slot size columns       columns is 0 unless it is an image
 *   DEFINE_LOCAL, DEFINE_REG  id size
 *   BUFFER, CALL              (name) slot shape[]
 *   RESHAPE, EXPAND           shape[]
 *   PAD, SHRINK               shape[] offset[]
 *   PERMUTE, FLIP             axes[]
 *   VIEW                      offset shape[] strides[] from[] to[]
 *   REDUCE_AXIS               op axes[]
 *   GEP                       lanes[]
 *   UNROLL, CONTRACT          axes[] sizes[]
 *   WMMA                      (name)
 *   REDUCE                    op
 *
 * The words of RESHAPE, EXPAND, PAD, SHRINK and VIEW are dims: a number, or a reference to one of
 * the node's sources, written `$1`. */
#pragma once

#include "core/ir/node.h"

/* Positions of the single words. */
enum { ARG_MIN = 0, ARG_MAX_VALUE = 1 };
enum { ARG_SPECIAL_AXIS = 0, ARG_SPECIAL_DIM = 1 };
enum { ARG_ID = 0, ARG_RANGE_AXIS = 1 };
enum { ARG_SLOT = 0, ARG_SIZE = 1, ARG_COLUMNS = 2 };
enum { ARG_OP = 0, ARG_VIEW_OFFSET = 0 };

/* Positions of the lists. */
enum { LIST_SHAPE = 0, LIST_OFFSET = 1, LIST_STRIDES = 1, LIST_FROM = 2, LIST_TO = 3 };
enum { LIST_AXES = 0, LIST_SIZES = 1 };

/* The largest size, stride or offset. Words far below its negation refer to sources. */
#define MAX_DIM (G_GINT64_CONSTANT(1) << 62)

guint arg_list_length(Op op, guint n_arg);
const gint64 *arg_list(Node *node, guint list);

/* What a word of a node with these sources stands for. */
Dim arg_dim(Node *const *src, gint64 word);
/* The word for `dim`. Adds a symbolic one to `sources` unless it is there, past the first. */
gint64 arg_word_for_dim(GPtrArray *sources, Dim dim);

static inline AxisType range_axis(Node *range) {
  return (AxisType)range->arg[ARG_RANGE_AXIS];
}

/* Why the argument does not fit the op's layout, or NULL. */
const char *arg_problem(const NodeSpec *spec);

/* `3`, `(0,1)`, `name="n" min=1 max=10`; nothing for an op without an argument. */
void arg_append(GString *out, Node *node);
/* Reads that text into `words` (gint64) and `name`, which the caller frees. */
gboolean arg_parse(Op op, DType dtype, const char *text, GArray *words, char **name,
                   GError **error);

/* A name in quotes, with octal escapes for whatever could end it or its line. The reader moves
 * `text` past it, and gives NULL if there is none. */
void arg_append_quoted(GString *out, const char *name);
char *arg_take_quoted(const char **text);

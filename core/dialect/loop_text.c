/* The expressions of a loop nest: infix, with memory as subscripts and movement as methods. */
#include <string.h>

#include "core/dialect/infix_printer.h"
#include "core/dialect/loop_plan.h"
#include "core/dialect/runs.h"
#include "core/dialect/sizes.h"

enum { LONGEST_EXPRESSION = 1000, LONGEST_OFFSET = 40, LONGEST_ARGUMENT = 100 };

typedef struct {
  Infix infix;
  const LoopPlan *plan;
  TraceId in_full;
} Writer;

static GString *out_of(Writer *writer) {
  return writer->infix.base.out;
}

static const TraceShape *shape_of(const Writer *writer, TraceId id) {
  return shapes_of(writer->plan->schedules->shapes, id);
}

static const char *name_of(Infix *infix, TraceId id) {
  const Writer *writer = (Writer *)infix;
  const Planned *node = planned_of(writer->plan, id);
  if (node == NULL || id == writer->in_full)
    return NULL;
  /* An effect has a line of its own. */
  return node->name == NULL && node->is_void && node->traits->role != ROLE_LABEL ? "_" : node->name;
}

/* A node that is written as another takes no level of depth. */
static gboolean write_instead(Writer *writer, TraceId id, Level *level) {
  const Planned *node = planned_of(writer->plan, id);
  while (node != NULL && node->traits->role == ROLE_AFTER && node->node->n_src > 0)
    node = planned_of(writer->plan, id = node->node->src[0]);
  *level = writer->infix.base.append(&writer->infix.base, &id);
  return TRUE;
}

/* Memory */

/* How many elements a pointer such as `global<float32x4>` reaches. */
static guint64 pointer_width(const char *dtype) {
  const char *close = strchr(dtype, '>'),
             *lanes = close != NULL ? g_strrstr_len(dtype, close - dtype, "x") : NULL;
  return lanes != NULL && g_ascii_isdigit(lanes[1]) ? g_ascii_strtoull(lanes + 1, NULL, 10) : 1;
}

static gboolean write_subscript(Writer *writer, const TraceNode *index, guint64 width) {
  Infix *infix = &writer->infix;
  TraceId last = index->src[index->n_src - 1];
  gboolean is_gated = index->n_src > 2 && g_str_has_prefix(infix_node(infix, last)->dtype, "bool");
  infix_operand(infix, index->src[0], LEVEL_ATOM);
  g_string_append(out_of(writer), index->n_src > 1 ? "[" : "[()");
  infix_list(infix, index->src + 1, index->n_src - 1 - is_gated);
  if (width > 1)
    g_string_append_printf(out_of(writer), " +: %" G_GUINT64_FORMAT, width);
  if (is_gated) {
    g_string_append(out_of(writer), " if ");
    infix_operand(infix, last, LEVEL_OR);
  }
  g_string_append_c(out_of(writer), ']');
  return TRUE;
}

static gboolean write_choice(Writer *writer, TraceId value, TraceId condition, TraceId otherwise,
                             Level *level) {
  infix_operand(&writer->infix, value, LEVEL_AND);
  g_string_append(out_of(writer), " if ");
  infix_operand(&writer->infix, condition, LEVEL_AND);
  if (otherwise != TRACE_NONE) {
    g_string_append(out_of(writer), " else ");
    infix_operand(&writer->infix, otherwise, LEVEL_OR);
  }
  *level = LEVEL_OR;
  return TRUE;
}

/* Movement */

static void begin_method(Writer *writer, const TraceNode *node, const char *name) {
  g_autofree char *lower = g_ascii_strdown(name, -1);
  gboolean is_number = infix_constant(&writer->infix, node->src[0]) != NULL;
  infix_operand(&writer->infix, node->src[0], LEVEL_ATOM + is_number);
  g_string_append_c(out_of(writer), '.');
  infix_append_short(&writer->infix, lower, LONGEST_ARGUMENT);
}

static void append_shape(Writer *writer, TraceId id) {
  const TraceShape *shape = shape_of(writer, id);
  g_autofree char *text = shape != NULL ? trace_shape_text(shape) : g_strdup("(…)");
  g_string_append(out_of(writer), text);
}

/* A variable that is bound is still the variable. */
static gboolean write_unbound(Infix *infix, TraceId id, Level *level) {
  Op op = infix_traits(infix, id)->own;
  if ((op != OP_AFTER && op != OP_BIND) || infix_node(infix, id)->n_src == 0)
    return FALSE;
  *level = infix->base.append(&infix->base, infix_node(infix, id)->src);
  return TRUE;
}

static void append_size(GString *out, const Writer *writer, TraceId id) {
  Infix plain = {.ops = writer->infix.ops,
                 .trace = writer->infix.trace,
                 .limit = LONGEST_OFFSET,
                 .write = write_unbound,
                 .too_deep = "…",
                 .bare_constants = TRUE};
  g_autofree char *text = infix_print(&plain, id);
  g_string_append(out, text);
}

/* A part of an argument, in which `$1` stands for the node's second source. */
static void append_sizes(GString *out, const Writer *writer, const TraceNode *node,
                         const char *text) {
  for (gsize start = out->len; *text != '\0' && out->len - start < LONGEST_EXPRESSION;) {
    char *end = g_utf8_next_char(text);
    guint64 source = *text == '$' ? g_ascii_strtoull(text + 1, &end, 10) : G_MAXUINT64;
    if (source < node->n_src)
      append_size(out, writer, node->src[source]);
    else
      g_string_append_len(out, text, end - text);
    text = end;
  }
}

static void append_field(Writer *writer, const TraceNode *node, const char *key, const char *text) {
  g_string_append_printf(out_of(writer), ", %s=", key);
  append_sizes(out_of(writer), writer, node, text);
}

/* The text of a window's offset on one axis. It is in the argument, or in the second source. */
static char *offset_of(const Writer *writer, const TraceNode *node, guint axis) {
  const TraceNode *list = node->n_src > 1 ? infix_node(&writer->infix, node->src[1]) : NULL;
  g_autofree char *field = trace_arg_field(node->arg, "offset");
  const char *tuple = field != NULL || list == NULL ? field : list->arg;
  GString *out = g_string_new(NULL);
  if (tuple != NULL && *tuple == '(') {
    g_auto(GStrv) words = g_strsplit_set(tuple, "(,)", MAX_RANK + 2);
    append_sizes(out, writer, node, axis + 1 < g_strv_length(words) ? words[axis + 1] : "…");
  } else if (list != NULL) {
    gboolean is_list =
        infix_traits(&writer->infix, node->src[1])->family == FAMILY_LANES && axis < list->n_src;
    append_size(out, writer, is_list ? list->src[axis] : node->src[1]);
  }
  return g_string_free(out->len > 0 ? out : g_string_append(out, "…"), FALSE);
}

/* An axis of a SHRINK as a slice, or of a PAD as what comes before and after. */
static void append_window(GString *out, gboolean pads, const char *offset, TraceSize size,
                          TraceSize source) {
  gint64 start = 0;
  gboolean is_numeric = size.text == NULL &&
                        g_ascii_string_to_signed(offset, 10, -G_MAXINT32, G_MAXINT64, &start, NULL);
  gboolean is_whole = g_str_equal(offset, "0") && size_equal(size, source);
  if (pads) {
    g_string_append_printf(out, "(%s, ", offset);
    if (is_whole || (is_numeric && source.text == NULL))
      wide_append(out, (Wide)size.number - source.number - start);
    else
      g_string_append(out, "…");
    g_string_append_c(out, ')');
  } else if (is_whole) {
    g_string_append_c(out, ':');
  } else if (is_numeric) {
    wide_append(g_string_append(g_string_append(out, offset), ":"), (Wide)start + size.number);
  } else {
    g_string_append_printf(out, g_str_equal(offset, "0") ? "%s:" : "%s +: ", offset);
    trace_size_append(out, size);
  }
}

static gboolean write_window(Writer *writer, const Planned *window) {
  const TraceNode *node = window->node;
  const TraceShape *shape = shape_of(writer, window->id), *source = shape_of(writer, node->src[0]);
  gboolean pads = window->traits->own == OP_PAD;
  infix_operand(&writer->infix, node->src[0], LEVEL_ATOM);
  g_string_append(out_of(writer), pads ? ".pad(" : "[");
  if (is_moving_window(writer->plan, window) && (shape == NULL || shape->rank == 1)) {
    infix_operand(&writer->infix, node->src[1], LEVEL_AND);
    trace_size_append(g_string_append(out_of(writer), " +: "),
                      shape != NULL ? shape->sizes[0] : (TraceSize){.text = "…"});
  } else if (shape == NULL || source == NULL || source->rank != shape->rank) {
    g_string_append(out_of(writer), "…");
  } else {
    for (guint axis = 0; axis < shape->rank; axis++) {
      g_autofree char *offset = offset_of(writer, node, axis);
      append_window(g_string_append(out_of(writer), axis > 0 ? ", " : ""), pads, offset,
                    shape->sizes[axis], source->sizes[axis]);
    }
  }
  g_string_append_c(out_of(writer), pads ? ')' : ']');
  return TRUE;
}

/* Its offset and its mask only where they do something. */
static void append_view(Writer *writer, const Planned *view) {
  const char *arg = view->node->arg;
  g_autofree char *shape = trace_arg_field(arg, "shape"),
                  *strides = trace_arg_field(arg, "strides");
  g_autofree char *offset = trace_arg_field(arg, "offset");
  g_autofree char *from = trace_arg_field(arg, "from"), *to = trace_arg_field(arg, "to");
  g_string_append_c(out_of(writer), '(');
  append_shape(writer, view->id);
  append_field(writer, view->node, "strides", strides != NULL ? strides : "…");
  if (offset != NULL && !g_str_equal(offset, "0"))
    append_field(writer, view->node, "offset", offset);
  if (from != NULL && to != NULL &&
      (g_strcmp0(to, shape) != 0 || from[strspn(from, "(0,)")] != '\0')) {
    append_field(writer, view->node, "from", from);
    append_field(writer, view->node, "to", to);
  }
  g_string_append_c(out_of(writer), ')');
}

static gboolean write_movement(Writer *writer, const Planned *node) {
  Op op = node->traits->own;
  if (op == OP_PAD || op == OP_SHRINK)
    return write_window(writer, node);
  begin_method(writer, node->node, node->node->op);
  g_autofree char *axes = trace_arg_value(node->node->arg);
  if (op == OP_VIEW)
    append_view(writer, node);
  else if ((op == OP_PERMUTE || op == OP_FLIP) && axes != NULL)
    infix_append_short(&writer->infix, axes, LONGEST_ARGUMENT);
  else
    append_shape(writer, node->id);
  return TRUE;
}

/* NULL if it combines nothing but the turns of its loops, or lanes. */
static char *reduced_axes(const TraceNode *node) {
  g_autofree char *axes = trace_arg_field(node->arg, "axes");
  g_autofree char *leading = trace_arg_field(node->arg, "leading");
  guint64 count = leading != NULL ? MIN(g_ascii_strtoull(leading, NULL, 10), MAX_RANK) : 0;
  g_autoptr(GString) list = g_string_new(NULL);
  for (guint axis = 0; axis < count; axis++)
    g_string_append_printf(list, "%s%u", axis > 0 ? "," : "", axis);
  if (axes != NULL)
    g_string_append(list, g_strstrip(g_strdelimit(axes, "()", ' ')));
  return list->len == 0
             ? NULL
             : g_strdup_printf(strchr(list->str, ',') != NULL ? "axis=(%.200s)" : "axis=%.200s",
                               list->str);
}

static gboolean write_reduction(Writer *writer, const TraceNode *node) {
  g_autofree char *axes = reduced_axes(node);
  begin_method(writer, node, reduction_name(node));
  g_string_append_printf(out_of(writer), "(%s)", axes != NULL ? axes : "");
  return TRUE;
}

/* Lanes */

static gboolean write_lanes(Writer *writer, const Planned *node) {
  if (node->traits->role == ROLE_PICK && node->node->arg != NULL) {
    g_autofree char *value = trace_arg_value(node->node->arg);
    g_autofree char *lanes = g_strstrip(g_strdelimit(shorten_runs(value), "()", ' '));
    infix_operand(&writer->infix, node->node->src[0], LEVEL_ATOM);
    g_string_append_c(out_of(writer), '[');
    infix_append_short(&writer->infix, lanes, LONGEST_ARGUMENT);
  } else if (node->traits->gathers && !g_str_has_suffix(node->node->op, "CAT")) {
    g_string_append_c(out_of(writer), '[');
    infix_list(&writer->infix, node->node->src, node->node->n_src);
  } else {
    return FALSE;
  }
  g_string_append_c(out_of(writer), ']');
  return TRUE;
}

static gboolean write_node(Infix *infix, TraceId id, Level *level) {
  Writer *writer = (Writer *)infix;
  const Planned *planned = planned_of(writer->plan, id);
  const TraceNode *node = infix_node(infix, id);
  if (planned == NULL || node->n_src == 0)
    return FALSE;
  if (planned->node != node && planned->traits->role == ROLE_NONE) {
    g_string_append_printf(out_of(writer), "%s(", planned->node->op);
    infix_list(infix, planned->node->src, 1);
    g_string_append_c(out_of(writer), ')');
    return TRUE;
  }
  const TraceNode *first = infix_node(infix, node->src[0]);
  const char *last = infix_constant(infix, node->src[node->n_src - 1]);
  switch (planned->traits->own) {
  case OP_AFTER:
  case OP_BIND:
  case OP_ASSIGN:
    return write_instead(writer, node->src[0], level);
  case OP_LOAD:
    return node->n_src == 3 ? write_choice(writer, node->src[0], node->src[2], node->src[1], level)
                            : node->n_src == 1 && write_instead(writer, node->src[0], level);
  case OP_INDEX:
    return write_subscript(writer, node,
                           pointer_width(node->dtype) / MAX(pointer_width(first->dtype), 1));
  case OP_CAST:
    return pointer_width(node->dtype) > 1 && infix_traits(infix, node->src[0])->own == OP_INDEX &&
           first->n_src > 1 && write_subscript(writer, first, pointer_width(node->dtype));
  case OP_WHERE:
    return node->n_src == 3 && last != NULL && g_str_has_prefix(last, "Invalid") &&
           write_choice(writer, node->src[1], node->src[0], TRACE_NONE, level);
  case OP_REDUCE:
  case OP_REDUCE_AXIS:
    return write_reduction(writer, node);
  default:
    return planned->traits->family == FAMILY_SHAPE   ? write_movement(writer, planned)
           : planned->traits->family == FAMILY_LANES ? write_lanes(writer, planned)
                                                     : FALSE;
  }
}

void plan_append(GString *out, const LoopPlan *plan, TraceId id, gboolean in_full) {
  Writer writer = {{.ops = plan->schedules->dialect->ops,
                    .trace = plan->schedules->trace,
                    .limit = LONGEST_EXPRESSION,
                    .name = name_of,
                    .write = write_node,
                    .cuts_the_end = TRUE,
                    .too_deep = "…",
                    .bare_constants = TRUE},
                   plan,
                   in_full ? id : TRACE_NONE};
  g_autofree char *text = infix_print(&writer.infix, id);
  g_string_append(out, text);
}

void plan_append_reduced(GString *out, const LoopPlan *plan, const Planned *reduce) {
  g_autofree char *axes = reduced_axes(reduce->node);
  plan_append(out, plan, axes != NULL ? reduce->id : reduce->node->src[0], axes != NULL);
}

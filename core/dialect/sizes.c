#include "core/dialect/sizes.h"

#include <string.h>

#include "core/dialect/infix.h"

enum { MAX_TERMS = 16, MAX_SIZE_DEPTH = 64, MAX_TERM_BYTES = 200 };

/* Sizes come from files, so their arithmetic saturates. */
static gint64 clamped(Wide number) {
  return (gint64)CLAMP(number, -G_MAXINT64, G_MAXINT64);
}

static Level level_of(TraceSize size) {
  if (size.text == NULL)
    return size.number < 0 ? LEVEL_SIGN : LEVEL_ATOM;
  if (size.n_terms > 1 || size.number != 0 || size.terms[0].factor < 0)
    return LEVEL_SUM;
  return size.terms[0].factor == 1 ? size.terms[0].level : LEVEL_PRODUCT;
}

static void append_term(GString *out, const SizeTerm *term, gboolean is_alone) {
  gboolean brackets = !is_alone && term->level < LEVEL_PRODUCT;
  g_string_append(out, term->factor < 0 ? (out->len > 0 ? " - " : "-") : out->len > 0 ? " + " : "");
  g_string_append_printf(out, brackets ? "(%s)" : "%s", term->text);
  if (ABS(term->factor) != 1)
    g_string_append_printf(out, " * %" G_GINT64_FORMAT, ABS(term->factor));
}

static TraceSize size_new(Shapes *shapes, gint64 number, const SizeTerm *terms, guint count) {
  if (count == 0)
    return size_number(number);
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < count; i++)
    append_term(text, &terms[i], count == 1 && number == 0 && terms[i].factor == 1);
  if (number != 0)
    g_string_append_printf(text, " %c %" G_GINT64_FORMAT, number < 0 ? '-' : '+', ABS(number));
  return (TraceSize){number, arena_strndup(shapes->arena, text->str, text->len), count,
                     arena_copy(shapes->arena, terms, count * sizeof *terms)};
}

static TraceSize size_named(Shapes *shapes, const char *text, Level level) {
  text = strlen(text) <= MAX_TERM_BYTES ? text : "…";
  return size_new(shapes, 0,
                  &(SizeTerm){arena_strndup(shapes->arena, text, strlen(text)), level, 1}, 1);
}

static Level append_size(InfixPrinter *printer, gconstpointer size) {
  trace_size_append(printer->out, *(const TraceSize *)size);
  return level_of(*(const TraceSize *)size);
}

static TraceSize size_formula(Shapes *shapes, Operator symbol, TraceSize a, TraceSize b) {
  g_autoptr(GString) text = g_string_new(NULL);
  Level level = infix_append(&(InfixPrinter){text, append_size}, symbol, &a, &b);
  return size_named(shapes, text->str, level);
}

gboolean size_equal(TraceSize a, TraceSize b) {
  return a.number == b.number && g_strcmp0(a.text, b.text) == 0;
}

TraceSize size_add(Shapes *shapes, TraceSize a, TraceSize b, gint64 factor) {
  if (a.n_terms + b.n_terms > MAX_TERMS)
    return size_named(shapes, "…", LEVEL_ATOM);
  SizeTerm terms[MAX_TERMS];
  guint count = 0, kept = 0;
  for (; count < a.n_terms; count++)
    terms[count] = a.terms[count];
  for (guint i = 0; i < b.n_terms; i++) {
    guint same = 0;
    while (same < count && !g_str_equal(terms[same].text, b.terms[i].text))
      same++;
    if (same == count)
      terms[count++] = (SizeTerm){b.terms[i].text, b.terms[i].level};
    terms[same].factor = clamped(terms[same].factor + (Wide)b.terms[i].factor * factor);
  }
  for (guint i = 0; i < count; i++)
    if (terms[i].factor != 0)
      terms[kept++] = terms[i];
  return size_new(shapes, clamped(a.number + (Wide)b.number * factor), terms, kept);
}

TraceSize size_multiply(Shapes *shapes, TraceSize a, TraceSize b) {
  if (a.text != NULL && b.text != NULL)
    return size_formula(shapes, OPERATOR_MULTIPLY, a, b);
  return size_add(shapes, size_number(0), a.text != NULL ? a : b,
                  a.text != NULL ? b.number : a.number);
}

TraceSize size_divide(Shapes *shapes, TraceSize a, TraceSize b) {
  SizeTerm terms[MAX_TERMS];
  gboolean divides = b.text == NULL && b.number != 0;
  for (guint i = 0; i < a.n_terms && divides; i++) {
    divides = a.terms[i].factor % b.number == 0;
    terms[i] = (SizeTerm){a.terms[i].text, a.terms[i].level, a.terms[i].factor / b.number};
  }
  return divides ? size_new(shapes, clamped(floor_div(a.number, b.number)), terms, a.n_terms)
                 : size_formula(shapes, OPERATOR_FLOOR_DIVIDE, a, b);
}

/* The values of nodes */

typedef struct {
  TraceSize size;
  gint64 min, max; /* -G_MAXINT64 and G_MAXINT64 where nothing is known */
} Integer;

static Integer integer_of(Shapes *shapes, TraceId id, guint depth);

static Integer unbounded(TraceSize size) {
  return (Integer){size, -G_MAXINT64, G_MAXINT64};
}

static gboolean read_number(const char *text, gint64 *number) {
  return text != NULL && g_ascii_string_to_signed(text, 10, -G_MAXINT64, G_MAXINT64, number, NULL);
}

static Integer named_integer(Shapes *shapes, const TraceNode *node, const char *name, guint depth) {
  Role role = op_traits(shapes->dialect->ops, node->op)->role;
  gint64 number;
  if (role == ROLE_CONSTANT && read_number(name, &number))
    return (Integer){size_number(number), number, number};
  Integer integer = unbounded(size_named(shapes, name, LEVEL_ATOM));
  g_autofree char *min = trace_arg_field(node->arg, "min"),
                  *max = trace_arg_field(node->arg, "max");
  read_number(min, &integer.min);
  read_number(max, &integer.max);
  if ((role == ROLE_LOOP || role == ROLE_LAUNCH_AXIS) && node->n_src > 0)
    return (Integer){integer.size, 0,
                     clamped((Wide)integer_of(shapes, node->src[0], depth).max - 1)};
  return integer;
}

static Integer product_of(Shapes *shapes, Integer a, Integer b) {
  Wide corners[] = {(Wide)a.min * b.min, (Wide)a.min * b.max, (Wide)a.max * b.min,
                    (Wide)a.max * b.max};
  return (Integer){size_multiply(shapes, a.size, b.size),
                   clamped(MIN(MIN(corners[0], corners[1]), MIN(corners[2], corners[3]))),
                   clamped(MAX(MAX(corners[0], corners[1]), MAX(corners[2], corners[3])))};
}

/* Where nothing is negative, every kind of division is the same. */
static Operator operator_of(const Shapes *shapes, const TraceNode *node, Integer a, Integer b) {
  Operator symbol = op_traits(shapes->dialect->ops, node->op)->symbol;
  if (symbol != NO_OPERATOR || a.min < 0 || b.min <= 0)
    return symbol;
  return g_str_has_suffix(node->op, "DIV")   ? OPERATOR_FLOOR_DIVIDE
         : g_str_has_suffix(node->op, "MOD") ? OPERATOR_MODULO
                                             : NO_OPERATOR;
}

static Integer operation_of(Shapes *shapes, Operator symbol, Integer a, Integer b) {
  if (symbol == OPERATOR_ADD)
    return (Integer){size_add(shapes, a.size, b.size, 1), clamped((Wide)a.min + b.min),
                     clamped((Wide)a.max + b.max)};
  if (symbol == OPERATOR_SUBTRACT)
    return (Integer){size_add(shapes, a.size, b.size, -1), clamped((Wide)a.min - b.max),
                     clamped((Wide)a.max - b.min)};
  if (symbol == OPERATOR_MULTIPLY)
    return product_of(shapes, a, b);
  if (symbol == OPERATOR_FLOOR_DIVIDE && b.min > 0 && b.max > 0 && a.min >= 0)
    return (Integer){size_divide(shapes, a.size, b.size), a.min / b.max, a.max / b.min};
  TraceSize size = size_formula(shapes, symbol, a.size, b.size);
  if (symbol == OPERATOR_MODULO && b.min > 0 && b.min == b.max && a.min == a.max)
    return (Integer){size, (gint64)floor_mod(a.min, b.min), (gint64)floor_mod(a.min, b.min)};
  return symbol == OPERATOR_MODULO && b.min > 0 && b.max > 0 ? (Integer){size, 0, b.max - 1}
                                                             : unbounded(size);
}

static Integer call_of(Shapes *shapes, const TraceNode *node, const Integer *operands,
                       guint count) {
  g_autofree char *name = g_ascii_strdown(node->op, -1);
  g_autoptr(GString) text = g_string_new(name);
  for (guint i = 0; i < count; i++)
    trace_size_append(g_string_append(text, i == 0 ? "(" : ", "), operands[i].size);
  TraceSize size = size_named(shapes, g_string_append(text, count > 0 ? ")" : "")->str, LEVEL_ATOM);
  if (count == 2 && g_str_equal(name, "max"))
    return (Integer){size, MAX(operands[0].min, operands[1].min),
                     MAX(operands[0].max, operands[1].max)};
  if (count == 3 && g_str_equal(name, "where"))
    return (Integer){size, MIN(operands[1].min, operands[2].min),
                     MAX(operands[1].max, operands[2].max)};
  return unbounded(size);
}

static Integer find_integer(Shapes *shapes, const TraceNode *node, guint depth) {
  g_autofree char *name = infix_name(shapes->dialect->ops, node);
  Role role = op_traits(shapes->dialect->ops, node->op)->role;
  if (name != NULL)
    return named_integer(shapes, node, name, depth);
  if (node->n_src > 0 && (role == ROLE_AFTER || role == ROLE_CAST || g_str_equal(node->op, "BIND")))
    return integer_of(shapes, node->src[0], depth);
  Integer operands[3];
  guint count = MIN(node->n_src, G_N_ELEMENTS(operands));
  for (guint i = 0; i < count; i++)
    operands[i] = integer_of(shapes, node->src[i], depth);
  Operator symbol = count == 2 ? operator_of(shapes, node, operands[0], operands[1]) : NO_OPERATOR;
  return symbol != NO_OPERATOR ? operation_of(shapes, symbol, operands[0], operands[1])
                               : call_of(shapes, node, operands, count);
}

static Integer integer_of(Shapes *shapes, TraceId id, guint depth) {
  const Integer *known = g_hash_table_lookup(shapes->integers, GUINT_TO_POINTER(id));
  if (known != NULL || depth == MAX_SIZE_DEPTH)
    return known != NULL ? *known : unbounded(size_named(shapes, "…", LEVEL_ATOM));
  Integer integer = find_integer(shapes, trace_node(shapes->trace, id), depth + 1);
  if (integer.min == integer.max)
    integer.size = size_number(integer.min);
  g_hash_table_insert(shapes->integers, GUINT_TO_POINTER(id),
                      arena_copy(shapes->arena, &integer, sizeof integer));
  return integer;
}

TraceSize size_of_node(Shapes *shapes, TraceId id) {
  return integer_of(shapes, id, 0).size;
}

TraceSize size_spanned_by(Shapes *shapes, TraceId id) {
  Integer integer = integer_of(shapes, id, 0);
  return size_add(shapes, integer.max < G_MAXINT64 ? size_number(integer.max) : integer.size,
                  size_number(1), 1);
}

/* Values that are wholly known, and Python's operators on them. */
#include <string.h>

#include "core/tinygrad/patterns/evaluator.h"

enum { CHOICES_SHOWN = 3 };

Object *new_object(Evaluator *evaluator, ObjectKind kind, const char *text) {
  Object *object = arena_array(evaluator->package->arena, Object, 1);
  *object = (Object){kind, text};
  return object;
}

const Object *new_number_object(Evaluator *evaluator, Number number) {
  Object *object = new_object(evaluator, OBJECT_NUMBER, NULL);
  object->number = number;
  return object;
}

const Object *new_bool_object(Evaluator *evaluator, gboolean truth) {
  Object *object = new_object(evaluator, OBJECT_NUMBER, NULL);
  object->number = number_from_integer(truth != FALSE);
  object->is_bool = TRUE;
  return object;
}

const char *evaluator_printf(Evaluator *evaluator, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  evaluator->budget -= (gint)(strlen(text) / sizeof(Object));
  return arena_strndup(evaluator->package->arena, text, strlen(text));
}

const char *canonical_dtype(const char *name) {
  static const char *const others[] = {"weakfloat", "fp8e4m3fnuz", "fp8e5m2fnuz", "void", NULL};
  ScalarType type = TYPE_INDEX;
  if (g_str_equal(name, "weakint") || scalar_from_name(name, &type))
    return scalar_name(type);
  for (const char *const *other = others; *other != NULL; other++)
    if (g_str_equal(name, *other))
      return *other;
  return NULL;
}

/* Sequences are known only one level deep, which keeps comparing them cheap. */
gboolean object_is_known(const Object *object) {
  for (guint i = 0; object_is_sequence(object) && i < object->count; i++)
    if (object->items[i]->kind > OBJECT_DTYPE)
      return FALSE;
  return object->kind <= OBJECT_SET;
}

static gboolean holds(const Object *const *items, guint count, const Object *item) {
  for (guint i = 0; i < count; i++)
    if (objects_are_equal(items[i], item))
      return TRUE;
  return FALSE;
}

gboolean objects_are_equal(const Object *a, const Object *b) {
  Number same;
  if (a->kind != b->kind || a->count != b->count)
    return FALSE;
  if (a->kind == OBJECT_NUMBER)
    return number_apply(OP_CMPEQ, a->number, b->number, &same) && number_is_true(same);
  for (guint i = 0; i < a->count; i++)
    if (a->kind == OBJECT_SET ? !holds(b->items, b->count, a->items[i])
                              : !objects_are_equal(a->items[i], b->items[i]))
      return FALSE;
  return g_strcmp0(a->text, b->text) == 0;
}

const Object *new_sequence_object(Evaluator *evaluator, ObjectKind kind, const Object *const *items,
                                  guint count) {
  evaluator->budget -= (gint)count * (kind == OBJECT_SET ? 1 + (gint)count / 64 : 1);
  if (count > MAX_ITEMS)
    return NULL;
  Object *sequence = new_object(evaluator, kind, NULL);
  const Object **kept = arena_array(evaluator->package->arena, const Object *, count + 1);
  for (guint i = 0; i < count; i++) {
    if (kind == OBJECT_SET && items[i]->kind > OBJECT_DTYPE)
      return NULL;
    if (kind != OBJECT_SET || !holds(kept, sequence->count, items[i]))
      kept[sequence->count++] = items[i];
  }
  sequence->items = kept;
  return sequence;
}

gboolean object_has_text(const Object *sequence, const char *text) {
  for (guint i = 0; i < sequence->count; i++)
    if (g_strcmp0(sequence->items[i]->text, text) == 0)
      return TRUE;
  return FALSE;
}

void object_append_choices(GString *out, const Object *sequence) {
  if (sequence->label != NULL) {
    g_string_append(out, sequence->label);
    return;
  }
  for (guint i = 0; i < MIN(sequence->count, CHOICES_SHOWN + 1); i++)
    g_string_append_printf(out, "%s%s", i > 0 ? "|" : "",
                           i < CHOICES_SHOWN ? sequence->items[i]->text : "…");
}

gboolean object_append_literal(GString *out, const Object *object) {
  if (!object_is_known(object) || object->kind > OBJECT_TUPLE)
    return FALSE;
  if (object->kind == OBJECT_TUPLE) {
    g_string_append_c(out, '(');
    for (guint i = 0; i < object->count; i++)
      object_append_literal(g_string_append(out, i > 0 ? "," : ""), object->items[i]);
    g_string_append_c(out, ')');
  } else if (object->kind == OBJECT_NUMBER && !object->is_bool) {
    number_append(out, object->number);
  } else if (object->kind == OBJECT_NUMBER) {
    g_string_append(out, number_is_true(object->number) ? "True" : "False");
  } else if (object->kind == OBJECT_STRING) {
    g_string_append_printf(out, "\"%s\"", object->text);
  } else {
    g_string_append(out, object->kind == OBJECT_NONE      ? "None"
                         : object->kind == OBJECT_INVALID ? "Invalid"
                                                          : object->text);
  }
  return TRUE;
}

/* Operators */

static const Object *apply_to_numbers(Evaluator *evaluator, Operator op, Number a, Number b) {
  Number result;
  gboolean swaps = op == OPERATOR_GREATER || op == OPERATOR_GREATER_EQUAL;
  if (OPERATORS[op].level == LEVEL_COMPARISON) {
    Number equal = {0};
    if (op == OPERATOR_LESS_EQUAL || op == OPERATOR_GREATER_EQUAL)
      number_apply(OP_CMPEQ, a, b, &equal);
    return number_apply(OP_CMPLT, swaps ? b : a, swaps ? a : b, &result)
               ? new_bool_object(evaluator, number_is_true(result) || number_is_true(equal))
               : NULL;
  }
  if (op == OPERATOR_SUBTRACT && !number_apply(OP_MUL, b, number_from_integer(-1), &b))
    return NULL;
  if (op == OPERATOR_POWER && !b.is_float && b.integer < 0)
    b = number_from_real((gdouble)b.integer);
  Op ours = op == OPERATOR_SUBTRACT ? OP_ADD : op_of_operator(op);
  return ours != N_OPS && number_apply(ours, a, b, &result) ? new_number_object(evaluator, result)
                                                            : NULL;
}

static const Object *apply_to_sets(Evaluator *evaluator, Operator op, const Object *a,
                                   const Object *b) {
  if (op != OPERATOR_BIT_OR && op != OPERATOR_BIT_AND && op != OPERATOR_SUBTRACT)
    return NULL;
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  evaluator->budget -= (gint)(a->count * b->count / 64);
  for (guint i = 0; i < a->count; i++)
    if (op == OPERATOR_BIT_OR || holds(b->items, b->count, a->items[i]) == (op == OPERATOR_BIT_AND))
      g_ptr_array_add(items, (gpointer)a->items[i]);
  for (guint i = 0; op == OPERATOR_BIT_OR && i < b->count; i++)
    g_ptr_array_add(items, (gpointer)b->items[i]);
  Object *set = (Object *)new_sequence_object(evaluator, OBJECT_SET, (const Object **)items->pdata,
                                              items->len);
  if (set != NULL && a->label != NULL)
    set->label = g_str_has_suffix(a->label, "…")
                     ? a->label
                     : evaluator_printf(evaluator, "%s%s…", a->label, operator_text(op));
  return set;
}

static const Object *apply_to_sequence(Evaluator *evaluator, Operator op, const Object *a,
                                       const Object *b) {
  gboolean joins = op == OPERATOR_ADD && b->kind == a->kind;
  gboolean repeats = op == OPERATOR_MULTIPLY && b->kind == OBJECT_NUMBER && !b->number.is_float &&
                     b->number.integer <= MAX_ARGUMENTS;
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  for (Wide turn = 0; turn < (joins ? 2 : repeats ? b->number.integer : 0); turn++) {
    const Object *part = joins && turn == 1 ? b : a;
    for (guint i = 0; i < part->count; i++)
      g_ptr_array_add(items, (gpointer)part->items[i]);
  }
  return joins || repeats
             ? new_sequence_object(evaluator, a->kind, (const Object **)items->pdata, items->len)
             : NULL;
}

const Object *object_apply(Evaluator *evaluator, Operator op, const Object *a, const Object *b) {
  if (op == OPERATOR_EQUAL || op == OPERATOR_NOT_EQUAL)
    return object_is_known(a) && object_is_known(b)
               ? new_bool_object(evaluator, objects_are_equal(a, b) == (op == OPERATOR_EQUAL))
               : NULL;
  if (a->kind == OBJECT_NUMBER && b->kind == OBJECT_NUMBER)
    return apply_to_numbers(evaluator, op, a->number, b->number);
  if (a->kind == OBJECT_SET)
    return b->kind == OBJECT_SET ? apply_to_sets(evaluator, op, a, b) : NULL;
  return object_is_sequence(a) ? apply_to_sequence(evaluator, op, a, b) : NULL;
}

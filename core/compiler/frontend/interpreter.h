/* Runs the kernel language: the kernel itself, and the library that defines its functions. */
#pragma once

#include "core/compiler/frontend/frontend.h"
#include "core/compiler/frontend/object.h"

/* Whose code is running. Errors and origins are always placed in the script. */
typedef enum {
  CODE_SCRIPT,
  CODE_LIBRARY,
  /* The part that computes tensors. To it an array is a tensor, and a result may share the
   * elements of an operand. */
  CODE_TENSOR_LIBRARY,
} Code;

/* The variables of the script, of one call, or of one comprehension. */
struct Scope {
  GHashTable *values;
  GHashTable *declared; /* of a call: each name that the function binds, to how */
  Scope *outer;
  Code code;
  bool is_comprehension;
  bool is_kept; /* by a function or a generator that was made in it */
};

/* A `def` or a `lambda`, once it has been reached. */
struct Closure {
  Exprs parameters;
  Object **defaults; /* by parameter */
  const Statement *body;
  const Expr *result; /* of a `lambda` */
  GHashTable *declared;
  Scope *scope;
  bool is_property;
  bool copies; /* its result, for callers outside the tensor library */
};

static inline gboolean in_library(const Context *context) {
  return context->scope->code != CODE_SCRIPT;
}

static inline gboolean in_tensor_library(const Context *context) {
  return context->scope->code == CODE_TENSOR_LIBRARY;
}

/* limits.c */

void budget_start(Context *context);
/* Allows for one more of the script's outermost statements. */
void budget_extend(Context *context, const Statement *statement);
/* One more round of the loop at `loop`, which has had `*rounds`; or a call, if that is NULL. */
gboolean spend_round(Context *context, Span loop, guint *rounds);
void end_loop(Context *context, Span loop);
/* Guards the C stack. After it succeeds, take `levels` off the budget's depth again. */
gboolean descend(Context *context, guint levels);
/* Forgets the error and its exception. Fails if too many have been forgotten. */
gboolean drop_error(Context *context);

/* origins.c */

/* Makes `span` the place of errors and of new nodes, unless the library is running. */
void set_site(Context *context, Span span);
/* Gives the nodes made since the last call their origin. Fails if there are too many. */
gboolean place_new_nodes(Context *context);

/* scope.c */

/* What running in another scope changes. */
typedef struct {
  Scope *scope;
  Span site;
  const char *callee;
} Frame;

Scope *scope_new(Context *context, Scope *outer, GHashTable *declared);
/* Lets it, and those around it, outlive scope_end(). */
void scope_keep(Context *context, Scope *scope);
void scope_end(Scope *scope);
Frame scope_enter(Context *context, Scope *scope);
void scope_leave(Context *context, Frame frame);
/* For Scope.declared. */
GHashTable *declared_names(Context *context, const Closure *closure);
/* NULL, and no error, if no scope has it. `is_local` tells whether it must not be sought further.
 */
Object *find_variable(Context *context, const char *name, gboolean *is_local);
/* A `value` of NULL deletes. */
void set_variable(Scope *scope, const char *name, Object *value);

/* execute.c */

typedef enum { FLOW_FAILED, FLOW_NEXT, FLOW_BREAK, FLOW_CONTINUE, FLOW_RETURN } Flow;

Flow execute_statement(Context *context, const Statement *statement);
Flow execute_block(Context *context, const Statement *first);
/* Fails on a `break` or `continue`, or a `return` that is not allowed, at the end of a body. */
gboolean check_end(Context *context, Flow flow, gboolean may_return);
/* The function of a `def`, through its decorators. */
Object *evaluate_definition(Context *context, const Statement *statement);

/* assign.c. Each gives what has changed: the tensor that was written to, or else the value. */

Object *assign_to(Context *context, const Expr *target, Object *value);
Object *execute_assignment(Context *context, const Statement *statement);
Object *execute_update(Context *context, const Statement *statement);
gboolean delete_target(Context *context, const Expr *target);

/* exceptions.c */

/* NULL, and no error, if Python has none of this name. */
Object *exception_class(Context *context, const char *name);
Flow execute_raise(Context *context, const Statement *statement);
Flow execute_try(Context *context, const Statement *statement);
Flow execute_with(Context *context, const Statement *statement);

/* evaluate.c */

Object *evaluate(Context *context, const Expr *expr);
/* Appends the value of `expr` to `items`, or each of its values if it is starred. */
gboolean evaluate_into(Context *context, const Expr *expr, GPtrArray *items);
/* Whether a condition holds. Fails if that depends on a Variable or a tensor. */
gboolean decide(Context *context, const Object *condition, gboolean *holds);
gboolean evaluate_condition(Context *context, const Expr *expr, gboolean *holds);

/* shown.c */

/* The last tensor in `value` that can be a kernel's result, or else NULL. */
Object *find_shown(Context *context, Object *value);
/* Of a script's assertion, only the tensors whose values it reads. Gives one, or None. */
Object *evaluate_assertion(Context *context, const Expr *expr);
/* The value of an f-string's field or, if only its tensors can be had, an approximate string. */
Object *evaluate_field(Context *context, const Expr *expr);

/* kernel.c */

/* Takes note of what a statement of the script gave, which may be the kernel's result. */
void consider_result(Context *context, Object *value, Span span);

/* format.c and strings.c */

Object *evaluate_format(Context *context, const Expr *expr);
/* Python's str(). */
Object *object_as_string(Context *context, Object *value);
Object *join_strings(Context *context, const char *separator, Object *const *strings, guint count);

/* names.c and import.c */

Object *find_name(Context *context, const char *name);
Object *find_attribute(Context *context, Object *owner, const char *name);
/* As find_attribute(), but NULL and no error if there is none. It sees hidden names too. */
Object *find_member(Context *context, Object *owner, const char *name);
gboolean store_attribute(Context *context, Object *owner, const char *name, Object *value);
gboolean execute_import(Context *context, const Statement *statement);

/* call.c */

/* `body` or `result` is NULL. Evaluates the defaults. */
Object *make_function(Context *context, const char *name, Exprs parameters, const Statement *body,
                      const Expr *result);
Object *evaluate_call(Context *context, const Expr *expr);
/* A `function` of NULL has failed. */
Object *call_function(Context *context, Object *function, Object *const *values, guint count);
Object *call_library(Context *context, const char *name, Object *a, Object *b);

/* library.c */

/* What the library has under a full name. NULL, and no error, if there is none. */
Object *find_global(Context *context, const char *name);

/* iterator.c */

Object *object_iterate(Context *context, Object *value);
/* Sets `item` to NULL at the end. */
gboolean iterator_next(Context *context, Object *iterator, Object **item);
/* A tuple or a list as it is, or else a list of what `value` yields. */
Object *expect_items(Context *context, Object *value);
Object *evaluate_comprehension(Context *context, const Expr *expr);

/* dictionary.c. These also take a set or a record. */

Object *dictionary_new(Context *context, ObjectKind kind);
/* NULL, and no error, if it is missing. */
Object *dictionary_find(Context *context, const Object *dictionary, const Object *key);
/* Raises KeyError. */
Object *dictionary_read(Context *context, const Object *dictionary, const Object *key);
gboolean dictionary_put(Context *context, Object *dictionary, Object *key, Object *value);
gboolean dictionary_remove(Context *context, Object *dictionary, const Object *key);
Object *dictionary_keys(Context *context, const Object *dictionary);
/* Puts `n_items` in place of `count`, from `first` on. */
gboolean list_splice(Context *context, Object *list, guint first, guint count, Object *const *items,
                     guint n_items);

/* operators.c, compare.c, numbers.c and subscript.c */

Object *apply_unary(Context *context, Operator op, Object *operand);
Object *apply_binary(Context *context, Operator op, Object *a, Object *b);
/* `<` and its kin, on two strings or two sequences. */
Object *apply_order(Context *context, Operator op, Object *a, Object *b);
Object *apply_in(Context *context, Object *item, Object *container);
/* An ALU op, on plain numbers or on tensors. */
Object *apply_op(Context *context, Op op, Object *a, Object *b);
Object *compute_on_numbers(Context *context, Op op, const Object *a, const Object *b);
Object *apply_subscript(Context *context, Object *owner, Object *index);
/* A `value` of NULL deletes. */
gboolean store_subscript(Context *context, Object *owner, Object *index, Object *value);

/* Each table ends at a row without a name. */
extern const Primitive aliasing_primitives[];
extern const Primitive call_primitives[];
extern const Primitive dictionary_primitives[];
extern const Primitive elementwise_primitives[];
extern const Primitive iterator_primitives[];
extern const Primitive movement_primitives[];
extern const Primitive name_primitives[];
extern const Primitive number_primitives[];
extern const Primitive plain_primitives[];
extern const Primitive shown_primitives[];
extern const Primitive storage_primitives[];
extern const Primitive string_primitives[];

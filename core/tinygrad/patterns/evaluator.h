/* What an expression of tinygrad's source stands for, found without running it.
 *
 * The evaluator knows numbers, tuples, sets, ops, types, UPats, and functions that only compute.
 * While a rule is restated (symbolic.h) it also knows the nodes that the pattern names. Anything
 * else gives NULL, with a `failure` that quotes the expression. All work is paid for from a budget,
 * since the source may come from a stranger's trace. */
#pragma once

#include "core/rewrite/number.h"
#include "core/syntax/statement.h"

typedef struct Object Object;
typedef struct Scope Scope;
typedef struct TypeClass TypeClass;
typedef struct Restater Restater;

typedef struct {
  Source *source; /* named by its path within the checkout */
  const Statement *statements;
  const Scope *globals; /* as they are at its end */
  GHashTable *needed;   /* those of `statements` that a rule was found to need */
} Module;

typedef struct {
  Arena *arena;
  GPtrArray *modules;
  GHashTable *ops; /* the names of this release's */
  /* Expressions that may hold rules, each as a Scope with an `expr`, and the name that it is given.
   */
  GPtrArray *roots;
} Package;

/* One name, and through `outer` those that were bound before it. With no value, expression or
 * definition, the name is one that cannot be known. */
struct Scope {
  const char *name; /* or NULL */
  const Scope *outer;
  Module *module;
  gboolean is_global;
  const Object *value;
  const Expr *expr;            /* evaluated when it is first needed */
  const Scope *before;         /* in which it is */
  const Statement *definition; /* a def, a class or an import; of a root, the loop around it */
  const char *imported;        /* its name in the module that it comes from */
  const Statement *top;        /* the module's statement that it is in */
};

typedef enum {
  SOURCES_ANY,
  SOURCES_ORDERED,      /* a tuple */
  SOURCES_PERMUTED,     /* a list */
  SOURCES_REPEATED,     /* one pattern for all */
  SOURCES_ALTERNATIVES, /* UPat.any: these match the node itself */
} SourcesKind;

typedef struct UPat {
  const Object *ops, *dtypes, *tags; /* tuples, or NULL for any */
  const Object *arg;                 /* or NULL */
  const char *name;                  /* or NULL */
  SourcesKind kind;
  guint n_sources;
  const struct UPat *const *sources;
  gboolean allows_more;
  guint size; /* its parts, as a tree */

  const Module *module; /* where it was built, which is how a trace knows its rule */
  guint line;
  const Module *span_module; /* where it was last written or named */
  Span span;
} UPat;

typedef enum {
  OBJECT_NONE,
  OBJECT_NUMBER,
  OBJECT_INVALID,
  OBJECT_STRING, /* these three have a `text` */
  OBJECT_OP,
  OBJECT_DTYPE,
  OBJECT_TUPLE,
  OBJECT_LIST,
  OBJECT_SET,
  OBJECT_PATTERN,
  OBJECT_BUILTIN,  /* by its dotted name, as "UPat.var" */
  OBJECT_FUNCTION, /* a `lambda` or a `definition`, and its scope */
  OBJECT_MEMBER,   /* the attribute `text` of `self`, which means something only if it is called */

  /* In symbolic.h. The first two have a `text` in our rule language. */
  OBJECT_NODE,
  OBJECT_FORMULA, /* a Python number that depends on the match */
  OBJECT_TYPE_OF, /* that of the node `self` */
  OBJECT_OP_OF,   /* that of `self`, which the pattern leaves open */
} ObjectKind;

/* How a constant that a rule computes relates to its type. */
typedef enum {
  CONSTANT_NOT,     /* it is no constant */
  CONSTANT_IN_TYPE, /* it is one of the type's values */
  CONSTANT_WRAPS,   /* it may not be, and then our language wraps it */
  CONSTANT_EXACT,   /* it may not be, and then our rule does not fire */
} Constancy;

struct Object {
  ObjectKind kind;
  const char *text;
  Number number;
  gboolean is_bool; /* of a number, or a formula */
  Span span;        /* of a number, where it was written */
  guint count;      /* a sequence's items, or a node's sources */
  const Object *const *items;
  const char *label; /* of a set of ops that has a name, or was made from one */
  const UPat *pattern;
  const Object *self;
  const Expr *lambda;
  const Statement *definition;
  const Scope *scope;

  const char *op;   /* a node's, if it is known */
  TypeClass *types; /* NULL for a node that takes its partner's */
  Constancy constancy;
  gboolean is_named; /* its text is a name of our pattern */
};

typedef struct {
  Package *package;
  Restater *restater; /* or NULL */
  const char *failure;
  gint budget;
  guint depth, calls;
  Module *module; /* with `site`, the call or the operator that is being applied */
  const Expr *site;
} Evaluator;

enum { MAX_ARGUMENTS = 24, MAX_ITEMS = 1024 };

typedef struct {
  guint count;
  const Object *values[MAX_ARGUMENTS];
  const char *names[MAX_ARGUMENTS]; /* NULL for a positional one */
} Arguments;

/* evaluate.c */

Evaluator evaluator_for(Package *package);
const Object *work_out(Evaluator *evaluator, const Expr *expr, const Scope *scope);
/* FALSE if it cannot be known. A formula is true in one case of a restatement, and false in
 * another.
 */
gboolean work_out_truth(Evaluator *evaluator, const Expr *expr, const Scope *scope,
                        gboolean *truth);
/* The same of a `case`, which may be `_`, a dotted name, or several with `|`. */
gboolean work_out_case(Evaluator *evaluator, const Object *subject, const Expr *pattern,
                       const Scope *scope, gboolean *fits);
/* Appends the Scope of each turn of a comprehension. */
gboolean work_out_turns(Evaluator *evaluator, const Expr *comprehension, const Scope *scope,
                        GPtrArray *turns);
/* Some source on one line, cut to about `limit` characters. Free it. */
char *source_excerpt(const Source *source, Span span, guint limit);

/* scope.c */

Scope *scope_bind(Package *package, const Scope *outer, const char *name, const Object *value);
/* A NULL `value` makes the target's names unknown. NULL if the value does not fit the target. */
const Scope *scope_assign(Package *package, const Scope *scope, const Expr *target,
                          const Object *value);
/* Through imports. NULL if it is bound nowhere that was read. */
const Scope *scope_find(Evaluator *evaluator, const Scope *scope, const char *name);
const Object *scope_value(Evaluator *evaluator, const Scope *binding);
/* Binds the module's names, and adds its roots. */
void module_bind(Package *package, Module *module);
Module *package_module(const Package *package, const char *path);
/* The body of a class of the module at `path`, as a scope; or NULL. */
const Scope *package_class(Evaluator *evaluator, const char *path, const char *name);

/* call.c */

const Object *call_object(Evaluator *evaluator, const Object *callee, const Arguments *arguments);
const Object *builtin_named(Evaluator *evaluator, const char *name);
const Object *builtin_attribute(Evaluator *evaluator, const Object *builtin, const char *name);
/* The argument at this position or of this name; NULL if it is absent or None. */
const Object *argument_at(const Arguments *arguments, guint position, const char *name);
guint count_positional(const Arguments *arguments);
Arguments arguments_after(const Object *first, const Arguments *rest);

/* methods.c: what patterns and nodes have in common. */

/* NULL unless a method of that name builds arithmetic. `self` is the first of the arguments. */
const Object *arithmetic_method(Evaluator *evaluator, const char *name, const Arguments *arguments);
/* `b` is NULL for a unary operator. */
const Object *arithmetic_operator(Evaluator *evaluator, Operator op, const Object *a,
                                  const Object *b);
gboolean op_is_commutative(const char *op);
/* Our op of the same meaning, or N_OPS. */
Op our_op(const char *op);

/* upat.c */

/* `name` is "" for the constructor. A method's `self` is the first of the arguments. */
const Object *upat_call(Evaluator *evaluator, const char *name, const Arguments *arguments);
const Object *upat_alu(Evaluator *evaluator, const char *op, const Object *const *operands,
                       guint count);
const Object *upat_cast_to_bool(Evaluator *evaluator, const Object *pattern);

/* objects.c */

Object *new_object(Evaluator *evaluator, ObjectKind kind, const char *text);
const Object *new_number_object(Evaluator *evaluator, Number number);
const Object *new_bool_object(Evaluator *evaluator, gboolean truth);
/* A set drops repeats. NULL if there are too many items. */
const Object *new_sequence_object(Evaluator *evaluator, ObjectKind kind, const Object *const *items,
                                  guint count);
/* As Python's operator, of two values that are wholly known. */
const Object *object_apply(Evaluator *evaluator, Operator op, const Object *a, const Object *b);
gboolean object_is_known(const Object *object);
gboolean objects_are_equal(const Object *a, const Object *b);
/* Whether an item has this text. */
gboolean object_has_text(const Object *sequence, const char *text);
/* The items' texts, with "|" between them, and "…" after the first few. */
void object_append_choices(GString *out, const Object *sequence);
/* As a trace spells it. FALSE unless it is a number, a string, an op, Invalid or a tuple of them.
 */
gboolean object_append_literal(GString *out, const Object *object);
const char *evaluator_printf(Evaluator *evaluator, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* One name for each type, whatever a release or a trace calls it. NULL if it is no type's. */
const char *canonical_dtype(const char *name);

static inline gboolean object_is_sequence(const Object *object) {
  return object->kind >= OBJECT_TUPLE && object->kind <= OBJECT_SET;
}

static inline gboolean package_has_op(const Package *package, const char *op) {
  return g_hash_table_contains(package->ops, op);
}

/* Release 0.13 gave `//` and `%` ops of their own, and changed how some patterns are built. */
static inline gboolean package_floors(const Package *package) {
  return package_has_op(package, "FLOORDIV");
}

static inline gboolean span_holds(Span outer, Span inner) {
  return inner.start >= outer.start && inner.end <= outer.end;
}

#define OPS_FILE "tinygrad/uop/__init__.py"
#define DTYPES_FILE "tinygrad/dtype.py"

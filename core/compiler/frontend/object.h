/* The values of the kernel language, and the context in which a kernel's text becomes a graph.
 *
 * Throughout this folder, a function that returns NULL or FALSE has set the context's error. */
#pragma once

#include <stdbool.h>

#include "core/compiler/shape/dim.h"
#include "core/program/program.h"
#include "core/syntax/parser.h"

enum {
  MAX_GRAPH_NODES = 2000000,
  MAX_LIST_ITEMS = 1 << 24, /* made or visited, over a whole kernel */
};

typedef enum {
  OBJECT_NONE,
  OBJECT_ELLIPSIS,
  OBJECT_BOOL,
  OBJECT_INT,
  OBJECT_FLOAT,
  OBJECT_STRING,
  OBJECT_SEQUENCE, /* a tuple or a list */
  OBJECT_SLICE,    /* three items */
  OBJECT_DTYPE,
  OBJECT_TENSOR, /* Variables and what is made of them too */
  OBJECT_MODULE,
  OBJECT_FUNCTION,
} ObjectKind;

typedef struct Object Object;
typedef struct Context Context;

typedef struct {
  const char *name;
  guint n_arguments;
  Object *(*function)(Context *context, Object **arguments);
} Primitive;

/* A function of the library, which is written in the kernel language. */
typedef struct {
  const Expr *header; /* reads as a call: `Tensor.sum(self, axis=None)` */
  const struct Statement *body;
  gboolean is_property;
} Definition;

/* What Python would take an OBJECT_TENSOR for. Its elements are a node in every case. */
typedef enum {
  FORM_TENSOR,
  FORM_ARRAY,  /* NumPy's, from `.numpy()` or `np.array` */
  FORM_LIST,   /* from `.tolist()` */
  FORM_NUMBER, /* from `.item()` */
} Form;

/* A tensor owns its elements, or is a view of another's: see aliasing.c. */
typedef struct {
  Node *node; /* of a view, good only for its type and shape; tensor_value() has the elements */
  struct Alias *alias; /* NULL for an owner */
  Node *buffer;        /* the BUFFER that writes go to, if it owns one */
  Form form;
  bool is_stored;  /* an owner that tinygrad would hold in memory */
  bool is_weak;    /* made from plain numbers, so its type yields to a partner's */
  bool is_literal; /* an array in which no tensor has a part */
} Tensor;

struct Object {
  ObjectKind kind;
  union {
    Wide integer; /* of a bool too */
    gdouble number;
    ScalarType type;
    Tensor tensor;
    struct {
      guint count;
      gboolean is_list;
      Object **items;
    };
    struct {
      const char *text; /* a string's; the full name of a module or a function */
      const Primitive *primitive;
      const Definition *definition;
      Object *receiver; /* of a method; of an f-string, the tensor that it shows */
    };
  };
};

struct Context {
  const Source *source;
  Program *program;
  Store *store;
  Arena *arena;
  GError *error;
  GError *unread; /* why a tensor that the statement only looks at could not be computed */
  gsize items_spent;

  GHashTable *globals;   /* a full name, such as "Tensor.sum", to its Object */
  GHashTable *variables; /* the names of the kernel or, during a call, of that function */
  GHashTable *sizes;     /* the symbolic sizes read from tensors, which cannot be negative */
  guint call_depth;
  const char *callee; /* the library function that the kernel called, while it runs */

  Span site;        /* the place in the kernel that is being evaluated */
  guint32 n_placed; /* nodes that have their origin */
  guint32 cursor;   /* the last offset whose position was needed */
  Position at_cursor;

  const char *target_name;  /* the variable being assigned, which names new inputs */
  GHashTable *buffer_names; /* each one in use, to the last suffix tried with it */
  GPtrArray *last_assigns;  /* by slot: the latest ASSIGN, or NULL */
  guint n_writes;
  Node *seed;
  Wide manual_seed;
  guint n_random_tensors; /* since the seed was set */
};

/* Fails at the current site. Returns NULL. */
gpointer reject(Context *context, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "expected `wanted`, found …". */
gpointer reject_kind(Context *context, const char *wanted, const Object *found);
/* Counts towards MAX_LIST_ITEMS. */
gboolean spend_items(Context *context, Wide count);

Object *object_new(Context *context, Object contents);
Object *object_bool(Context *context, gboolean truth);
Object *object_int(Context *context, Wide integer);
Object *object_float(Context *context, gdouble number);
Object *object_string(Context *context, const char *text);
Object *object_dtype(Context *context, ScalarType type);
/* NULL for a `node` of NULL. */
Object *object_tensor(Context *context, Node *node);
Object *object_dim(Context *context, Dim dim);
/* Copies `items`, or leaves them for the caller to fill if that is NULL. */
Object *object_sequence(Context *context, Object *const *items, Wide count);

static inline gboolean object_is_number(const Object *object) {
  return object->kind >= OBJECT_BOOL && object->kind <= OBJECT_FLOAT;
}

static inline gdouble object_as_double(const Object *number) {
  return number->kind == OBJECT_FLOAT ? number->number : (gdouble)number->integer;
}

static inline gboolean object_has_form(const Object *object, Form form) {
  return object->kind == OBJECT_TENSOR && object->tensor.form == form;
}

/* A tensor's elements as they are now, after every write so far. */
Node *tensor_value(Context *context, const Object *tensor);

/* Whether it is a Variable, or arithmetic on Variables and numbers alone. */
gboolean object_is_symbolic(const Object *object);
/* Compares contents; a tensor equals only itself, and a size any size of the same value. */
gboolean object_equal(Context *context, const Object *a, const Object *b);
/* A bool's bounds: both values are possible for a condition on Variables. */
gboolean object_truth(Context *context, const Object *object, Bounds *truth);

/* Conversions, which fail on an object of another kind. */

Node *expect_tensor(Context *context, const Object *object);
gboolean expect_sequence(Context *context, const Object *object);
gboolean expect_integer(Context *context, const Object *object, gint64 *integer);
gboolean expect_dim(Context *context, const Object *object, Dim *dim);
gboolean expect_shape(Context *context, const Object *object, Shape *shape);
/* Counts a negative one from the end. */
gboolean expect_axis(Context *context, const Object *object, guint rank, guint *axis);
/* A type, or its name as a string. */
gboolean expect_dtype(Context *context, const Object *object, ScalarType *type);

/* Short texts for messages, which live as long as the context. */
const char *describe_object(Context *context, const Object *object);
const char *describe_shape(Context *context, const Shape *shape);
const char *describe_name(Context *context, const char *name);
const char *describe_dim(Context *context, Dim dim);

/* The values of the kernel language, and the context in which a kernel's text becomes a graph.
 *
 * Throughout this folder, a function that returns NULL or FALSE has set the context's error. */
#pragma once

#include <stdbool.h>

#include "core/compiler/shape/dim.h"
#include "core/program/program.h"
#include "core/syntax/statement.h"

enum {
  MAX_GRAPH_NODES = 2000000,
  MAX_LIST_ITEMS = 1 << 24, /* made or visited, over a whole kernel; a character counts as one */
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
  OBJECT_DICT,
  OBJECT_SET,
  OBJECT_ITERATOR,
  OBJECT_EXCEPTION, /* one, or a class of them */
  OBJECT_UNKNOWN,   /* a number that only a real run has, such as the time. It can be printed */
  OBJECT_FOREIGN,   /* imported, but not in the library. Reading its name is refused */
  OBJECT_RECORD,    /* a set of attributes */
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

typedef struct Closure Closure;
typedef struct Iterator Iterator;
typedef struct Scope Scope;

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
    Iterator *iterator;
    struct {
      guint count, capacity;
      gboolean is_list;
      bool is_range;  /* a tuple that Python would not take for several indices */
      Object **items; /* and a NULL */
    };
    struct {
      const char *text; /* a string's; the full name of any other */
      /* Of a method, what it is bound to. Of a string, the tensor that it shows. Of an exception,
       * its message, which a class lacks. */
      Object *receiver;
      union {
        gboolean is_approximate; /* a string that describes a value in other words than Python's */
        Object *pairs;           /* of a dictionary, a set or a record: see dictionary.c */
        struct {
          const Primitive *primitive;
          const Closure *closure;
        };
      };
    };
  };
};

/* What is left of the work that a kernel may take: see limits.c. */
typedef struct {
  gint64 steps, rounds;
  gsize items_spent;
  guint depth;
  Span busiest_loop; /* of those that are running */
  guint busiest_rounds;
} Budget;

struct Context {
  const Source *source;
  Program *program;
  Store *store;
  Arena *arena;
  Budget budget;
  GError *error;
  Object *raised;   /* set with `error` if that is an exception, which the script may catch */
  Object *handling; /* the exception of the `except` that is running */
  guint n_trying;   /* `try` blocks with handlers that are running */
  Object *returned;
  Object *last_answer;           /* what `_` stands for, as at Python's prompt */
  struct Candidates *candidates; /* for the kernel's result */
  GError *unread; /* why a tensor that the statement only looks at could not be computed */

  Scope *scope, *module; /* the one that is running, and the script's outermost */
  GHashTable *globals;   /* a full name in the library, such as "Tensor.sum", to its Object */
  GHashTable *declared;  /* a function's syntax, to the names that it declares */
  GHashTable *entries;   /* of every dictionary */
  GPtrArray *kept;       /* the tables of scopes that outlive their call */
  GHashTable *sizes;     /* the symbolic sizes read from tensors, which cannot be negative */
  GByteArray *traits;    /* by node: see symbolic.c */
  Object *none, *bools[2];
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
};

/* Fails at the current site. Returns NULL. */
gpointer reject(Context *context, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Likewise, for valid Python that only Python itself can run. The message goes on to say how. */
gpointer reject_beyond(Context *context, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "expected `wanted`, found …". */
gpointer reject_kind(Context *context, const char *wanted, const Object *found);
/* Makes the error just set an exception of the class `name`, as it is in Python. Returns NULL. */
gpointer as_exception(Context *context, const char *name);

/* limits.c */

/* Counts towards MAX_LIST_ITEMS. */
gboolean spend_items(Context *context, Wide count);
gboolean spend_steps(Context *context, gint64 count);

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
Object *object_list(Context *context, Object *const *items, Wide count);
/* Copies `length` bytes of `text`. */
Object *object_text(Context *context, const char *text, gsize length);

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

/* Whether Python would have its value at hand, where we do not: `x.item()`, or the time. */
gboolean object_is_unknown(const Object *object);

/* symbolic.c */

/* Whether it is a Variable, or arithmetic on Variables and numbers alone. */
gboolean object_is_symbolic(Context *context, const Object *object);
gboolean depends_on_variable(Context *context, Node *node);
/* Whether it is a plain integer or of type `index`, as a size is. */
gboolean object_is_size(const Object *object);
Dim size_of(Context *context, const Object *size);

/* compare.c */

/* Compares contents; a tensor equals only itself, and a size any size of the same value. Sets the
 * error if the answer is not known. */
gboolean object_equal(Context *context, const Object *a, const Object *b);
gboolean object_identical(const Object *a, const Object *b);
/* A bool's bounds: both values are possible for a condition on Variables. */
gboolean object_truth(Context *context, const Object *object, Bounds *truth);

/* Conversions, which fail on an object of another kind. */

Node *expect_tensor(Context *context, const Object *object);
/* A string that reads exactly as it would in Python. */
const char *expect_text(Context *context, const Object *object);
gboolean expect_sequence(Context *context, const Object *object);
gboolean expect_integer(Context *context, const Object *object, gint64 *integer);
gboolean expect_dim(Context *context, const Object *object, Dim *dim);
gboolean expect_shape(Context *context, const Object *object, Shape *shape);
/* Counts a negative one from the end. */
gboolean expect_axis(Context *context, const Object *object, guint rank, guint *axis);
/* A type, or its name as a string. */
gboolean expect_dtype(Context *context, const Object *object, ScalarType *type);

/* describe.c. Short texts for messages, which live as long as the context. */
const char *describe_object(Context *context, const Object *object);
const char *describe_shape(Context *context, const Shape *shape);
const char *describe_name(Context *context, const char *name);
const char *describe_dim(Context *context, Dim dim);
const char *clip_message(Context *context, const char *message);

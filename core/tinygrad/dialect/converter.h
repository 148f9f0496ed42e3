/* The translation of tinygrad's graphs into our IR, for this folder alone.
 *
 * tinygrad has one IR from tensors down to instructions, in which any node may have a shape, and
 * half-finished graphs mix all the stages. So the converter does not go by stage. It asks four
 * things of a node:
 *
 *   element   its value at some index, as a scalar expression of ours    elements.c
 *   address   the place in memory at some index                          addresses.c
 *   effect    what it does, in a kernel                                  effects.c, linear.c
 *   tensor    all of its value, in a schedule, if no loop is open in it  tensors.c, states.c
 *
 * An index is a list of expressions. Movement ops only change it on its way down, and the lanes of
 * a vector are elements at constant indices, so a translated kernel is all scalars. In a schedule,
 * what has been given loops becomes a CALL, which is a tensor again.
 *
 * None of these fails. What cannot be translated becomes an UNKNOWN that remembers why. */
#pragma once

#include "core/base/arena.h"
#include "core/dialect/dialect.h"
#include "core/ir/build.h"
#include "core/tinygrad/dialect/forms.h"
#include "core/tinygrad/dialect/gated.h"
#include "core/trace/walk.h"

/* A level takes a few kilobytes of stack. */
enum { MAX_RECURSION = 600 };

typedef struct Converter Converter;
typedef struct Scope Scope;

/* Something that a node's value changes with: a loop, an unrolled axis, or the device. */
typedef guint32 Axis;
enum { AXIS_OF_DEVICE = 0 };
#define AXIS_IS_UNROLLED (1U << 31)

typedef struct {
  guint rank;
  const gint64 *sizes;
} Dims;

/* What is known of a node before it is translated (facts.c). */
typedef struct {
  Form form;
  ScalarType type;
  gboolean weak;
  Dims dims;
  const char *problem; /* why it has no meaning, or NULL */
  gboolean is_memory;  /* in a kernel: its elements have addresses */
  guint n_devices;     /* that it lives on; 0 if on one */
  guint height;
  guint n_open;
  const Axis *open;      /* sorted */
  Axis axis;             /* of a RANGE */
  const gint64 *numbers; /* of a movement op: each axis's offset, source axis or flip */
  gboolean is_moving;    /* a window whose offsets are expressions, and not in `numbers` */
} Facts;

/* An axis held at a value. */
typedef struct Binding {
  Axis axis;
  Node *value;
  const struct Binding *next;
} Binding;

/* A node as some caller sees it. */
typedef struct {
  Scope *scope;
  TraceId id;
  const Binding *bindings;
} Ref;

typedef enum {
  SCOPE_KERNEL,   /* a PARAM is a pointer, and memory is live */
  SCOPE_LINEAR,   /* the same, but a list gives the order */
  SCOPE_SCHEDULE, /* a buffer is a tensor, and a read sees the writes upstream of it */
} ScopeKind;

/* The graph at the top, or the body of a call. */
struct Scope {
  Converter *converter;
  ScopeKind kind;
  Scope *caller; /* NULL at the top */
  CallForm call;
  guint depth;
  gboolean binds_variables; /* each has one value, as all do in a schedule */
  IdMap *positions;         /* in `facts` */
  GPtrArray *facts;
  GHashTable *callees; /* a call's id to its Scope */
  Scope *kernels;      /* shared by the kernels that it calls */
};

struct Converter {
  Translator base;
  guint32 version;
  Arena *arena;
  GPtrArray *scopes;
  Scope *top, *linear;
  Scope *free;         /* in which variables keep their ranges */
  GHashTable *memo;    /* a Request to its answer */
  GHashTable *names;   /* of axes, loops, scratch buffers and storage, to their numbers */
  GHashTable *values;  /* a variable's name to the id of what the reference binds it to */
  GHashTable *reasons; /* an UNKNOWN to its text */
  guint depth;
  gint64 budget;

  GHashTable *storages; /* by name; also their states, and the pointers of outputs */
  GHashTable *sharded;  /* the names of those whose devices hold different parts */
  GHashTable *pointers; /* a flat tensor to the DEFINE_GLOBAL that stands for it, and back */
  GHashTable *declared; /* a slot to the DEFINE_GLOBAL that the reference kernel has for it */
  char *fault;          /* what is wrong with the graph in hand, or NULL */
  GArray *results;      /* of a schedule's reference (results.c) */
};

static inline Store *ref_store(Ref ref) {
  return ref.scope->converter->base.store;
}

static inline Trace *ref_trace(Ref ref) {
  return ref.scope->converter->base.trace;
}

static inline const TraceNode *ref_node(Ref ref) {
  return trace_node(ref_trace(ref), ref.id);
}

static inline Ref ref_to(Ref ref, TraceId id) {
  return (Ref){ref.scope, id, ref.bindings};
}

static inline Ref ref_source(Ref ref, guint position) {
  return ref_to(ref, ref_node(ref)->src[position]);
}

/* converter.c */

void converter_init(Translator *translator);
void converter_clear(Translator *translator);
Scope *scope_of_call(Scope *caller, TraceId call);
Scope *scope_of_kernels(Scope *caller);
/* Counts from 0, in the order that names of each `kind` are first seen. */
guint32 converter_number(Converter *converter, char kind, const char *name);

/* `problem` may be NULL, for an op that is not known. */
Node *unknown_at(Ref ref, ScalarType type, const char *problem);
/* Why there is an UNKNOWN under `root`; NULL if there is none. */
const char *converter_find_unknown(Converter *converter, Node *root);
/* Any node that passes the verifier; else an UNKNOWN. */
Node *build_checked(Ref ref, const NodeSpec *spec);

/* The value of `axis`, or NULL. */
Node *ref_bound(Ref ref, Axis axis);
/* These keep their bindings in the converter's arena. */
Ref ref_bind(Ref ref, Axis axis, Node *value);
Ref ref_on_device(Ref ref, gint64 device);
/* The device that is bound, or else 0. */
gint64 ref_device(Ref ref);

typedef enum { ASK_ELEMENT, ASK_EFFECT, ASK_TENSOR } Question;
typedef Gated (*Answer)(Ref ref, Node *const *index, gpointer data);
/* Gives `answer`, once for each index and each value of the axes that the node is open in. It also
 * bounds the depth and the work of the recursion, and gives no value beyond them. */
Gated ask_once(Question question, Ref ref, Node *const *index, guint rank, Answer answer,
               gpointer data);
/* Translates every few levels of a graph from the bottom up, so that no recursion gets deep. */
void converter_warm(Ref root);

/* facts.c */

const Facts *facts_of(Ref ref);
/* The nodes under `root` (TraceId), sources first, without the bodies of calls. */
GArray *scope_toposort(Ref root, const IdMap *known);
gint64 dims_count(Dims dims);
gboolean facts_are_closed(const Facts *facts);
/* What a node stands for if it only passes another on; else FALSE. `of_memory` stops at copies. */
gboolean ref_forward(Ref *ref, gboolean of_memory);
Axis axis_of_range(Converter *converter, const char *label, AxisType type);
/* Adds the RANGEs, and UNROLLs, that a source of an END or a REDUCE closes. */
void find_loops(Ref source, GArray *ids);

/* shapes.c */

/* Sets `dims` and `numbers`, or gives the problem. */
const char *find_shape(Ref ref, Facts *facts, TypeForm type);
/* In bytes. */
gboolean slice_offset(Ref slice, gint64 *offset);

/* indices.c */

typedef struct {
  Node *at[MAX_RANK];
  Node *gate;   /* NULL if the element is never masked */
  Node *beyond; /* how far past that element an INDEX of an address reaches, or NULL */
} Index;

Node *index_flatten(Store *store, Dims dims, Node *const *index);
void index_unflatten(Store *store, Dims dims, Node *flat, Node **index);
/* The index of an operand that is broadcast to `dims`, or has as many elements in another shape. */
void index_of_operand(Store *store, Dims dims, Node *const *index, Dims operand, Node **result);
/* Of an INDEX: how many of its sources after the first are indices, and whether they pick a pixel.
 */
guint index_count(Ref ref);
gboolean index_is_of_image(Ref ref);
/* Adds the masks of a VIEW to the gate. FALSE if a part of it is symbolic. */
gboolean index_through_views(Ref view, Node *const *index, Dims source, Index *result);
/* Follows an index through a movement op, an INDEX, a GEP, an UNROLL and the like, to the source
 * that has the element. FALSE for any other node. */
gboolean index_follow(Ref *ref, Node *const *index, Index *result);

/* elements.c */

Gated element_of(Ref ref, Node *const *index);
Gated element_at(Ref ref, gint64 position);
/* Of a node that is broadcast to `dims`. */
Gated operand_of(Ref operand, Dims dims, Node *const *index);
/* By the node's own meaning, even if it is a tensor. It has no value if there is none. */
Gated element_inside(Ref ref, Node *const *index);
gboolean constant_of(Ref ref, gint64 position, gint64 *number);

/* leaves.c */

Gated leaf_element(Ref ref, Node *const *index);
/* Our RANGE for theirs, whatever is bound. */
Node *loop_of(Ref range);
/* The same of a plain loop that is known only by its label. */
Node *loop_named(Ref ref, const char *label, Axis axis, gint64 count);
/* A loop over an axis of a node's shape. */
Node *loop_over(Ref ref, guint axis, gint64 count, AxisType type);

/* reductions.c, wmma.c */

Gated reduction_element(Ref ref, Node *const *index);
Gated wmma_element(Ref ref, Node *const *index);
/* Adds the axes that a WMMA opens, or those that it closes, while its operands are scalars. */
void wmma_axes(Ref ref, gboolean opened, GArray *axes);

/* addresses.c */

typedef struct {
  Node *buffer; /* NULL if there is no such place */
  Node *offset;
  ScalarType type; /* of the access; it need not be the buffer's */
  Node *gate;
  Ref base;   /* the node that the views lead to */
  guint unit; /* the bytes that `offset` counts in */
} Address;

/* In a schedule, `buffer` is left NULL, and `offset` is into the base. */
Address address_of(Ref ref, Node *const *index);
/* `otherwise` may be NULL, for 0. `ref` is the node that reads or writes. */
Node *address_load(Ref ref, Address address, Node *otherwise);
Node *address_store(Ref ref, Address address, Node *value);
/* The DEFINE of a PARAM or a BUFFER, in a kernel; NULL if there can be none. */
Node *pointer_of(Ref buffer);
Node *pointer_after(Ref ref, Node *pointer, Node *const *earlier, guint count);

/* effects.c, linear.c */

Node *effect_of(Ref ref);
/* A STORE or an ASSIGN. In a schedule, it writes through `pointer` to the base of its target. */
Node *store_effect(Ref ref, Node *pointer, gint64 device);
/* Closes the loops that the sources of `closer` name, from `first` on. */
Node *close_loops(Ref closer, guint32 first, Node *effect);
/* What a later node must wait for: the effect, the loop or the first value of `ref`. */
Node *dependency_of(Ref ref);
Node *close_open_loops(Store *store, Node *effect);
/* A SINK, or a LINEAR. NULL, with ERROR_COMPILE, if its instructions are out of order. */
Node *kernel_of(Scope *scope, TraceId root, const Binding *bindings, GError **error);
Node *linear_of(Ref root, const GArray *instructions, GError **error);

/* tensors.c */

/* Its value and its validity have the node's shape, or rank 0. */
Gated tensor_of(Ref ref);
/* As a tensor of one axis. Where it is Invalid it is `otherwise`, or else UNKNOWN. */
Node *flat_tensor_of(Ref ref, Node *otherwise);
Node *tensor_read(Ref ref, Node *tensor, Node *position);

/* claims.c, results.c, chains.c: the dialect's functions. */

gboolean converter_claims(Translator *translator, TraceId before, TraceId after, GArray *claims,
                          GError **error);
Node *converter_node(Translator *translator, TraceId id, GError **error);
Meaning *schedule_meaning(Converter *converter, TraceId id, GError **error);
ChainList *tinygrad_find_chains(Trace *trace);
gboolean tinygrad_keeps_value(Trace *trace, guint32 pass);
GHashTable *tinygrad_describe_passes(Trace *trace);
extern const ShapeRules tinygrad_shape_rules; /* node_shapes.c */

/* How the results of a schedule are known in its later graphs. */
typedef enum {
  RESULTS_BY_POSITION,  /* the sources of its SINK, and the buffers that it writes */
  RESULTS_BY_BUFFER,    /* the buffers that it writes */
  RESULTS_BY_SURVIVORS, /* those of them that its last graph still has */
} ResultKind;

ResultKind chain_result_kind(const Trace *trace, const Chain *chain);

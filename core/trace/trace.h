/* A trace: every firing of every pass of a compilation, as plain data.
 *
 * A trace is *groups*, one for each kernel or stage of scheduling. A group is *passes*, which may
 * nest. A pass is an input graph and *firings*, each of which says that a rule replaced one node by
 * another. A firing's number, from 1 across the whole trace, is its *step*. The graphs between a
 * pass's input and its output are not stored: replay.h derives them.
 *
 * It knows nothing of our IR. Ops, types and arguments are text, so traces of other releases and of
 * other compilers have the same form. One thread builds a trace; once trace_finish() is called, any
 * number may read it. Strings and structs belong to the trace and are valid UTF-8. */
#pragma once

#include <glib.h>

typedef struct Trace Trace;

/* Ids count from 0, and a source's is below its user's. */
typedef guint32 TraceId;
/* No node, pass, group or step. */
#define TRACE_NONE G_MAXUINT32

/* What a trace read from a file may hold. */
enum {
  MAX_TRACE_STEPS = 32 << 20,
  MAX_TRACE_NODES = 32 << 20,
  MAX_TRACE_EDGES = 128 << 20,
  MAX_TRACE_PASSES = 4 << 20,
  MAX_TRACE_RULES = 1 << 20,
  MAX_TRACE_DEPTH = 1000,
};

typedef struct {
  const char *op, *dtype;
  const char *arg; /* NULL if it has none. Equal strings of one trace are the same pointer */
  guint32 n_src;
  const TraceId *src;
} TraceNode;

/* What a rule promises about the value of the node that it rewrites. */
typedef enum {
  PROMISE_EXACT,
  PROMISE_APPROXIMATE, /* within `ulps` */
  PROMISE_REORDERED,   /* the same but for the order and fusing of float operations */
  PROMISE_FAST_MATH,   /* nothing */
  PROMISE_CONTEXTUAL,  /* nothing of the node alone; the whole pass keeps the graph's value */
} Promise;

typedef struct {
  const char *name, *file;
  guint32 line;
  const char *text, *description; /* empty if unknown */
  Promise promise;
  gdouble ulps;
} TraceRule;

/* How a pass walks, which is what replay needs to know. Every pass replaces each occurrence of a
 * firing's `before` by its `after`, and rebuilds the nodes that use it. */
typedef enum {
  ORDER_POST,      /* sources first; results and rebuilt nodes are rewritten again */
  ORDER_PRE,       /* a node before its sources, and again once rebuilt */
  ORDER_POST_ONCE, /* sources first, then the rebuilt node; a result is final */
  ORDER_PRE_ONCE,  /* a substitution: a node as it was; a result or a rebuilt node is final */
} PassOrder;

/* Where another compiler's driver differs from ours. Saved files hold these numbers. */
typedef enum {
  PASS_RETYPES = 1 << 0,     /* a rebuilt node's type follows those of its sources */
  PASS_SKIPS_CALLS = 1 << 1, /* it leaves the first source of a CALL or a FUNCTION alone */
} PassFlags;

typedef struct {
  const char *name;
  const char *rule_sets; /* the names of those that it ran, separated by spaces; may be empty */
  PassOrder order;
  guint32 flags; /* PassFlags */
  guint32 group, parent, depth;
  TraceId input, output; /* a pass that never ended has the graph that it had reached */
  /* Steps first_step to end_step - 1 are its own firings and those of the passes inside it. */
  guint32 first_step, end_step;
  guint32 n_firings; /* its own */
  guint64 nanoseconds;
} TracePass;

/* A kernel, or a stage of scheduling. */
typedef struct {
  const char *name;
  guint32 kernel; /* its number, or TRACE_NONE */
  guint32 first_pass, n_passes;
} TraceGroup;

typedef struct {
  guint32 pass, rule;
  TraceId before, after;
} TraceFiring;

/* Where in the kernel's text a node was written. */
typedef struct {
  guint32 line, column, length;
} TraceOrigin;

/* Reference counted. `producer` names the compiler, and so the dialect that explains the nodes. */
Trace *trace_new(const char *producer);
Trace *trace_ref(Trace *trace);
void trace_unref(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_unref)

/* Building, in the order that things happened. Everything passed in is copied. */

TraceId trace_add_node(Trace *trace, const TraceNode *node);
/* The same, but gives the id of an equal node if there is one. Once the trace is finished, this is
 * safe from any thread and a new node does not count as recorded. */
TraceId trace_intern_node(Trace *trace, const TraceNode *node);
void trace_set_origin(Trace *trace, TraceId node, TraceOrigin origin);
guint32 trace_add_rule(Trace *trace, const TraceRule *rule);
/* Not while a pass is open. */
void trace_begin_group(Trace *trace, const char *name, guint32 kernel);
/* Inside the pass that is open, if there is one. */
void trace_begin_pass(Trace *trace, const char *name, const char *rule_sets, PassOrder order,
                      TraceId input);
/* Of the pass that is open. */
void trace_set_pass_flags(Trace *trace, guint32 flags);
void trace_add_firing(Trace *trace, guint32 rule, TraceId before, TraceId after);
/* An `output` of TRACE_NONE asks trace_finish() to find it by replay. */
void trace_end_pass(Trace *trace, TraceId output, guint64 nanoseconds);
/* Why the compilation stopped early. */
void trace_set_failure(Trace *trace, const char *message);
/* Ends any pass that is still open. Replay works only after this. */
void trace_finish(Trace *trace);

/* The attachment that holds, for each rule in order, how often it was tried and for how many
 * nanoseconds: two 64-bit numbers, little-endian. 0 means unknown. */
#define TRACE_ATTEMPTS "attempts"

/* Named data that travels with a trace, such as its recipe. These three are safe at any time, from
 * any thread. A NULL `data` removes the entry; the getter returns a new reference or NULL. */
void trace_set_attachment(Trace *trace, const char *key, GBytes *data);
GBytes *trace_get_attachment(Trace *trace, const char *key);
/* Sorted. */
GStrv trace_attachment_keys(Trace *trace);

/* The attachments under this prefix and a group's index say, as text, which line of the user's
 * program made the group. */
#define TRACE_GROUP_ORIGIN "origin/"
/* NULL if it is not known. Free it. */
char *trace_group_origin(Trace *trace, guint32 group);

/* Reading */

const char *trace_producer(const Trace *trace);
const char *trace_failure(const Trace *trace);

/* Recorded nodes only. Replay makes more, with higher ids, which trace_node() also knows. */
guint32 trace_n_nodes(const Trace *trace);
guint32 trace_n_rules(const Trace *trace);
guint32 trace_n_groups(const Trace *trace);
guint32 trace_n_passes(const Trace *trace);
guint32 trace_n_steps(const Trace *trace);

/* Whether `id`, which may come from a user, is a recorded node or one that replay has made. */
gboolean trace_has_node(Trace *trace, TraceId id);
const TraceNode *trace_node(const Trace *trace, TraceId id);
const TraceRule *trace_rule(const Trace *trace, guint32 index);
/* "file:line". Free it. */
char *trace_rule_where(const TraceRule *rule);
const TraceGroup *trace_group(const Trace *trace, guint32 index);
/* Passes are numbered across the whole trace, in the order that they began. */
const TracePass *trace_pass(const Trace *trace, guint32 index);
/* Steps count from 1. */
const TraceFiring *trace_firing(const Trace *trace, guint32 step);
/* NULL for a node that the front end did not make. */
const TraceOrigin *trace_origin(const Trace *trace, TraceId id);

/* The steps, in any pass and in order, that replaced `node`. The trace must be finished. */
const guint32 *trace_steps_replacing(const Trace *trace, TraceId node, guint32 *count);

/* The nodes under `root` (TraceId), sources first. */
GArray *trace_toposort(const Trace *trace, TraceId root);

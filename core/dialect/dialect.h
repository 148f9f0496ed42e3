/* A dialect tells the debugger what a producer's traces mean.
 *
 * A trace holds ops, types and arguments as text, and the debugger does not know whose they are. It
 * asks the trace's dialect three things. What sort of op is this? Its *traits* say, in traits.h.
 * Which passes carry one program from its first graph to its last? Those form a *chain*. And what
 * does a graph mean? The dialect answers by *translating* it into our IR, so that one evaluator
 * serves every producer.
 *
 * A translation is total. A node that the dialect does not know becomes an UNKNOWN, and only what
 * depends on that goes unjudged. */
#pragma once

#include "core/dialect/importer.h"
#include "core/dialect/traits.h"
#include "core/program/program.h"
#include "core/trace/trace.h"

typedef enum {
  CHAIN_SCHEDULE,   /* a whole program, whose results are tensors */
  CHAIN_KERNEL,     /* one kernel, whose result is what it writes */
  CHAIN_EXPRESSION, /* a value or an address, whose loops and variables are free */
} ChainKind;

/* The input of the first pass is the reference. The output of the last must mean the same. */
typedef struct {
  ChainKind kind;
  GArray *passes;   /* guint32, in order */
  guint32 version;  /* the dialect's own note of which forms the trace uses */
  gboolean is_part; /* it runs within a firing of another chain, which also answers for it */
  /* Its last pass starts from the first graph again, and puts in what the others have made. */
  gboolean ends_by_substitution;
} Chain;

/* Something that could not be judged. */
typedef struct {
  guint32 pass;
  char *reason;
} Gap;

typedef struct {
  GPtrArray *chains; /* Chain */
  GPtrArray *gaps;   /* Gap: programs that the trace mentions and does not hold */
  char *failure;     /* why the compilation stopped early, or NULL */
} ChainList;

ChainList *chain_list_new(void);
void chain_list_free(ChainList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ChainList, chain_list_free)
Chain *chain_list_add(ChainList *list, ChainKind kind);
/* Takes `reason`. */
Gap *gap_new(guint32 pass, char *reason);
void gap_free(Gap *gap);

/* A graph of a schedule or a kernel, in our IR. */
typedef struct {
  /* Of a kernel, a SINK or a LINEAR. Of a schedule, a SINK with a source for each result of the
   * reference: a tensor, or a NOOP if this graph does not say. */
  Node *root;
  GPtrArray *names; /* of a schedule's results */
  char *unknown;    /* why there is an UNKNOWN in it, or NULL */
} Meaning;

Meaning *meaning_new(Node *root);
void meaning_free(Meaning *meaning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Meaning, meaning_free)

/* Two nodes that are equal if a rewrite is right. */
typedef struct {
  Node *before, *after;
  const char *subject; /* what they are, unless that is the rewritten node's value */
  gboolean is_firm;    /* it holds even in a pass whose half-finished graphs mean nothing */
} Claim;

typedef struct Dialect Dialect;
typedef struct Likeness Likeness;             /* likeness.h */
typedef struct ShapeRules ShapeRules;         /* sizes.h */
typedef struct ScheduleReader ScheduleReader; /* schedule.h */

/* The first member of each dialect's own state. It is for one thread at a time. */
typedef struct {
  const Dialect *dialect;
  Trace *trace;
  Store *store;
  const Chain *chain; /* or NULL */
  ChainKind kind;
  TraceId reference; /* the chain's first graph, or TRACE_NONE */
  Program *names;    /* names the buffers of a schedule, unless it is NULL */
} Translator;

struct Dialect {
  const char *producer;
  OpTable *ops;
  /* An op in a few words, or NULL. The function may be NULL too. */
  const char *(*op_summary)(const char *op);
  /* From the names of a trace's passes to a sentence on what each is for. It may lack some. */
  GHashTable *(*describe_passes)(Trace *trace);
  /* Its compiler takes floats for real numbers, and assumes that signed integers do not overflow.
   */
  gboolean assumes_fast_math;
  /* A rule may change a node wherever the gates of its users hide that. */
  gboolean rules_rely_on_gates;

  const Importer *importer; /* NULL if it writes our format */
  /* GtkSourceView's name for the language of its rules; NULL for ours. Such rules are code, and are
   * named by their file and line. */
  const char *rule_language;

  const Likeness *likeness;
  const ShapeRules *shapes;
  const ScheduleReader *schedules;

  ChainList *(*find_chains)(Trace *trace);
  /* Whether a pass within a chain's firing must keep the value of the expression that it is given.
   * NULL if such firings are judged alone, like any other. */
  gboolean (*keeps_value)(Trace *trace, guint32 pass);

  gsize translator_size;
  void (*init)(Translator *translator);
  void (*clear)(Translator *translator);
  /* Fails with ERROR_COMPILE if the graph is at fault, and otherwise if it only has no meaning. */
  Meaning *(*graph)(Translator *translator, TraceId root, GError **error);
  /* Appends each Claim. Fails, saying why, if the rewrite means nothing by itself. */
  gboolean (*claims)(Translator *translator, TraceId before, TraceId after, GArray *claims,
                     GError **error);
  /* Any one node. Fails, naming the op, if it has no counterpart. */
  Node *(*node)(Translator *translator, TraceId id, GError **error);
  /* The first graph of a kernel's chain, for our compiler. NULL where a trace has a recipe instead.
   */
  Node *(*kernel_to_compile)(Translator *translator, GError **error);
};

extern const Dialect own_dialect;

/* With a store of its own. `chain` may be NULL, for nodes alone. */
Translator *translator_new(const Dialect *dialect, Trace *trace, const Chain *chain);
void translator_free(Translator *translator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Translator, translator_free)

static inline Node *translate_node(Translator *translator, TraceId id, GError **error) {
  return translator->dialect->node(translator, id, error);
}

static inline guint32 chain_pass(const Chain *chain, guint position) {
  return g_array_index(chain->passes, guint32, position);
}

/* Which kernel of one trace is which of the other.
 *
 * Numbers and names say little: parallel workers finish in any order, and a name follows the
 * options. So kernels are paired in rounds, each among those that are left: the same first graph
 * and the same code; the same first graph; the same code; and last, the most alike first graphs,
 * if they have enough in common. */
#include "core/base/hash.h"
#include "core/debug/dialects.h"
#include "core/debug/history/diff/sides.h"
#include "core/debug/history/diff/source.h"

/* Each kernel that is left is weighed against this many, from about its own position. */
enum { MAX_CANDIDATES = 400 };
#define LEAST_LIKENESS 0.55
/* Of the last two, which have no rival. */
#define LEAST_LIKENESS_ALONE 0.3

typedef struct {
  guint64 first, last, last_apart; /* its graphs */
  guint64 code;                    /* of its source and launch; 0 if those do not decide */
  guint32 partner;
  GArray *features; /* guint64, sorted; NULL until they are needed */
} Entry;

typedef struct {
  const Side *sides;
  Entry *kernels[2];
  guint count[2];
} Matching;

static Entry kernel_of(const Side *side, const Course *course, const KernelSide *described) {
  TraceId first = course_first_graph(side->trace, course),
          last = course_last_graph(side->trace, course);
  Entry kernel = {fingerprint_graph(side->prints, first),
                  fingerprint_derived(side->prints, first, last),
                  fingerprint_apart(side->prints, first, last), .partner = TRACE_NONE};
  if (described->source != NULL && dialect_of(side->trace)->likeness->source_decides)
    kernel.code =
        hash_add(source_fingerprint((SourceText){described->source, described->notes.function}),
                 fingerprint_text(described->notes.launch));
  return kernel;
}

static gboolean have_same_code(const Entry *a, const Entry *b) {
  if (a->code != 0 && b->code != 0)
    return a->code == b->code;
  return a->first == b->first ? a->last == b->last : a->last_apart == b->last_apart;
}

static gboolean have_same_start(const Entry *a, const Entry *b) {
  return a->first == b->first;
}

static gboolean are_identical(const Entry *a, const Entry *b) {
  return have_same_start(a, b) && have_same_code(a, b);
}

static void pair(Matching *matching, guint32 a, guint32 b) {
  matching->kernels[0][a].partner = b;
  matching->kernels[1][b].partner = a;
}

static GArray *unpaired(const Matching *matching, guint side) {
  GArray *left = ids_new();
  for (guint32 i = 0; i < matching->count[side]; i++)
    if (matching->kernels[side][i].partner == TRACE_NONE)
      ids_add(left, i);
  return left;
}

static void pair_where(Matching *matching, gboolean (*belong)(const Entry *, const Entry *)) {
  g_autoptr(GArray) left = unpaired(matching, 0);
  guint first = 0;
  for (guint32 b = 0; b < matching->count[1]; b++) {
    const Entry *kernel = &matching->kernels[1][b];
    while (first < left->len && matching->kernels[0][ids_at(left, first)].partner != TRACE_NONE)
      first++;
    for (guint i = first; i < left->len && kernel->partner == TRACE_NONE; i++) {
      const Entry *other = &matching->kernels[0][ids_at(left, i)];
      if (other->partner == TRACE_NONE && belong(other, kernel))
        pair(matching, ids_at(left, i), b);
    }
  }
}

/* By likeness */

static gint compare_features(gconstpointer one, gconstpointer other) {
  guint64 a = *(const guint64 *)one, b = *(const guint64 *)other;
  return (a > b) - (a < b);
}

/* Each node counts three times: by its op, by its label, and by all that is under it. */
static const GArray *features_of(Matching *matching, guint which, guint32 position) {
  Entry *kernel = &matching->kernels[which][position];
  if (kernel->features != NULL)
    return kernel->features;
  const Side *side = &matching->sides[which];
  g_autoptr(GArray) nodes = trace_toposort(
      side->trace, course_first_graph(side->trace, side->courses->kernels->pdata[position]));
  kernel->features = g_array_new(FALSE, FALSE, sizeof(guint64));
  for (guint i = 0; i < nodes->len; i++) {
    TraceId id = ids_at(nodes, i);
    guint64 features[] = {fingerprint_text(trace_node(side->trace, id)->op),
                          fingerprint_label(side->prints, id), side_hash(side, id)};
    g_array_append_vals(kernel->features, features, G_N_ELEMENTS(features));
  }
  g_array_sort(kernel->features, compare_features);
  return kernel->features;
}

/* The share of their features that they have in common. */
static gdouble likeness_of(const GArray *a, const GArray *b) {
  guint common = 0;
  for (guint i = 0, j = 0; i < a->len && j < b->len;) {
    gint order = compare_features(&g_array_index(a, guint64, i), &g_array_index(b, guint64, j));
    common += order == 0;
    i += order <= 0;
    j += order >= 0;
  }
  return 2.0 * common / MAX(a->len + b->len, 1);
}

typedef struct {
  gdouble likeness;
  guint32 a, b;
} Candidate;

/* The sort is stable, so kernels that are equally alike pair up in order. */
static gint compare_candidates(gconstpointer one, gconstpointer other) {
  const Candidate *a = one, *b = other;
  return (a->likeness < b->likeness) - (a->likeness > b->likeness);
}

static void pair_by_likeness(Matching *matching) {
  g_autoptr(GArray) left = unpaired(matching, 0);
  g_autoptr(GArray) right = unpaired(matching, 1);
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
  gdouble least = left->len == 1 && right->len == 1 ? LEAST_LIKENESS_ALONE : LEAST_LIKENESS;
  for (guint i = 0; i < left->len; i++) {
    guint middle = (guint)((guint64)i * right->len / left->len);
    guint first = MAX(middle, MAX_CANDIDATES / 2) - MAX_CANDIDATES / 2;
    for (guint j = first; j < MIN(right->len, first + MAX_CANDIDATES); j++) {
      Candidate candidate = {0, ids_at(left, i), ids_at(right, j)};
      candidate.likeness =
          likeness_of(features_of(matching, 0, candidate.a), features_of(matching, 1, candidate.b));
      if (candidate.likeness >= least)
        g_array_append_val(candidates, candidate);
    }
  }
  g_array_sort(candidates, compare_candidates);
  for (guint i = 0; i < candidates->len; i++) {
    const Candidate *candidate = &g_array_index(candidates, Candidate, i);
    if (matching->kernels[0][candidate->a].partner == TRACE_NONE &&
        matching->kernels[1][candidate->b].partner == TRACE_NONE)
      pair(matching, candidate->a, candidate->b);
  }
}

static GArray *list_matches(const Matching *matching) {
  GArray *matches = g_array_new(FALSE, FALSE, sizeof(KernelMatch));
  for (guint32 b = 0; b < matching->count[1]; b++) {
    const Entry *kernel = &matching->kernels[1][b];
    KernelMatch match = {{kernel->partner, b},
                         kernel->partner != TRACE_NONE &&
                             have_same_code(&matching->kernels[0][kernel->partner], kernel)};
    g_array_append_val(matches, match);
  }
  for (guint32 a = 0; a < matching->count[0]; a++)
    if (matching->kernels[0][a].partner == TRACE_NONE)
      g_array_append_vals(matches, &(KernelMatch){{a, TRACE_NONE}}, 1);
  return matches;
}

GArray *match_kernels(const Side sides[2], GArray *const kernels[2]) {
  Matching matching = {sides};
  for (guint side = 0; side < 2; side++) {
    matching.count[side] = kernels[side]->len;
    matching.kernels[side] = g_new(Entry, matching.count[side]);
    for (guint i = 0; i < matching.count[side]; i++)
      matching.kernels[side][i] = kernel_of(&sides[side], sides[side].courses->kernels->pdata[i],
                                            &g_array_index(kernels[side], KernelSide, i));
  }
  pair_where(&matching, are_identical);
  pair_where(&matching, have_same_start);
  pair_where(&matching, have_same_code);
  pair_by_likeness(&matching);
  GArray *matches = list_matches(&matching);
  for (guint side = 0; side < 2; side++) {
    for (guint i = 0; i < matching.count[side]; i++)
      g_clear_pointer(&matching.kernels[side][i].features, g_array_unref);
    g_free(matching.kernels[side]);
  }
  return matches;
}

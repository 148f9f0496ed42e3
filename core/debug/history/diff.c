/* A diff goes from the whole to the part. It pairs the kernels (diff/kernels.c). For each pair that
 * changed it finds the pass (diff/passes.c) and the firing (diff/firings.c) at which they part; if
 * the two never had a graph in common, it looks in the schedules that made them. Then it compares
 * the schedules' last graphs, with each kernel's body standing for its pair, since the same kernels
 * compute something else on other buffers or in another order. Last, it follows the buffers from
 * one schedule to the next (diff/wiring.c). */
#include "core/debug/history/diff.h"

#include <string.h>

#include "core/debug/dialects.h"
#include "core/debug/history/diff/align.h"
#include "core/debug/history/diff/sides.h"
#include "core/trace/text.h"

typedef struct {
  TraceDiff *diff;
  Side sides[2], loose[2]; /* the same traces, with strict and with loose fingerprints */
  GArray *matches;         /* KernelMatch, in the order of the diff's kernels */
  GHashTable *partings;    /* of two schedules, by their positions */
} Differ;

static const Course *kernel_course(const Differ *differ, guint position, guint side) {
  guint32 at = g_array_index(differ->matches, KernelMatch, position).at[side];
  return at != TRACE_NONE ? differ->sides[side].courses->kernels->pdata[at] : NULL;
}

/* Kernels */

/* One long word is an encoded program, which nobody can read and two runs may spell differently. */
static char *source_of(Trace *trace, guint32 kernel) {
  g_autofree char *key = g_strdup_printf("code/%u", kernel);
  g_autoptr(GBytes) bytes = trace_get_attachment(trace, key);
  gsize size = bytes != NULL ? g_bytes_get_size(bytes) : 0;
  const char *data = size > 0 ? g_bytes_get_data(bytes, NULL) : NULL;
  return data != NULL && memchr(data, ' ', size) != NULL ? g_utf8_make_valid(data, (gssize)size)
                                                         : NULL;
}

static GArray *describe_kernels(const Side *side) {
  GArray *kernels = g_array_new(FALSE, FALSE, sizeof(KernelSide));
  for (guint i = 0; i < side->courses->kernels->len; i++) {
    const Course *course = side->courses->kernels->pdata[i];
    const TraceGroup *group = trace_group(side->trace, course->group);
    KernelSide kernel = {
        course->group,
        dialect_of(side->trace)
            ->likeness->describe_kernel(side->trace, group, course_last_graph(side->trace, course)),
        source_of(side->trace, group->kernel)};
    g_array_append_val(kernels, kernel);
  }
  return kernels;
}

static void list_last_graph(KernelSide *kernel, const Side *side, const Course *course) {
  g_free(kernel->source);
  kernel->source = trace_graph_text(side->trace, course_last_graph(side->trace, course), NULL);
}

static void pair_kernels(Differ *differ) {
  g_autoptr(GArray) a = describe_kernels(&differ->sides[0]);
  g_autoptr(GArray) b = describe_kernels(&differ->sides[1]);
  GArray *const described[2] = {a, b};
  differ->matches = match_kernels(differ->sides, described);
  for (guint i = 0; i < differ->matches->len; i++) {
    const KernelMatch *match = &g_array_index(differ->matches, KernelMatch, i);
    KernelPair pair = {match->at[0] == TRACE_NONE   ? KERNEL_ADDED
                       : match->at[1] == TRACE_NONE ? KERNEL_REMOVED
                       : match->is_same             ? KERNEL_SAME
                                                    : KERNEL_CHANGED,
                       {{TRACE_NONE}, {TRACE_NONE}}};
    gboolean has_source = TRUE;
    for (guint side = 0; side < 2; side++) {
      if (match->at[side] == TRACE_NONE)
        continue;
      pair.side[side] = g_array_index(described[side], KernelSide, match->at[side]);
      has_source &= pair.side[side].source != NULL;
    }
    for (guint side = 0; side < 2 && !has_source; side++)
      if (match->at[side] != TRACE_NONE)
        list_last_graph(&pair.side[side], &differ->sides[side], kernel_course(differ, i, side));
    g_array_append_val(differ->diff->kernels, pair);
  }
}

/* Ids grow with time, so the first firing to reach the id of the kernel's body is of its schedule,
 * or later. Returns that schedule's position, or TRACE_NONE. */
static guint32 schedule_that_made(const Side *side, const Course *kernel) {
  TraceId root = course_first_graph(side->trace, kernel);
  if (root == TRACE_NONE || trace_node(side->trace, root)->n_src == 0)
    return TRACE_NONE;
  TraceId body = trace_node(side->trace, root)->src[0];
  guint32 pass = ids_at(kernel->passes, 0), step = 1;
  guint32 end = trace_pass(side->trace, pass)->first_step;
  while (step < end && trace_firing(side->trace, step)->after < body)
    step++;
  pass = step < end ? trace_firing(side->trace, step)->pass : pass;
  guint32 position = side->courses->schedules->len;
  while (position-- > 0 &&
         ids_at(((Course *)side->courses->schedules->pdata[position])->passes, 0) > pass)
    continue;
  return position;
}

/* A difference of form is the place only if there is no other. */
static Parting part(const Differ *differ, const Course *a, const Course *b) {
  Parting parting = part_courses(differ->loose, a, b);
  return parting.kind != PARTING_NONE ? parting : part_courses(differ->sides, a, b);
}

static const Course *schedule_at(const Differ *differ, guint side, guint32 position) {
  return position != ALIGN_GAP ? differ->sides[side].courses->schedules->pdata[position] : NULL;
}

static gboolean follows_in_group(const Differ *differ, guint side, guint32 position) {
  return position > 0 && schedule_at(differ, side, position - 1)->group ==
                             schedule_at(differ, side, position)->group;
}

static Parting part_schedules(Differ *differ, guint32 a, guint32 b) {
  guint64 key = (guint64)a << 32 | b;
  Parting *known = g_hash_table_lookup(differ->partings, &key);
  if (known == NULL) {
    Parting parting = part(differ, schedule_at(differ, 0, a), schedule_at(differ, 1, b));
    /* One call of the scheduler may take several courses, each from what the last has left. */
    if (parting.kind == PARTING_INPUT && follows_in_group(differ, 0, a) &&
        follows_in_group(differ, 1, b)) {
      Parting earlier = part(differ, schedule_at(differ, 0, a - 1), schedule_at(differ, 1, b - 1));
      parting = earlier.kind != PARTING_NONE ? earlier : parting;
    }
    known = g_memdup2(&parting, sizeof parting);
    g_hash_table_insert(differ->partings, g_memdup2(&key, sizeof key), known);
  }
  return *known;
}

static Parting part_kernels(Differ *differ, guint position) {
  const Course *a = kernel_course(differ, position, 0), *b = kernel_course(differ, position, 1);
  Parting parting = part(differ, a, b);
  if (parting.kind == PARTING_NONE) {
    parting.kind = PARTING_SOURCE;
    parting.at[0].node = parting.at[1].node = TRACE_NONE;
  }
  if (parting.kind != PARTING_INPUT)
    return parting;
  guint32 from_a = schedule_that_made(&differ->sides[0], a),
          from_b = schedule_that_made(&differ->sides[1], b);
  Parting earlier = from_a != TRACE_NONE && from_b != TRACE_NONE
                        ? part_schedules(differ, from_a, from_b)
                        : (Parting){PARTING_NONE};
  return earlier.kind != PARTING_NONE ? earlier : parting;
}

static void part_changed_kernels(Differ *differ) {
  TraceDiff *diff = differ->diff;
  for (guint i = 0; i < diff->kernels->len; i++) {
    KernelPair *pair = &g_array_index(diff->kernels, KernelPair, i);
    if (pair->state != KERNEL_CHANGED)
      continue;
    pair->parting = part_kernels(differ, i);
    if (diff->parting.kind == PARTING_NONE)
      diff->parting = pair->parting;
  }
}

/* Passes */

static GArray *names_of_passes(const Side *side, const Course *course) {
  GArray *keys = g_array_new(FALSE, FALSE, sizeof(guint64));
  for (guint i = 0; course != NULL && i < course->passes->len; i++) {
    guint64 key = fingerprint_text(trace_pass(side->trace, ids_at(course->passes, i))->name);
    g_array_append_val(keys, key);
  }
  return keys;
}

/* Either course may be NULL. */
static void pair_passes(Differ *differ, const Course *a, const Course *b, guint32 kernel) {
  const Side *sides = differ->loose;
  g_autoptr(GArray) a_names = names_of_passes(&sides[0], a);
  g_autoptr(GArray) b_names = names_of_passes(&sides[1], b);
  g_autoptr(GArray) rows = align_sequences(a_names, b_names);
  for (guint i = 0; i < rows->len; i++) {
    const AlignedRow *row = &g_array_index(rows, AlignedRow, i);
    PassPair pair = {{row->at[0] != ALIGN_GAP ? ids_at(a->passes, row->at[0]) : TRACE_NONE,
                      row->at[1] != ALIGN_GAP ? ids_at(b->passes, row->at[1]) : TRACE_NONE},
                     .kernel = kernel};
    pair.same_output = aligned_row_is_pair(row) &&
                       side_hash(&sides[0], trace_pass(sides[0].trace, pair.pass[0])->output) ==
                           side_hash(&sides[1], trace_pass(sides[1].trace, pair.pass[1])->output);
    g_array_append_val(differ->diff->passes, pair);
  }
}

/* Schedules */

/* Each node that is the first graph of a paired kernel, to the position of that pair. */
static IdMap *find_bodies(const Differ *differ, const Side *side, guint which) {
  g_autoptr(GHashTable) pairs = fingerprint_map_new();
  for (guint i = 0; i < differ->matches->len; i++) {
    const Course *own = kernel_course(differ, i, which);
    if (own != NULL && own->passes->len > 0 && kernel_course(differ, i, 1 - which) != NULL)
      fingerprint_map_add(pairs, side_hash(side, course_first_graph(side->trace, own)), i);
  }
  IdMap *bodies = id_map_new();
  for (TraceId id = 0; id < trace_n_nodes(side->trace); id++) {
    guint32 pair = trace_traits(side->trace, id)->role == ROLE_SINK
                       ? fingerprint_map_get(pairs, side_hash(side, id))
                       : TRACE_NONE;
    if (pair != TRACE_NONE)
      id_map_set(bodies, id, pair);
  }
  return bodies;
}

/* The constants around kernels are sizes and offsets, whose types do not matter. A graph without
 * kernels is the computation itself. */
static GArray *outlines_of_schedules(const Differ *differ, guint which) {
  const Side *side = differ->matches->len > 0 ? &differ->loose[which] : &differ->sides[which];
  g_autoptr(IdMap) bodies = find_bodies(differ, side, which);
  GArray *outlines = g_array_new(FALSE, FALSE, sizeof(guint64));
  for (guint i = 0; i < side->courses->schedules->len; i++) {
    TraceId last = course_last_graph(side->trace, side->courses->schedules->pdata[i]);
    g_array_append_vals(outlines, &(guint64){fingerprint_outline(side->prints, last, bodies)}, 1);
  }
  return outlines;
}

static Parting part_at_start(const Differ *differ, const Course *a, const Course *b) {
  guint32 passes[2] = {a != NULL && a->passes->len > 0 ? ids_at(a->passes, 0) : TRACE_NONE,
                       b != NULL && b->passes->len > 0 ? ids_at(b->passes, 0) : TRACE_NONE};
  return part_at_graphs(differ->sides, a != NULL && b != NULL ? PARTING_INPUT : PARTING_END, passes,
                        FALSE);
}

static void note_differing(Differ *differ, guint32 a, guint32 b) {
  TraceDiff *diff = differ->diff;
  pair_passes(differ, schedule_at(differ, 0, a), schedule_at(differ, 1, b), TRACE_NONE);
  diff->calls_differ = TRUE;
  if (diff->schedules.kind == PARTING_NONE && a != ALIGN_GAP && b != ALIGN_GAP)
    diff->schedules = part_schedules(differ, a, b);
  if (diff->schedules.kind == PARTING_NONE)
    diff->schedules = part_at_start(differ, schedule_at(differ, 0, a), schedule_at(differ, 1, b));
}

/* Those that each side has between two equal ones are paired in order. */
static void compare_schedules(Differ *differ) {
  g_autoptr(GArray) a = outlines_of_schedules(differ, 0);
  g_autoptr(GArray) b = outlines_of_schedules(differ, 1);
  g_autoptr(GArray) rows = align_sequences(a, b);
  g_array_append_vals(rows, &(AlignedRow){{a->len, b->len}}, 1);
  guint32 next[2] = {0, 0};
  for (guint i = 0; i < rows->len; i++) {
    const AlignedRow *row = &g_array_index(rows, AlignedRow, i);
    if (!aligned_row_is_pair(row))
      continue;
    while (next[0] < row->at[0] || next[1] < row->at[1]) {
      guint32 in_a = next[0] < row->at[0] ? next[0]++ : ALIGN_GAP;
      guint32 in_b = next[1] < row->at[1] ? next[1]++ : ALIGN_GAP;
      note_differing(differ, in_a, in_b);
    }
    if (i + 1 < rows->len)
      pair_passes(differ, schedule_at(differ, 0, next[0]++), schedule_at(differ, 1, next[1]++),
                  TRACE_NONE);
  }
}

static void compare(Differ *differ) {
  TraceDiff *diff = differ->diff;
  pair_kernels(differ);
  part_changed_kernels(differ);
  compare_schedules(differ);
  if (diff->parting.kind == PARTING_NONE)
    diff->parting = diff->schedules;
  for (guint i = 0; i < diff->kernels->len; i++) {
    const Course *a = kernel_course(differ, i, 0), *b = kernel_course(differ, i, 1);
    pair_passes(differ, a, b, i);
    if (diff->parting.kind == PARTING_NONE && (a == NULL || b == NULL))
      diff->parting = part_at_start(differ, a, b);
  }
  if (diff->parting.kind == PARTING_NONE &&
      dialect_of(differ->sides[0].trace)->likeness->is_deterministic)
    diff->parting = diff->schedules = part_routes(differ->sides);
  if (diff->parting.kind == PARTING_NONE) {
    diff->parting = diff->schedules = part_wiring(differ->sides);
    diff->calls_differ = diff->parting.kind != PARTING_NONE;
  }
}

static void kernel_pair_clear(gpointer data) {
  KernelPair *pair = data;
  for (guint side = 0; side < 2; side++) {
    kernel_notes_clear(&pair->side[side].notes);
    g_free(pair->side[side].source);
  }
}

TraceDiff *trace_diff_new(Trace *a, Trace *b) {
  TraceDiff *diff = g_new(TraceDiff, 1);
  *diff = (TraceDiff){g_array_new(FALSE, FALSE, sizeof(KernelPair)),
                      .passes = g_array_new(FALSE, FALSE, sizeof(PassPair))};
  g_array_set_clear_func(diff->kernels, kernel_pair_clear);
  Differ differ = {diff,
                   .partings = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free)};
  for (guint side = 0; side < 2; side++) {
    Trace *trace = side == 0 ? a : b;
    differ.sides[side] = (Side){trace, fingerprints_new(trace, STRICT), courses_new(trace)};
    differ.loose[side] = (Side){trace, fingerprints_new(trace, LOOSE), differ.sides[side].courses};
  }
  compare(&differ);
  for (guint side = 0; side < 2; side++) {
    fingerprints_free(differ.sides[side].prints);
    fingerprints_free(differ.loose[side].prints);
    courses_free(differ.sides[side].courses);
  }
  g_array_unref(differ.matches);
  g_hash_table_unref(differ.partings);
  return diff;
}

void trace_diff_free(TraceDiff *diff) {
  g_array_unref(diff->kernels);
  g_array_unref(diff->passes);
  g_free(diff);
}

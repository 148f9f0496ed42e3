#include "core/trace/private.h"
#include "core/trace/profile_builder.h"

/* With the most passes that a trace may have, their sum still fits. */
#define MAX_PASS_NANOSECONDS (MAX_PROFILE_TIME / MAX_TRACE_PASSES)

Profile *profile_ref(Profile *profile) {
  return g_atomic_rc_box_acquire(profile);
}

static void profile_clear(gpointer data) {
  Profile *profile = data;
  g_free(profile->tracks);
  g_free(profile->spans);
  g_free(profile->markers);
  g_free(profile->buffers);
  g_free(profile->rows);
  g_free(profile->uses);
  g_string_chunk_free(profile->strings);
}

void profile_unref(Profile *profile) {
  g_atomic_rc_box_release_full(profile, profile_clear);
}

const char *span_kind_name(SpanKind kind) {
  static const char *const NAMES[N_SPAN_KINDS] = {"other", "kernel", "copy",   "batch",
                                                  "group", "pass",   "untimed"};
  return NAMES[kind];
}

/* In a trace */

void profile_attach(const Profile *profile, Trace *trace) {
  g_autoptr(GBytes) bytes = profile_encode(profile);
  trace_set_attachment(trace, TRACE_PROFILE, bytes);
  for (const ProfileSpan *span = profile->spans; span < profile->spans + profile->n_spans; span++)
    if (span->kind == SPAN_PASS)
      g_array_index(trace->passes, TracePass, span->subject).nanoseconds =
          (guint64)(span->end - span->start);
}

/* Each pass's time, but at least that of the passes inside it. */
static gint64 *pass_durations(const Trace *trace) {
  gint64 *durations = g_new0(gint64, trace_n_passes(trace) + 1);
  for (guint32 i = trace_n_passes(trace); i-- > 0;) {
    const TracePass *pass = trace_pass(trace, i);
    durations[i] = MAX(durations[i], (gint64)MIN(pass->nanoseconds, MAX_PASS_NANOSECONDS));
    if (pass->parent != TRACE_NONE)
      durations[pass->parent] += durations[i];
  }
  return durations;
}

static void add_timed(ProfileBuilder *builder, ProfileSpan span) {
  if (span.end > span.start)
    profile_add_span(builder, profile_add_track(builder, "Compiler", TRUE), &span);
}

/* A trace says how long its passes took and not when, so each starts where the last one at its
 * depth ended. Returns the end. */
static gint64 lay_out_passes(ProfileBuilder *builder, const Trace *trace) {
  g_autofree gint64 *durations = pass_durations(trace);
  g_autofree gint64 *next_inside = g_new0(gint64, trace_n_passes(trace) + 1);
  gint64 now = 0;
  for (guint32 index = 0; index < trace_n_groups(trace); index++) {
    const TraceGroup *group = trace_group(trace, index);
    guint32 end = group->first_pass + group->n_passes;
    ProfileSpan whole = {now, now, .name = group->name, .subject = index, .kind = SPAN_GROUP};
    for (guint32 i = group->first_pass; i < end; i++)
      whole.end += trace_pass(trace, i)->depth == 0 ? durations[i] : 0;
    add_timed(builder, whole);
    for (guint32 i = group->first_pass; i < end; i++) {
      const TracePass *pass = trace_pass(trace, i);
      gint64 *clock = pass->parent == TRACE_NONE ? &now : &next_inside[pass->parent];
      next_inside[i] = *clock;
      *clock += durations[i];
      add_timed(builder, (ProfileSpan){next_inside[i], *clock, .name = pass->name, .subject = i,
                                       .kind = SPAN_PASS});
    }
  }
  return now;
}

Profile *profile_of(Trace *trace) {
  g_autoptr(ProfileBuilder) builder = profile_builder_new();
  g_autoptr(GBytes) kept = trace_get_attachment(trace, TRACE_PROFILE);
  gint64 delay = kept != NULL && profile_encodes_passes(kept) ? 0 : lay_out_passes(builder, trace);
  if (kept != NULL)
    profile_decode(builder, kept, trace, delay);
  Profile *profile = profile_builder_finish(builder);
  profile->is_measured = kept != NULL;
  return profile;
}

/* Queries */

guint32 profile_row_find(const ProfileRow *row, gint64 time) {
  guint32 low = 0, high = row->n_spans;
  while (low < high) {
    guint32 middle = low + (high - low) / 2;
    if (row->spans[middle].end < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

typedef struct {
  const Profile *profile;
  gint64 from, to;
  GArray *totals;
  IdMap *by_number;    /* to a position in `totals` */
  GHashTable *by_name; /* to the same plus 1 */
} Tally;

static KernelTotals *totals_for(Tally *tally, const ProfileSpan *span) {
  gboolean is_known = span->subject != TRACE_NONE;
  guint32 at = is_known ? id_map_get(tally->by_number, span->subject)
                        : GPOINTER_TO_UINT(g_hash_table_lookup(tally->by_name, span->name)) - 1;
  if (at == TRACE_NONE) {
    KernelTotals fresh = {span->subject, span->name, 0, (guint32)(span - tally->profile->spans)};
    at = g_array_append_val(tally->totals, fresh)->len - 1;
    if (is_known)
      id_map_set(tally->by_number, span->subject, at);
    else
      g_hash_table_insert(tally->by_name, (gpointer)span->name, GUINT_TO_POINTER(at + 1));
  }
  return &g_array_index(tally->totals, KernelTotals, at);
}

static void count_call(Tally *tally, const ProfileSpan *span) {
  gint64 inside = MIN(span->end, tally->to) - MAX(span->start, tally->from);
  if (inside <= 0 && span->end > span->start)
    return;
  gdouble share = inside > 0 ? (gdouble)inside / (gdouble)(span->end - span->start) : 1;
  KernelTotals *totals = totals_for(tally, span);
  if (span->start < tally->profile->spans[totals->first_span].start)
    totals->first_span = (guint32)(span - tally->profile->spans);
  totals->calls++;
  totals->nanoseconds += MIN(inside, G_MAXINT64 - totals->nanoseconds);
  totals->flops += share * (gdouble)span->flops;
  totals->bytes += share * (gdouble)span->bytes;
}

static void count_row(Tally *tally, const ProfileRow *row) {
  for (guint32 i = profile_row_find(row, tally->from);
       i < row->n_spans && row->spans[i].start <= tally->to; i++)
    if (row->spans[i].kind == SPAN_KERNEL)
      count_call(tally, &row->spans[i]);
}

static gint by_total_time(gconstpointer first, gconstpointer second) {
  const KernelTotals *a = first, *b = second;
  return (a->nanoseconds < b->nanoseconds) - (a->nanoseconds > b->nanoseconds);
}

GArray *profile_kernel_totals(const Profile *profile, gint64 from, gint64 to) {
  g_autoptr(IdMap) by_number = id_map_new();
  g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
  GArray *all = g_array_new(FALSE, FALSE, sizeof(KernelTotals));
  Tally tally = {profile, from, to, all, by_number, by_name};
  for (guint32 track = 0; track < profile->n_tracks && from <= to; track++)
    for (guint32 row = 0; row < profile->tracks[track].n_rows; row++)
      count_row(&tally, &profile->tracks[track].rows[row]);
  for (guint i = 0; i < all->len; i++) {
    KernelTotals *totals = &g_array_index(all, KernelTotals, i);
    totals->gflops = totals->nanoseconds > 0 ? totals->flops / (gdouble)totals->nanoseconds : 0;
    totals->gbps = totals->nanoseconds > 0 ? totals->bytes / (gdouble)totals->nanoseconds : 0;
  }
  g_array_sort(all, by_total_time);
  return all;
}

static gint by_point_time(gconstpointer first, gconstpointer second) {
  const MemoryPoint *a = first, *b = second;
  return (a->time > b->time) - (a->time < b->time);
}

/* Points first hold changes, a release as its two's complement, and are then summed in place. */
GArray *profile_memory_curve(const Profile *profile, const char *device, guint64 *peak) {
  GArray *curve = g_array_new(FALSE, FALSE, sizeof(MemoryPoint));
  for (guint32 i = 0; i < profile->n_buffers; i++) {
    const ProfileBuffer *buffer = &profile->buffers[i];
    MemoryPoint changes[] = {{buffer->allocated, buffer->bytes}, {buffer->freed, -buffer->bytes}};
    if (device == NULL || g_str_equal(device, buffer->device))
      g_array_append_vals(curve, changes, buffer->freed == PROFILE_NEVER ? 1 : 2);
  }
  g_array_sort(curve, by_point_time);
  MemoryPoint *points = (MemoryPoint *)curve->data;
  guint64 held = 0, most = 0;
  guint count = 0;
  for (guint i = 0; i < curve->len; i++) {
    held += points[i].bytes;
    if (i + 1 < curve->len && points[i + 1].time == points[i].time)
      continue;
    points[count++] = (MemoryPoint){points[i].time, held};
    most = MAX(most, held);
  }
  if (peak != NULL)
    *peak = most;
  return g_array_set_size(curve, count);
}

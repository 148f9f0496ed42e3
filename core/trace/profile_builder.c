/* Finishing a profile takes two sorts. By track and start, the spans meet in the order in which
 * they claim rows. A counting sort by row then keeps that order within each. */
#include "core/trace/profile_builder.h"

typedef struct {
  guint32 buffer;
  ProfileUse use;
} PendingUse;

struct ProfileBuilder {
  GStringChunk *strings;
  GHashTable *track_numbers; /* a name, to its track plus 1 */
  GArray *tracks, *spans, *markers, *buffers, *uses;
  gint64 earliest, latest;
  gboolean is_full;
};

ProfileBuilder *profile_builder_new(void) {
  ProfileBuilder *builder = g_new(ProfileBuilder, 1);
  *builder = (ProfileBuilder){.strings = g_string_chunk_new(4096),
                              .track_numbers = g_hash_table_new(NULL, NULL),
                              .tracks = g_array_new(FALSE, FALSE, sizeof(ProfileTrack)),
                              .spans = g_array_new(FALSE, FALSE, sizeof(ProfileSpan)),
                              .markers = g_array_new(FALSE, FALSE, sizeof(ProfileMarker)),
                              .buffers = g_array_new(FALSE, FALSE, sizeof(ProfileBuffer)),
                              .uses = g_array_new(FALSE, FALSE, sizeof(PendingUse)),
                              .earliest = MAX_PROFILE_TIME,
                              .latest = -MAX_PROFILE_TIME};
  return builder;
}

void profile_builder_free(ProfileBuilder *builder) {
  g_clear_pointer(&builder->strings, g_string_chunk_free);
  g_hash_table_unref(builder->track_numbers);
  g_array_unref(builder->tracks);
  g_array_unref(builder->spans);
  g_array_unref(builder->markers);
  g_array_unref(builder->buffers);
  g_array_unref(builder->uses);
  g_free(builder);
}

/* Adding */

static const char *keep(ProfileBuilder *builder, const char *text) {
  g_autofree char *mended =
      text == NULL || g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
  return g_string_chunk_insert_const(builder->strings, mended != NULL ? mended
                                                       : text != NULL ? text
                                                                      : "");
}

static gint64 note_time(ProfileBuilder *builder, gint64 time) {
  time = CLAMP(time, -MAX_PROFILE_TIME, MAX_PROFILE_TIME);
  builder->earliest = MIN(builder->earliest, time);
  builder->latest = MAX(builder->latest, time);
  return time;
}

static gboolean has_room(ProfileBuilder *builder, const GArray *array, guint limit) {
  builder->is_full |= array->len >= limit;
  return array->len < limit;
}

guint32 profile_add_track(ProfileBuilder *builder, const char *name, gboolean is_host) {
  ProfileTrack track = {keep(builder, name), is_host};
  guint32 known = GPOINTER_TO_UINT(g_hash_table_lookup(builder->track_numbers, track.name));
  if (known != 0 || !has_room(builder, builder->tracks, MAX_PROFILE_TRACKS))
    return known - 1;
  g_array_append_val(builder->tracks, track);
  g_hash_table_insert(builder->track_numbers, (gpointer)track.name,
                      GUINT_TO_POINTER(builder->tracks->len));
  return builder->tracks->len - 1;
}

guint32 profile_add_span(ProfileBuilder *builder, guint32 track, const ProfileSpan *span) {
  if (track >= builder->tracks->len || !has_room(builder, builder->spans, MAX_PROFILE_SPANS))
    return TRACE_NONE;
  ProfileSpan kept = *span;
  kept.name = keep(builder, span->name);
  kept.track = (guint16)track;
  kept.start = note_time(builder, span->start);
  kept.end = note_time(builder, MAX(span->start, span->end));
  return g_array_append_val(builder->spans, kept)->len - 1;
}

guint32 profile_add_buffer(ProfileBuilder *builder, const ProfileBuffer *buffer) {
  if (!has_room(builder, builder->buffers, MAX_PROFILE_SPANS))
    return TRACE_NONE;
  ProfileBuffer kept = {keep(builder, buffer->name),           keep(builder, buffer->device),
                        keep(builder, buffer->type),           buffer->bytes,
                        note_time(builder, buffer->allocated), PROFILE_NEVER};
  if (buffer->freed != PROFILE_NEVER)
    kept.freed = note_time(builder, MAX(buffer->allocated, buffer->freed));
  return g_array_append_val(builder->buffers, kept)->len - 1;
}

void profile_add_use(ProfileBuilder *builder, guint32 buffer, guint32 span, UseFlags flags) {
  PendingUse use = {buffer, {span, flags & (USE_READS | USE_WRITES)}};
  if (buffer < builder->buffers->len && span < builder->spans->len &&
      has_room(builder, builder->uses, MAX_PROFILE_SPANS))
    g_array_append_val(builder->uses, use);
}

void profile_add_marker(ProfileBuilder *builder, gint64 time, const char *name) {
  if (!has_room(builder, builder->markers, MAX_PROFILE_SPANS))
    return;
  ProfileMarker marker = {note_time(builder, time), keep(builder, name)};
  g_array_append_val(builder->markers, marker);
}

gboolean profile_builder_is_full(const ProfileBuilder *builder) {
  return builder->is_full;
}

/* Finishing. GLib's sorts are stable. */

static gint compare_numbers(gint64 a, gint64 b) {
  return (a > b) - (a < b);
}

static gint by_track_and_start(gconstpointer first, gconstpointer second, gpointer data) {
  const ProfileSpan *a = (ProfileSpan *)data + *(const guint32 *)first;
  const ProfileSpan *b = (ProfileSpan *)data + *(const guint32 *)second;
  return a->track != b->track   ? a->track - b->track
         : a->start != b->start ? compare_numbers(a->start, b->start)
                                : compare_numbers(b->end, a->end);
}

/* Gives depths to the spans of one track, which `order` lists, and adds its rows with their sizes.
 */
static guint32 stack_spans(ProfileSpan *spans, const guint32 *order, guint32 count, GArray *rows) {
  gint64 ends[MAX_PROFILE_ROWS];
  guint32 first_row = rows->len, n_rows = 0;
  for (guint32 i = 0; i < count; i++) {
    ProfileSpan *span = &spans[order[i]];
    guint32 depth = 0;
    while (depth < MIN(n_rows, MAX_PROFILE_ROWS - 1) && ends[depth] > span->start)
      depth++;
    if (depth == n_rows)
      g_array_set_size(rows, first_row + ++n_rows);
    ends[depth] = span->end;
    span->depth = (guint8)depth;
    g_array_index(rows, ProfileRow, first_row + depth).n_spans++;
  }
  return n_rows;
}

/* Moves the spans of the profile's newest track into place, and notes where each went. */
static void place_spans(Profile *profile, const ProfileSpan *spans, const guint32 *order,
                        guint32 count, ProfileRow *rows, guint32 *positions) {
  guint32 next[MAX_PROFILE_ROWS] = {0};
  for (guint32 depth = 0; depth < profile->tracks[profile->n_tracks - 1].n_rows; depth++) {
    next[depth] = profile->n_spans;
    rows[depth].spans = &profile->spans[profile->n_spans];
    profile->n_spans += rows[depth].n_spans;
  }
  for (guint32 i = 0; i < count; i++) {
    guint32 position = positions[order[i]] = next[spans[order[i]].depth]++;
    profile->spans[position] = spans[order[i]];
    profile->spans[position].track = (guint16)(profile->n_tracks - 1);
  }
}

static void finish_tracks(ProfileBuilder *builder, Profile *profile, guint32 *positions) {
  ProfileSpan *spans = (ProfileSpan *)builder->spans->data;
  guint32 count = builder->spans->len;
  g_autofree guint32 *order = g_new(guint32, count + 1);
  for (guint32 i = 0; i < count; i++)
    order[i] = i;
  g_qsort_with_data(order, (gint)count, sizeof *order, by_track_and_start, spans);
  GArray *rows = g_array_new(FALSE, TRUE, sizeof(ProfileRow));
  profile->tracks = g_new(ProfileTrack, builder->tracks->len + 1);
  profile->spans = g_new(ProfileSpan, count + 1);
  for (guint32 first = 0, end = 0; first < count; first = end) {
    while (end < count && spans[order[end]].track == spans[order[first]].track)
      end++;
    ProfileTrack *track = &profile->tracks[profile->n_tracks++];
    *track = g_array_index(builder->tracks, ProfileTrack, spans[order[first]].track);
    track->n_rows = stack_spans(spans, order + first, end - first, rows);
    place_spans(profile, spans, order + first, end - first,
                &g_array_index(rows, ProfileRow, rows->len - track->n_rows), positions);
  }
  profile->rows = (ProfileRow *)g_array_free(rows, FALSE);
  for (guint32 i = 0, row = 0; i < profile->n_tracks; row += profile->tracks[i++].n_rows)
    profile->tracks[i].rows = &profile->rows[row];
}

static gint by_buffer_and_start(gconstpointer first, gconstpointer second, gpointer data) {
  const PendingUse *a = first, *b = second;
  const ProfileSpan *spans = data;
  return a->buffer != b->buffer
             ? compare_numbers(a->buffer, b->buffer)
             : compare_numbers(spans[a->use.span].start, spans[b->use.span].start);
}

static gint by_allocation(gconstpointer a, gconstpointer b) {
  return compare_numbers(((const ProfileBuffer *)a)->allocated,
                         ((const ProfileBuffer *)b)->allocated);
}

static void finish_buffers(ProfileBuilder *builder, Profile *profile, const guint32 *positions) {
  g_array_sort_with_data(builder->uses, by_buffer_and_start, builder->spans->data);
  profile->uses = g_new(ProfileUse, builder->uses->len + 1);
  for (guint i = 0; i < builder->uses->len; i++) {
    const PendingUse *pending = &g_array_index(builder->uses, PendingUse, i);
    ProfileBuffer *buffer = &g_array_index(builder->buffers, ProfileBuffer, pending->buffer);
    profile->uses[i] = (ProfileUse){positions[pending->use.span], pending->use.flags};
    if (buffer->n_uses++ == 0)
      buffer->uses = &profile->uses[i];
  }
  g_array_sort(builder->buffers, by_allocation);
  profile->n_buffers = builder->buffers->len;
  profile->buffers = g_array_steal(builder->buffers, NULL);
}

static gint by_time(gconstpointer a, gconstpointer b) {
  return compare_numbers(((const ProfileMarker *)a)->time, ((const ProfileMarker *)b)->time);
}

static void start_from_zero(Profile *profile, gint64 earliest) {
  for (guint32 i = 0; i < profile->n_spans; i++) {
    profile->spans[i].start -= earliest;
    profile->spans[i].end -= earliest;
  }
  for (guint32 i = 0; i < profile->n_markers; i++)
    profile->markers[i].time -= earliest;
  for (guint32 i = 0; i < profile->n_buffers; i++) {
    profile->buffers[i].allocated -= earliest;
    profile->buffers[i].freed -= profile->buffers[i].freed != PROFILE_NEVER ? earliest : 0;
  }
}

Profile *profile_builder_finish(ProfileBuilder *builder) {
  Profile *profile = g_atomic_rc_box_new0(Profile);
  profile->duration = MAX(builder->latest - builder->earliest, 0);
  profile->is_measured = TRUE;
  profile->strings = g_steal_pointer(&builder->strings);
  g_autofree guint32 *positions = g_new0(guint32, builder->spans->len + 1);
  finish_tracks(builder, profile, positions);
  finish_buffers(builder, profile, positions);
  g_array_sort(builder->markers, by_time);
  profile->n_markers = builder->markers->len;
  profile->markers = g_array_steal(builder->markers, NULL);
  start_from_zero(profile, builder->earliest);
  return profile;
}

/* A profile as bytes: a count of strings and those strings, then likewise tracks with their spans,
 * markers and buffers. Reading goes through the builder, so whatever the bytes hold, the result
 * keeps the promises of profile.h. */
#include "core/trace/format/chunk.h"
#include "core/trace/profile_builder.h"

enum { HAS_PASSES = 1 << 0 };
/* Every use of a string costs its length, so a hostile file must not have a long one. */
enum { MAX_STRING_BYTES = 1024 };

typedef struct {
  GString *texts, *body;
  GHashTable *numbers; /* one of the profile's strings, to its number plus 1 */
} Writer;

static void put(const Writer *writer, guint64 number) {
  column_add_number(writer->body, number);
}

static void put_string(const Writer *writer, const char *text) {
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(writer->numbers, text));
  if (number == 0) {
    number = g_hash_table_size(writer->numbers) + 1;
    g_hash_table_insert(writer->numbers, (gpointer)text, GUINT_TO_POINTER(number));
    column_add_text(writer->texts, text);
  }
  put(writer, number - 1);
}

static void put_track(const Writer *writer, const ProfileTrack *track) {
  const ProfileRow *last = &track->rows[track->n_rows - 1];
  const ProfileSpan *first = track->rows[0].spans, *end = last->spans + last->n_spans;
  put_string(writer, track->name);
  put(writer, (guint)track->is_host);
  put(writer, (guint64)(end - first));
  for (const ProfileSpan *span = first; span < end; span++) {
    put(writer, zigzag(span->start - (span > first ? span[-1].start : 0)));
    put(writer, (guint64)(span->end - span->start));
    put_string(writer, span->name);
    put(writer, span->kind);
    put(writer, (guint32)(span->subject + 1));
    put(writer, span->flops);
    put(writer, span->bytes);
  }
}

static void put_buffer(const Writer *writer, const ProfileBuffer *buffer) {
  put_string(writer, buffer->name);
  put_string(writer, buffer->device);
  put_string(writer, buffer->type);
  put(writer, buffer->bytes);
  put(writer, (guint64)buffer->allocated);
  put(writer,
      buffer->freed == PROFILE_NEVER ? 0 : (guint64)(buffer->freed - buffer->allocated) + 1);
  put(writer, buffer->n_uses);
  for (guint32 i = 0; i < buffer->n_uses; i++) {
    put(writer, buffer->uses[i].span);
    put(writer, buffer->uses[i].flags);
  }
}

static gboolean has_passes(const Profile *profile) {
  for (guint32 i = 0; i < profile->n_spans; i++)
    if (profile->spans[i].kind == SPAN_PASS)
      return TRUE;
  return FALSE;
}

GBytes *profile_encode(const Profile *profile) {
  g_autoptr(GString) texts = g_string_new(NULL);
  g_autoptr(GString) body = g_string_new(NULL);
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
  Writer writer = {texts, body, numbers};
  put(&writer, profile->n_tracks);
  for (guint32 i = 0; i < profile->n_tracks; i++)
    put_track(&writer, &profile->tracks[i]);
  put(&writer, profile->n_markers);
  for (guint32 i = 0; i < profile->n_markers; i++) {
    put(&writer, (guint64)profile->markers[i].time);
    put_string(&writer, profile->markers[i].name);
  }
  put(&writer, profile->n_buffers);
  for (guint32 i = 0; i < profile->n_buffers; i++)
    put_buffer(&writer, &profile->buffers[i]);

  GString *out = g_string_new(NULL);
  column_add_number(out, has_passes(profile) ? HAS_PASSES : 0);
  column_add_number(out, g_hash_table_size(numbers));
  g_string_append_len(out, texts->str, (gssize)texts->len);
  return g_string_free_to_bytes(g_string_append_len(out, body->str, (gssize)body->len));
}

/* Reading */

typedef struct {
  Cursor cursor;
  ProfileBuilder *builder;
  const Trace *trace;
  GPtrArray *strings;
  gint64 delay;
  guint32 first_span; /* the builder's number for the first of these */
} Reader;

static guint64 get(Reader *reader) {
  return cursor_number(&reader->cursor);
}

static gint64 get_time(Reader *reader) {
  guint64 time = get(reader);
  return (gint64)MIN(time, (guint64)MAX_PROFILE_TIME);
}

/* Counts down what is left of a list. */
static gboolean has_next(const Reader *reader, guint64 *left) {
  return !reader->cursor.broken && !profile_builder_is_full(reader->builder) && (*left)-- > 0;
}

static const char *get_string(Reader *reader) {
  guint64 number = get(reader);
  reader->cursor.broken |= number >= reader->strings->len;
  return reader->cursor.broken ? "" : reader->strings->pdata[number];
}

/* Those who show a span look its subject up without checking. */
static gboolean has_valid_subject(const Trace *trace, const ProfileSpan *span) {
  return span->kind == SPAN_PASS    ? span->subject < trace_n_passes(trace)
         : span->kind == SPAN_GROUP ? span->subject < trace_n_groups(trace)
                                    : TRUE;
}

static void read_span(Reader *reader, guint32 track, gint64 *start) {
  gint64 step = unzigzag(get(reader));
  *start += CLAMP(step, -*start, MAX_PROFILE_TIME - *start);
  ProfileSpan span = {.start = *start + reader->delay};
  span.end = span.start + get_time(reader);
  span.name = get_string(reader);
  guint64 kind = get(reader);
  span.kind = kind < N_SPAN_KINDS ? (guint8)kind : SPAN_OTHER;
  span.subject = (guint32)get(reader) - 1;
  span.flops = get(reader);
  span.bytes = get(reader);
  if (!has_valid_subject(reader->trace, &span)) {
    span.kind = SPAN_OTHER;
    span.subject = TRACE_NONE;
  }
  guint32 number =
      reader->cursor.broken ? TRACE_NONE : profile_add_span(reader->builder, track, &span);
  reader->first_span = MIN(reader->first_span, number);
}

static void read_track(Reader *reader) {
  const char *name = get_string(reader);
  guint32 track = profile_add_track(reader->builder, name, get(reader) != 0);
  gint64 start = 0;
  for (guint64 left = get(reader); has_next(reader, &left);)
    read_span(reader, track, &start);
}

static void read_marker(Reader *reader) {
  gint64 time = get_time(reader) + reader->delay;
  const char *name = get_string(reader);
  if (!reader->cursor.broken)
    profile_add_marker(reader->builder, time, name);
}

static void read_buffer(Reader *reader) {
  ProfileBuffer buffer = {0};
  buffer.name = get_string(reader);
  buffer.device = get_string(reader);
  buffer.type = get_string(reader);
  buffer.bytes = get(reader);
  buffer.allocated = get_time(reader) + reader->delay;
  gint64 lifetime = get_time(reader);
  buffer.freed = lifetime == 0 ? PROFILE_NEVER : buffer.allocated + lifetime - 1;
  guint32 number =
      reader->cursor.broken ? TRACE_NONE : profile_add_buffer(reader->builder, &buffer);
  for (guint64 left = get(reader); has_next(reader, &left);) {
    guint32 span = reader->first_span + (guint32)get(reader);
    profile_add_use(reader->builder, number, span, (guint32)get(reader));
  }
}

static Cursor cursor_of(GBytes *bytes) {
  gsize size;
  const guint8 *data = g_bytes_get_data(bytes, &size);
  return (Cursor){data, size > 0 ? data + size : data, FALSE};
}

gboolean profile_encodes_passes(GBytes *bytes) {
  Cursor cursor = cursor_of(bytes);
  return (cursor_number(&cursor) & HAS_PASSES) != 0;
}

void profile_decode(ProfileBuilder *builder, GBytes *bytes, const Trace *trace, gint64 delay) {
  g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
  Reader reader = {cursor_of(bytes), builder, trace, strings, delay, TRACE_NONE};
  get(&reader);
  for (guint64 left = get(&reader); has_next(&reader, &left) && strings->len < MAX_PROFILE_SPANS;) {
    const char *text = cursor_text(&reader.cursor);
    g_ptr_array_add(strings, g_strndup(text, strnlen(text, MAX_STRING_BYTES)));
  }
  for (guint64 left = get(&reader); has_next(&reader, &left);)
    read_track(&reader);
  for (guint64 left = get(&reader); has_next(&reader, &left);)
    read_marker(&reader);
  for (guint64 left = get(&reader); has_next(&reader, &left);)
    read_buffer(&reader);
}

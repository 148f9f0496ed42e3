/* A trace's profile in Chrome's trace event format, which Perfetto opens. A track is a thread, and
 * a device's memory is a counter. */
#include "core/trace/profile.h"
#include "viz/export/formats.h"
#include "viz/scene/escape.h"

static void put_microseconds(GString *out, const char *key, gint64 nanoseconds) {
  g_string_append_printf(out, ",\"%s\":%" G_GINT64_FORMAT ".%03d", key, nanoseconds / 1000,
                         (int)(nanoseconds % 1000));
}

static void begin_event(GString *out, const char *phase, const char *name, guint thread) {
  g_string_append(out, out->str[out->len - 1] == '[' ? "\n" : ",\n");
  g_string_append_printf(out, "{\"ph\":\"%s\",\"pid\":1,\"tid\":%u,\"name\":", phase, thread);
  append_json_string(out, name);
}

static void put_argument(GString *out, const char *key, guint64 value) {
  g_string_append_printf(out, "%s\"%s\":%" G_GUINT64_FORMAT,
                         out->str[out->len - 1] == '{' ? "" : ",", key, value);
}

static void put_span(GString *out, const ProfileSpan *span) {
  begin_event(out, "X", span->name, span->track + 1U);
  put_microseconds(out, "ts", span->start);
  put_microseconds(out, "dur", span->end - span->start);
  g_string_append_printf(out, ",\"cat\":\"%s\",\"args\":{", span_kind_name(span->kind));
  if (span->subject != TRACE_NONE)
    put_argument(out, span->kind == SPAN_UNTIMED ? "kernel" : span_kind_name(span->kind),
                 span->subject);
  if (span->flops > 0)
    put_argument(out, "flops", span->flops);
  if (span->bytes > 0)
    put_argument(out, "bytes", span->bytes);
  g_string_append(out, "}}");
}

static void put_memory(GString *out, const Profile *profile, const char *device) {
  g_autofree char *name = g_strconcat(device, " memory", NULL);
  g_autoptr(GArray) curve = profile_memory_curve(profile, device, NULL);
  for (guint i = 0; i < curve->len; i++) {
    begin_event(out, "C", name, 0);
    put_microseconds(out, "ts", g_array_index(curve, MemoryPoint, i).time);
    put_argument(g_string_append(out, ",\"args\":{"), "bytes",
                 g_array_index(curve, MemoryPoint, i).bytes);
    g_string_append(out, "}}");
  }
}

void export_chrome(GString *out, Trace *trace) {
  g_autoptr(Profile) profile = profile_of(trace);
  g_string_append(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
  for (guint32 i = 0; i < profile->n_tracks; i++) {
    begin_event(out, "M", "thread_name", i + 1);
    append_json_string(g_string_append(out, ",\"args\":{\"name\":"), profile->tracks[i].name);
    g_string_append(out, "}}");
  }
  for (guint32 i = 0; i < profile->n_spans; i++)
    put_span(out, &profile->spans[i]);
  for (guint32 i = 0; i < profile->n_markers; i++) {
    begin_event(out, "i", profile->markers[i].name, 0);
    put_microseconds(out, "ts", profile->markers[i].time);
    g_string_append(out, ",\"s\":\"g\"}");
  }
  g_autoptr(GHashTable) devices = g_hash_table_new(NULL, NULL);
  for (guint32 i = 0; i < profile->n_buffers && g_hash_table_size(devices) < MAX_PROFILE_TRACKS;
       i++)
    if (g_hash_table_add(devices, (gpointer)profile->buffers[i].device))
      put_memory(out, profile, profile->buffers[i].device);
  g_string_append(out, "]}\n");
}

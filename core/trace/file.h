/* The .uoptrace format, written and read as a stream of chunks. docs/trace-format.md defines it. */
#pragma once

#include "core/trace/trace.h"

/* The attachment of a trace whose end was lost to a damaged file. Saving it again keeps that. */
#define TRACE_INCOMPLETE "incomplete"

enum { TRACE_FORMAT_VERSION = 1 };

gboolean trace_file_recognize(GBytes *bytes);

GBytes *trace_file_encode(Trace *trace);

/* A damaged or cut-off file opens as far as it goes and sets `warning`, which names the file. One
 * that ends before its first pass is an error. The trace comes back finished. */
Trace *trace_file_decode(const char *name, GBytes *bytes, char **warning, GError **error);

/* Writes a trace while it is being built. The pieces, joined, are a file. */
typedef struct TraceWriter TraceWriter;

TraceWriter *trace_writer_new(Trace *trace);
void trace_writer_free(TraceWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceWriter, trace_writer_free)

/* Whatever the trace has gained since the last call, attachments included. */
GBytes *trace_writer_flush(TraceWriter *writer);
/* The same, and then the mark that the file is whole. */
GBytes *trace_writer_close(TraceWriter *writer);

/* A trace as a file for people or scripts. */
#pragma once

#include "core/base/worker.h"
#include "core/trace/trace.h"

typedef enum {
  EXPORT_JSON, /* these three show the whole trace */
  EXPORT_TEXT,
  EXPORT_HTML,
  EXPORT_CHROME, /* its profile, for Perfetto */
  EXPORT_DOT,    /* these four show the graph at one step */
  EXPORT_SVG,
  EXPORT_PNG,
  EXPORT_PDF,
} ExportFormat;

typedef struct {
  ExportFormat format;
  const char *title;
  guint32 step;
  gboolean is_step_chosen; /* else a page opens on the wrong firing, if the trace knows of one */
  guint32 kernel;          /* in text, only this kernel's group; or TRACE_NONE */
  gboolean timings, colour;
  Worker *layout; /* serves layout_worker_handle() */
  gboolean dark;  /* a picture in the dark style */
  gboolean focus; /* a picture of the change's neighbourhood, instead of the whole graph */
} ExportOptions;

/* Sets `warning` if a picture had to leave something out. */
GBytes *export_trace(Trace *trace, const ExportOptions *options, char **warning, GError **error);

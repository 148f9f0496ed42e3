/* The writer of each format, for export_trace(). */
#pragma once

#include "viz/export/export.h"

void export_json(GString *out, Trace *trace, const ExportOptions *options);
void export_text(GString *out, Trace *trace, const ExportOptions *options);
void export_html(GString *out, Trace *trace, const ExportOptions *options);
void export_page_data(GString *out, Trace *trace, const ExportOptions *options);
void export_chrome(GString *out, Trace *trace);
void export_dot(GString *out, Trace *trace, const ExportOptions *options);
gboolean export_picture(GString *out, Trace *trace, const ExportOptions *options, char **warning,
                        GError **error);

gboolean export_includes(const ExportOptions *options, const TraceGroup *group);

/* "conv.uop · step 12/408 · symbolic · div_div". Free it. */
char *export_caption(const Trace *trace, const ExportOptions *options);

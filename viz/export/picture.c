#include "core/base/error.h"
#include "viz/export/formats.h"

gboolean export_picture(GString *out, Trace *trace, const ExportOptions *options, char **warning,
                        GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "pictures cannot be drawn yet");
}

void export_html(GString *out, Trace *trace, const ExportOptions *options) {
  export_text(out, trace, options);
}

#include "core/base/error.h"

GQuark uopviz_error_quark(void) {
  return g_quark_from_static_string("uopviz-error");
}

gboolean fail(GError **error, ErrorCode code, const char *format, ...) {
  if (error == NULL)
    return FALSE;
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(UOPVIZ_ERROR, (gint)code, format, arguments));
  va_end(arguments);
  return FALSE;
}

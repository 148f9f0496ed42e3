#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_extract(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "extract is not built yet");
}

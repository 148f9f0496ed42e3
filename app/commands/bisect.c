#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_bisect(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "bisect is not built yet");
}

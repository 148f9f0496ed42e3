#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_why_not(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "why_not is not built yet");
}

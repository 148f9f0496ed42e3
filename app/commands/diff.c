#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_diff(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "diff is not built yet");
}

#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_find_steps(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "find is not built yet");
}

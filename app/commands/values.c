#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_values(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "values is not built yet");
}

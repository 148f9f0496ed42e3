#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_reduce(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "reduce is not built yet");
}

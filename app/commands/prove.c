#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_prove(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "prove is not built yet");
}

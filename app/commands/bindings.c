#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_bindings(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "bindings is not built yet");
}

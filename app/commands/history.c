#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_history(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "history is not built yet");
}

#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_run(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "run is not built yet");
}

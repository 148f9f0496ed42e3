#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_stats(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "stats is not built yet");
}

#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_search(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "search is not built yet");
}

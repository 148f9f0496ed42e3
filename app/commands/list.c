#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_list(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "list is not built yet");
}

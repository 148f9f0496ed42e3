#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_simplify(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "simplify is not built yet");
}

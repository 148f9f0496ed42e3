#include "app/commands/command.h"
#include "core/base/error.h"

gboolean command_emit(const Request *request, Report *report, GError **error) {
  return fail(error, ERROR_UNAVAILABLE, "emit is not built yet");
}

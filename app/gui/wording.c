#include "app/gui/wording.h"

#include <string.h>

char *wording_group(const TraceGroup *group) {
  return group->kernel != TRACE_NONE ? g_strdup_printf("#%u %s", group->kernel, group->name)
                                     : g_strdup(group->name);
}

const char *wording_plural(guint count) {
  return count == 1 ? "" : "s";
}

char *wording_first_line(const char *text) {
  guint more = 0;
  for (const char *end = strchr(text, '\n'); end != NULL; end = strchr(end + 1, '\n'))
    more += end[1] != '\0';
  g_autofree char *first = g_strndup(text, strcspn(text, "\n"));
  return more > 0 ? g_strdup_printf("%s (and %u more)", first, more) : g_steal_pointer(&first);
}

char *wording_quote(const char *text) {
  g_autoptr(GRegex) quoted = g_regex_new("`([^`]*)`", 0, 0, NULL);
  return g_regex_replace(quoted, text, -1, 0, "“\\1”", 0, NULL);
}

const char *wording_language_of(const char *kernel) {
  return kernel[0] == '%' || strstr(kernel, "\n%") != NULL ? "uopviz-ir" : "uopviz-kernel";
}

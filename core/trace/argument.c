/* An argument's text is values and `key=value` fields, with spaces between them. */
#include <string.h>

#include "core/trace/text.h"

/* Past one value: up to a space that is outside quotes and brackets. */
static const char *skip_value(const char *at) {
  gboolean quoted = FALSE;
  for (gint depth = 0; *at != '\0' && (quoted || depth > 0 || *at != ' '); at++) {
    if (*at == '\\' && at[1] != '\0')
      at++;
    else if (*at == '"')
      quoted = !quoted;
    else if (!quoted)
      depth += (*at == '(') - (*at == ')');
  }
  return at;
}

static char *unquote(const char *start, const char *end) {
  if (end - start < 2 || *start != '"' || end[-1] != '"')
    return g_strndup(start, (gsize)(end - start));
  g_autofree char *escaped = g_strndup(start + 1, (gsize)(end - start - 2));
  if (g_str_has_suffix(escaped, "\\"))
    return g_steal_pointer(&escaped);
  g_autofree char *text = g_strcompress(escaped);
  return g_utf8_make_valid(text, -1);
}

char *trace_arg_field(const char *arg, const char *key) {
  gsize length = strlen(key);
  for (const char *at = arg; at != NULL && *at != '\0'; at += *at == ' ') {
    const char *end = skip_value(at);
    if (strncmp(at, key, length) == 0 && at[length] == '=')
      return unquote(at + length + 1, end);
    at = end;
  }
  return NULL;
}

char *trace_arg_value(const char *arg) {
  return arg == NULL ? NULL : g_strndup(arg, (gsize)(skip_value(arg) - arg));
}

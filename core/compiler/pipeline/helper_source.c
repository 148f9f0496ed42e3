/* Cuts a helper out of its file. The sources are formatted, so a function runs from an empty line
 * to a brace at the left margin, and its name is the first word before a bracket. */
#include <string.h>

#include "core/compiler/pipeline/vocabulary.h"

typedef struct {
  const char *start, *end; /* with the comment above it */
  char *name;
  gboolean is_shown;
} Function;

static gboolean is_name_letter(char letter) {
  return g_ascii_isalnum(letter) || letter == '_';
}

static gboolean mentions(const char *start, const char *end, const char *name,
                         const char *followers) {
  gsize length = strlen(name);
  for (const char *at = start; (at = g_strstr_len(at, end - at, name)) != NULL; at += length)
    if ((at == start || !is_name_letter(at[-1])) && at[length] != '\0' &&
        strchr(followers, at[length]) != NULL)
      return TRUE;
  return FALSE;
}

static void function_clear(gpointer function) {
  g_free(((Function *)function)->name);
}

static GArray *static_functions(const char *text) {
  GArray *functions = g_array_new(FALSE, FALSE, sizeof(Function));
  g_array_set_clear_func(functions, function_clear);
  for (const char *at = text, *end; (at = strstr(at, "\nstatic ")) != NULL; at++) {
    const char *bracket = at + strcspn(at, "(=;"), *name = bracket,
               *start = g_strrstr_len(text, at + 1 - text, "\n\n");
    if (*bracket != '(' || bracket[strcspn(bracket, ";{")] != '{' || start == NULL ||
        (end = strstr(at, "\n}\n")) == NULL)
      continue;
    while (is_name_letter(name[-1]))
      name--;
    Function function = {start + 2, end + 3, g_strndup(name, (gsize)(bracket - name))};
    g_array_append_val(functions, function);
  }
  return functions;
}

/* Each function comes before those that it uses. */
static void append_with_callees(GString *out, const char *start, const char *end,
                                GArray *functions) {
  g_string_append_len(out, start, end - start);
  for (guint i = 0; i < functions->len; i++) {
    Function *function = &g_array_index(functions, Function, i);
    if (function->is_shown || !mentions(start, end, function->name, "(,)"))
      continue;
    function->is_shown = TRUE;
    append_with_callees(g_string_append_c(out, '\n'), function->start, function->end, functions);
  }
}

static void append_helper(GString *out, const char *name) {
  g_autofree char *head = g_strdup_printf("\nHELPER(%s,", name);
  for (const HelperFile *file = compiler_helper_files; file->path != NULL; file++) {
    const char *at = strstr(file->text, head);
    if (at == NULL)
      continue;
    guint line = 2;
    for (const char *letter = file->text; letter < at; letter++)
      line += *letter == '\n';
    g_string_append_printf(out, "%s/* %s:%u */\n", out->len > 0 ? "\n" : "", file->path, line);
    g_autoptr(GArray) functions = static_functions(file->text);
    append_with_callees(out, g_strrstr_len(file->text, at + 1 - file->text, "\n\n") + 2,
                        strstr(at, "\n}\n") + 3, functions);
    return;
  }
}

char *helper_source_for(const char *rule_text) {
  GString *source = g_string_new(NULL);
  for (const Helper *const *helper = compiler_helpers; *helper != NULL; helper++)
    if (mentions(rule_text, rule_text + strlen(rule_text), (*helper)->name, "("))
      append_helper(source, (*helper)->name);
  return g_string_free(source, FALSE);
}

#include "core/compiler/lower/opt/option.h"

#include "core/base/error.h"
#include "core/base/spelling.h"

static const struct {
  const char *name, *fields;
} syntax[N_OPTION_KINDS] = {
    [OPTION_UPCAST] = {"upcast", ":AXIS:AMOUNT"},   [OPTION_UNROLL] = {"unroll", ":AXIS:AMOUNT"},
    [OPTION_LOCAL] = {"local", ":AXIS:AMOUNT"},     [OPTION_GROUP] = {"group", ":AXIS:AMOUNT"},
    [OPTION_THREAD] = {"thread", ":AXIS:AMOUNT"},   [OPTION_PADTO] = {"padto", ":AXIS:AMOUNT"},
    [OPTION_SWAP] = {"swap", ":AXIS:AXIS"},         [OPTION_TC] = {"tc", "[:CHOICE][:CORE]"},
    [OPTION_SPLIT] = {"split", ":AXIS:AMOUNT"},     [OPTION_MERGE] = {"merge", ":AXIS"},
    [OPTION_PARTIAL] = {"partial", ":AXIS:AMOUNT"}, [OPTION_OVERLAP] = {"overlap", ":AXIS:AMOUNT"},
    [OPTION_PEEL] = {"peel", ":AXIS:AMOUNT"},       [OPTION_PACK] = {"pack", ":AXIS:OPERAND"},
    [OPTION_STAGE] = {"stage", ":AXIS:AMOUNT"},     [OPTION_KEEP] = {"keep", ":AXIS"},
};

static gboolean has_amount(OptionKind kind) {
  return kind != OPTION_TC && kind != OPTION_MERGE && kind != OPTION_KEEP;
}

GArray *options_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(Option));
}

static gboolean parse_kind(const char *name, OptionKind *kind, GError **error) {
  Spelling spelling = {.typed = name};
  g_autoptr(GString) known = g_string_new(NULL);
  for (*kind = 0; *kind < N_OPTION_KINDS; ++*kind) {
    if (g_str_equal(name, syntax[*kind].name))
      return TRUE;
    spelling_offer(&spelling, syntax[*kind].name);
    g_string_append_printf(known, "%s%s", *kind > 0 ? ", " : "", syntax[*kind].name);
  }
  spelling_offer(&spelling, "auto");
  spelling_offer(&spelling, "none");
  spelling_offer(&spelling, "search");
  g_autofree char *hint = spelling_hint(&spelling);
  return fail(error, ERROR_INPUT, "--opt: '%s' is not auto, none, search or an option (%s)%s", name,
              known->str, hint);
}

static gboolean parse_number(const char *text, gint64 *number) {
  return text != NULL && g_ascii_string_to_signed(text, 10, 0, G_MAXINT32, number, NULL);
}

static gboolean unknown_core(const char *name, GError **error) {
  guint count = 0;
  const TensorCore *cores = tensor_cores(&count);
  Spelling spelling = {.typed = name};
  for (guint i = 0; i < count; i++)
    spelling_offer(&spelling, cores[i].name);
  g_autofree char *hint = spelling_hint(&spelling);
  return fail(error, ERROR_INPUT, "--opt: unknown tensor core '%s'%s", name, hint);
}

static gboolean parse_option(const char *text, Option *option, GError **error) {
  g_auto(GStrv) words = g_strsplit(text, ":", -1);
  if (!parse_kind(words[0] != NULL ? words[0] : "", &option->kind, error))
    return FALSE;
  char **word = words + 1;
  gint64 axis = 0;
  gboolean good = parse_number(*word, &axis);
  word += good;
  option->axis = (guint)axis;
  if (option->kind == OPTION_TC) {
    option->core = tensor_core_find(*word);
    if (*word != NULL && option->core == NULL)
      return unknown_core(*word, error);
    word += *word != NULL;
    good = TRUE;
  } else if (good && has_amount(option->kind)) {
    good = parse_number(*word++, &option->amount);
  }
  return (good && *word == NULL) ||
         fail(error, ERROR_INPUT, "--opt: '%s' should be %s%s, with whole numbers from 0", text,
              syntax[option->kind].name, syntax[option->kind].fields);
}

GArray *options_parse(const char *text, GError **error) {
  g_autoptr(GArray) options = options_new();
  g_auto(GStrv) items = g_strsplit(g_str_equal(text, "none") ? "" : text, ",", -1);
  if (g_strv_length(items) > MAX_OPTIONS) {
    fail(error, ERROR_INPUT, "--opt: a list holds at most %d options", MAX_OPTIONS);
    return NULL;
  }
  for (char **item = items; *item != NULL; item++) {
    Option option = {0};
    if (!parse_option(g_strstrip(*item), &option, error))
      return NULL;
    g_array_append_val(options, option);
  }
  return g_steal_pointer(&options);
}

const char *option_name(OptionKind kind) {
  return syntax[kind].name;
}

void option_append(GString *out, const Option *option) {
  g_string_append(out, syntax[option->kind].name);
  if (option->kind != OPTION_TC || option->axis != 0)
    g_string_append_printf(out, ":%u", option->axis);
  if (option->core != NULL)
    g_string_append_printf(out, ":%s", option->core->name);
  if (has_amount(option->kind))
    g_string_append_printf(out, ":%" G_GINT64_FORMAT, option->amount);
}

char *options_format(const GArray *options, guint count) {
  GString *text = g_string_new(count == 0 ? "none" : NULL);
  for (guint i = 0; i < count; i++) {
    g_string_append(text, i > 0 ? "," : "");
    option_append(text, &g_array_index(options, Option, i));
  }
  return g_string_free(text, FALSE);
}

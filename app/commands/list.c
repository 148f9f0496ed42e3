/* list: what this release has.
 *
 * Arguments: what (s): rules, passes, targets, backends or examples.
 * JSON: that word as the key of [{name, description}]. A rule also has where, set and fast_math; a
 * pass has rule_sets and stage; a target has backend; a back end has target. */
#include "app/commands/command.h"
#include "backends/registry.h"
#include "core/base/error.h"
#include "core/compiler/pipeline/compile.h"
#include "core/compiler/pipeline/options.h"
#include "core/program/pass.h"

typedef struct {
  Report *report;
  JsonArray *items;
} List;

static JsonObject *add_item(List *list, gint width, const char *name, const char *description) {
  JsonObject *item = json_array_add_new_object(list->items);
  json_object_set_string_member(item, "name", name);
  json_object_set_string_member(item, "description", description);
  g_string_append_printf(list->report->text, "%-*s %s\n", width, name, description);
  return item;
}

static gboolean list_rules(List *list, const Recipe *recipe, GError **error) {
  g_autoptr(RuleBook) book = recipe_load_rules(recipe, error);
  const char *set = NULL;
  for (guint i = 0; book != NULL && i < rule_book_size(book); i++) {
    const Rule *rule = rule_book_rule(book, i);
    if (g_strcmp0(set, rule->set) != 0)
      g_string_append_printf(list->report->text, "%s[%s]\n", set != NULL ? "\n" : "", rule->set);
    set = rule->set;
    JsonObject *item = add_item(list, 32, rule->name, rule->description);
    g_autofree char *where = g_strdup_printf("%s:%u", rule->source->name, rule->line);
    json_object_set_string_member(item, "where", where);
    json_object_set_string_member(item, "set", set);
    json_object_set_boolean_member(item, "fast_math", rule->promise == PROMISE_FAST_MATH);
  }
  return book != NULL;
}

static void list_passes(List *list, const char *stage, const Pass *table) {
  for (const Pass *pass = table; pass->name != NULL; pass++) {
    JsonObject *item = add_item(list, 18, pass->name, pass->description);
    json_object_set_string_member(item, "rule_sets", pass->rule_sets);
    json_object_set_string_member(item, "stage", stage);
    g_string_append_printf(list->report->text, "%18s [%s]\n", "", pass->rule_sets);
  }
}

static void list_targets(List *list) {
  guint count = 0;
  const Target *all = targets(&count);
  g_autofree char *host = g_strdup_printf("This machine: %s", target_find("cpu", NULL)->name);
  json_object_set_string_member(add_item(list, 14, "cpu", host), "backend", "llvm");
  for (guint i = 0; i < count; i++)
    json_object_set_string_member(add_item(list, 14, all[i].name, all[i].description), "backend",
                                  all[i].default_backend);
}

static void list_backends(List *list) {
  guint count = 0;
  const Backend *const *all = backend_list(&count);
  for (guint i = 0; i < count; i++) {
    JsonObject *item = add_item(list, 8, all[i]->name, all[i]->description);
    json_object_set_string_member(item, "target", all[i]->default_target);
  }
}

static void list_examples(List *list) {
  g_auto(GStrv) names = example_names();
  for (GStrv name = names; *name != NULL; name++) {
    g_autofree char *description = example_description(*name);
    add_item(list, 18, *name, description);
  }
}

gboolean command_list(const Request *request, Report *report, GError **error) {
  const char *what = "";
  g_variant_dict_lookup(request->arguments, "what", "&s", &what);
  List list = {report, json_object_add_new_array(report->json, what)};
  if (g_str_equal(what, "rules"))
    return list_rules(&list, request->recipe, error);
  if (g_str_equal(what, "passes")) {
    list_passes(&list, "schedule", schedule_passes);
    list_passes(&list, "kernel", kernel_passes);
  } else if (g_str_equal(what, "targets")) {
    list_targets(&list);
  } else if (g_str_equal(what, "backends")) {
    list_backends(&list);
  } else if (g_str_equal(what, "examples")) {
    list_examples(&list);
  } else {
    return fail(error, ERROR_INPUT, "--list takes rules, passes, targets, backends or examples");
  }
  return TRUE;
}

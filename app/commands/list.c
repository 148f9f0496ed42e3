/* list: what this release has.
 *
 * Arguments: what (s): rules, passes, targets, backends or examples.
 *
 * rules: those of a trace, which for another compiler's are the ones that its passes are known to
 * have had. Arguments: kernel (u), to count the firings in that one alone. */
#include "app/commands/results/list.h"
#include "app/commands/command.h"
#include "backends/registry.h"
#include "core/base/error.h"
#include "core/compiler/pipeline/compile.h"
#include "core/compiler/pipeline/options.h"
#include "core/debug/history/stats.h"

static void add_item(Report *report, gpointer list, gint width, Listed item) {
  record_append(report->arena, list, Listed_type, &item);
  g_string_append_printf(report->text, "%-*s %s\n", width, item.name, item.description);
}

static gboolean list_rules(Report *report, ListResult *result, const Recipe *recipe,
                           GError **error) {
  g_autoptr(RuleBook) book = recipe_load_rules(recipe, error);
  const char *set = NULL;
  for (guint i = 0; book != NULL && i < rule_book_size(book); i++) {
    const Rule *rule = rule_book_rule(book, i);
    if (rule->is_transform)
      continue;
    if (g_strcmp0(set, rule->set) != 0)
      g_string_append_printf(report->text, "%s[%s]\n", set != NULL ? "\n" : "", rule->set);
    set = rule->set;
    g_autofree char *where = g_strdup_printf("%s:%u", rule->source->name, rule->line);
    add_item(report, &result->rules, 32,
             (Listed){rule->name, rule->description, where, set,
                      rule->promise == PROMISE_FAST_MATH ? ANSWER_YES : ANSWER_NO});
  }
  return book != NULL;
}

static gboolean list_passes(Report *report, ListResult *result, const Recipe *recipe,
                            GError **error) {
  g_autoptr(RuleBook) book = recipe_load_rules(recipe, error);
  guint count = 0;
  const Pass *passes = book != NULL ? rule_book_passes(book, &count) : NULL;
  for (guint i = 0; i < count; i++) {
    const Pass *pass = &passes[i];
    if (pass->dropped)
      continue;
    add_item(report, &result->passes, 19,
             (Listed){pass->name, pass->description, .rule_sets = pass->rule_sets,
                      .stage = pass->stage == STAGE_TENSOR ? "schedule" : "kernel"});
    g_string_append_printf(report->text, "%19s [%s]\n", "", pass->rule_sets);
  }
  return book != NULL;
}

static void list_targets(Report *report, ListResult *result) {
  guint count = 0;
  const Target *all = targets(&count);
  g_autofree char *host = g_strdup_printf("This machine: %s", target_find("cpu", NULL)->name);
  add_item(report, &result->targets, 14, (Listed){"cpu", host, .backend = "llvm"});
  for (guint i = 0; i < count; i++)
    add_item(report, &result->targets, 14,
             (Listed){all[i].name, all[i].description, .backend = all[i].default_backend});
}

static void list_backends(Report *report, ListResult *result) {
  guint count = 0;
  const Backend *const *all = backend_list(&count);
  for (guint i = 0; i < count; i++)
    add_item(report, &result->backends, 8,
             (Listed){all[i]->name, all[i]->description, .target = all[i]->default_target});
}

static void list_examples(Report *report, ListResult *result) {
  g_auto(GStrv) names = example_names();
  for (GStrv name = names; *name != NULL; name++) {
    g_autofree char *description = example_description(*name);
    add_item(report, &result->examples, 18, (Listed){*name, description});
  }
}

gboolean command_list(const Request *request, Report *report, GError **error) {
  const char *what = "";
  g_variant_dict_lookup(request->arguments, "what", "&s", &what);
  ListResult *result = REPORT_SET(report, ListResult, 0);
  if (g_str_equal(what, "rules"))
    return list_rules(report, result, request->recipe, error);
  if (g_str_equal(what, "passes"))
    return list_passes(report, result, request->recipe, error);
  if (g_str_equal(what, "targets")) {
    list_targets(report, result);
  } else if (g_str_equal(what, "backends")) {
    list_backends(report, result);
  } else if (g_str_equal(what, "examples")) {
    list_examples(report, result);
  } else {
    return fail(error, ERROR_INPUT,
                "--list takes kernels, options, rules, passes, targets, backends or examples");
  }
  return TRUE;
}

gboolean command_trace_rules(const Request *request, Report *report, GError **error) {
  const Trace *trace = request->trace;
  TracePart part;
  if (!request_part(request, &part, error))
    return FALSE;
  g_autofree guint32 *firings = g_new0(guint32, trace_n_rules(trace) + 1);
  for (guint32 step = part.first_step; step < part.end_step; step++)
    firings[trace_firing(trace, step)->rule]++;
  g_autoptr(Stats) stats = stats_new(request->trace);
  ListResult *result = REPORT_SET(report, ListResult, 0);
  g_string_append_printf(report->text, "%9s  %-24s rule\n", "firings", "where");
  for (guint i = 0; i < stats->rules->len; i++) {
    guint32 index = g_array_index(stats->rules, RuleStats, i).rule;
    const TraceRule *rule = trace_rule(trace, index);
    g_autofree char *where = trace_rule_where(rule), *place = g_path_get_basename(where);
    REPORT_ADD(report, result->rules, Listed, rule->name, rule->description, where,
               .fired = firings[index] > 0 ? ANSWER_YES : ANSWER_NO);
    g_string_append_printf(report->text, "%9u  %-24s %s\n", firings[index], place, rule->name);
  }
  return TRUE;
}

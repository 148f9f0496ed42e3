/* Proves or refutes rules.
 *
 * Arguments, all optional: "path" and "text" of a rule file; "rule", a name. With a file, its rules
 * are judged. Without one, the rules of --rules if there are any, and else the built-in ones.
 *
 * prove-written judges another compiler's rules, from the source that its trace holds, and
 * prove-source from the checkout "source" (ay). Their "rule" may also be a file or `file:line`. */
#include "core/debug/prove/prove.h"

#include "app/commands/command.h"
#include "app/commands/results/prove.h"
#include "core/base/error.h"
#include "core/compiler/pipeline/compile.h"
#include "core/debug/prove/restated.h"
#include "core/debug/rule_readers.h"

/* The document's rules and nothing else of it. Its built-in ones may have been edited. */
static Recipe *recipe_to_judge(const Request *request) {
  Recipe *recipe = recipe_new();
  if (request->recipe != NULL)
    recipe_overlay_rule_files(recipe, request->recipe);
  const char *path = "rules", *text = NULL;
  g_variant_dict_lookup(request->arguments, "path", "&s", &path);
  if (g_variant_dict_lookup(request->arguments, "text", "&s", &text)) {
    g_ptr_array_set_size(recipe->user_rules, 0);
    g_ptr_array_add(recipe->user_rules, text_file_new(path, text));
  }
  return recipe;
}

static GPtrArray *choose_rules(const Request *request, const Recipe *recipe, const RuleBook *book,
                               GError **error) {
  g_autoptr(GPtrArray) rules = g_ptr_array_new();
  const char *name = NULL;
  if (g_variant_dict_lookup(request->arguments, "rule", "&s", &name)) {
    const Rule *rule = rule_book_find(book, name, error);
    g_ptr_array_add(rules, (gpointer)rule);
    return rule != NULL ? g_steal_pointer(&rules) : NULL;
  }
  for (guint i = 0; i < rule_book_size(book); i++)
    if (rule_book_rule(book, i)->builtin == (recipe->user_rules->len == 0) &&
        !rule_book_rule(book, i)->is_transform)
      g_ptr_array_add(rules, (gpointer)rule_book_rule(book, i));
  if (rules->len > 0)
    return g_steal_pointer(&rules);
  fail(error, ERROR_INPUT, "%s holds no rule", ((TextFile *)recipe->user_rules->pdata[0])->name);
  return NULL;
}

static void add_proof(Report *report, const char *name, const char *where, const Proof *proof) {
  ProveResult *result = report->result;
  const RuleCounterexample *found = proof->counterexample;
  JudgedRule *judged =
      REPORT_ADD(report, result->rules, JudgedRule, name, where, proof_verdict_name(proof->verdict),
                 proof->instances, proof->note);
  if (found != NULL)
    judged->counterexample = REPORT_NEW(report, Refutation, found->before, found->after,
                                        found->inputs, found->expected, found->got);
}

static void describe_counterexample(GString *text, const RuleCounterexample *found) {
  g_string_append_printf(text, "  with    %s\n  before  %s  is  %s\n  after   %s  is  %s\n",
                         found->inputs, found->before, found->expected, found->after, found->got);
}

static void describe_proof(Report *report, const char *name, const char *where,
                           const Proof *proof) {
  const RuleCounterexample *found = proof->counterexample;
  GString *text = report->text;
  g_string_append_printf(text, "%-8s %s", proof_verdict_name(proof->verdict), name);
  if (proof->verdict == PROOF_TESTED)
    g_string_append_printf(text, " (%u instance%s; %s)", proof->instances,
                           proof->instances == 1 ? "" : "s", proof->note);
  else if (proof->note != NULL)
    g_string_append_printf(text, " (%s; %s)", where, proof->note);
  else if (found != NULL)
    g_string_append_printf(text, " (%s)", where);
  g_string_append_c(text, '\n');
  if (found != NULL)
    describe_counterexample(text, found);
}

static void report_counts(Report *report, const guint *counts) {
  const ProveResult *listed = report->result;
  REPORT_SET(report, ProveResult, listed->rules, counts[PROOF_PROVED], counts[PROOF_TESTED],
             counts[PROOF_SKIPPED], counts[PROOF_VACUOUS], counts[PROOF_REFUTED]);
  for (ProofVerdict verdict = 0; verdict < N_PROOF_VERDICTS; verdict++)
    g_string_append_printf(report->text, "%s%u %s", verdict == 0 ? "\n" : ", ", counts[verdict],
                           proof_verdict_name(verdict));
  g_string_append_c(report->text, '\n');
  report->found = counts[PROOF_REFUTED] > 0;
  report->unjudged = counts[PROOF_VACUOUS] + counts[PROOF_SKIPPED] > 0;
}

gboolean command_prove(const Request *request, Report *report, GError **error) {
  g_autoptr(Recipe) recipe = recipe_to_judge(request);
  g_autoptr(RuleBook) book = recipe_load_rules(recipe, error);
  g_autoptr(GPtrArray) rules = book != NULL ? choose_rules(request, recipe, book, error) : NULL;
  if (rules == NULL)
    return FALSE;
  gboolean is_sweep = rules->len > 1 && recipe->user_rules->len == 0;
  g_autoptr(Prover) prover = prover_new(book, recipe, is_sweep ? &quick_proof : &thorough_proof);
  REPORT_SET(report, ProveResult, 0);
  guint counts[N_PROOF_VERDICTS] = {0};
  for (guint i = 0; i < rules->len; i++) {
    const Rule *rule = g_ptr_array_index(rules, i);
    progress_report(request->progress, (gdouble)i / rules->len, rule->name);
    g_autoptr(Proof) proof = prover_judge(prover, rule);
    counts[proof->verdict]++;
    g_autofree char *where = g_strdup_printf("%s:%u", rule->source->name, rule->line);
    add_proof(report, rule->name, where, proof);
    describe_proof(report, rule->name, where, proof);
  }
  report_counts(report, counts);
  return TRUE;
}

/* Another compiler's rules */

/* Their names are long, so the place comes first and a note has a line of its own. */
static void describe_written(GString *text, const WrittenRule *rule, const Proof *proof) {
  const RuleCounterexample *found = proof->counterexample;
  g_string_append_printf(text, "%-8s %s:%u  %s\n", proof_verdict_name(proof->verdict), rule->file,
                         rule->line, rule->name);
  if (found != NULL)
    describe_counterexample(text, found);
  else if (proof->note != NULL)
    g_string_append_printf(text, "  %s\n", proof->note);
}

static void judge_written(const Request *request, const RuleReader *reader, WrittenRules *source,
                          const GPtrArray *rules, Report *report) {
  REPORT_SET(report, ProveResult, 0);
  guint counts[N_PROOF_VERDICTS] = {0}, unread = 0;
  for (guint i = 0; i < rules->len; i++) {
    const WrittenRule *rule = rules->pdata[i];
    g_autofree char *where = g_strdup_printf("%s:%u", rule->file, rule->line);
    progress_report(request->progress, (gdouble)i / rules->len, where);
    g_auto(Restatement) restatement = reader->restate(source, rule);
    gboolean is_read = FALSE;
    g_autoptr(Proof) proof =
        judge_restatement(&restatement, rules->len > 1 ? &quick_proof : &thorough_proof, &is_read);
    if (!is_read) {
      g_autofree char *reason = proof->note;
      proof->note = g_strconcat("not read: ", reason, NULL);
    }
    counts[proof->verdict]++;
    unread += !is_read;
    add_proof(report, rule->name, where, proof);
    describe_written(report->text, rule, proof);
  }
  report_counts(report, counts);
  ((ProveResult *)report->result)->unread = unread;
  g_string_append_printf(report->text, "%u of %u rules were read\n", rules->len - unread,
                         rules->len);
}

gboolean command_prove_written(const Request *request, Report *report, GError **error) {
  const RuleReader *reader = rule_reader_of(request->trace);
  const char *checkout = "", *query = NULL;
  g_variant_dict_lookup(request->arguments, "source", "^&ay", &checkout);
  g_variant_dict_lookup(request->arguments, "rule", "&s", &query);
  WrittenRules *source = request->trace != NULL ? reader->open_trace(request->trace, error)
                                                : reader->open_checkout(checkout, error);
  g_autoptr(GPtrArray) rules = source != NULL ? reader->find(source, query, error) : NULL;
  if (rules != NULL)
    judge_written(request, reader, source, rules, report);
  g_clear_pointer(&source, reader->close);
  return rules != NULL;
}

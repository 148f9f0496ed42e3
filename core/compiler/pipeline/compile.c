#include "core/compiler/pipeline/compile.h"
#include "core/compiler/schedule/kernels.h"

#include "core/base/error.h"
#include "core/compiler/frontend/frontend.h"
#include "core/compiler/pipeline/ahead.h"
#include "core/compiler/pipeline/index_range.h"
#include "core/compiler/pipeline/program_text.h"
#include "core/program/lowering.h"
#include "core/rewrite/recorder.h"

typedef struct {
  Compilation *compilation;
  CompileHooks hooks;
  Lowering lowering;
  Rewriter *rewriter;
  Recorder *recorder; /* NULL unless the trace is kept */
  GPtrArray *resume;  /* for IR text: where each graph takes up the pipeline */
  Ahead *ahead;       /* NULL unless other threads are lowering the kernels */
} Pipeline;

void compilation_free(Compilation *compilation) {
  g_clear_pointer(&compilation->program, program_free);
  g_clear_pointer(&compilation->book, rule_book_free);
  g_clear_pointer(&compilation->trace, trace_unref);
  g_clear_error(&compilation->failure);
  recipe_free(compilation->recipe);
  g_free(compilation);
}

/* Running passes */

static void show_firings(const Pipeline *pipeline, const GArray *events) {
  const Program *program = pipeline->compilation->program;
  for (guint i = 0, depth = 0; i < events->len; i++) {
    const Event *event = &g_array_index(events, Event, i);
    depth += (event->kind == EVENT_BEGIN_PASS) - (event->kind == EVENT_END_PASS);
    if (event->kind == EVENT_FIRING && depth == 1)
      pipeline->hooks.on_firing(program, pipeline->lowering.kernel,
                                rule_book_rule(pipeline->compilation->book, event->firing.rule),
                                store_node(program->store, event->node),
                                store_node(program->store, event->firing.after),
                                pipeline->hooks.data);
  }
}

static void show_trace(const Pipeline *pipeline) {
  if (pipeline->recorder != NULL && pipeline->hooks.on_trace != NULL)
    pipeline->hooks.on_trace(pipeline->compilation->trace, pipeline->hooks.data);
}

static void record(Pipeline *pipeline) {
  Journal *journal = rewriter_journal(pipeline->rewriter);
  if (pipeline->hooks.on_firing != NULL && pipeline->compilation->failure == NULL)
    show_firings(pipeline, journal->events);
  if (pipeline->recorder != NULL)
    recorder_drain(pipeline->recorder, journal);
  else
    g_array_set_size(journal->events, 0);
}

static void show_pass(const Pipeline *pipeline, const Pass *pass, Node *output) {
  if (pipeline->hooks.on_pass != NULL)
    pipeline->hooks.on_pass(pipeline->compilation->program, pipeline->lowering.kernel, pass->name,
                            output, pipeline->hooks.data);
}

static gdouble milliseconds_since(gint64 start) {
  return (gdouble)(g_get_monotonic_time() - start) / 1000;
}

static gboolean run_passes(Pipeline *pipeline, Passes passes, Node **graph) {
  Compilation *compilation = pipeline->compilation;
  for (const Pass *pass = passes.first; pass < passes.end; pass++) {
    if (!rewriter_wants_pass(pipeline->rewriter, pass, *graph))
      continue;
    gint64 start = g_get_monotonic_time();
    Node *output = pass_run(pipeline->rewriter, pass, *graph, &compilation->failure);
    compilation->rewrite_ms += milliseconds_since(start);
    record(pipeline);
    show_trace(pipeline);
    if (output == NULL)
      return FALSE;
    *graph = output;
    show_pass(pipeline, pass, output);
  }
  return TRUE;
}

/* Leaves in `passes` those that are still to run. The trace is shown only before a wait or a pass
 * that may be long, since that costs more than taking a pass does. */
static void take_passes(Pipeline *pipeline, Passes *passes) {
  for (;;) {
    Handed handed = ahead_advance(pipeline->ahead, pipeline->lowering.kernel_number, passes);
    if (handed.pass != NULL) {
      pipeline->compilation->n_firings += handed.n_firings;
      record(pipeline);
      show_pass(pipeline, handed.pass, pipeline->lowering.kernel->graph);
      continue;
    }
    if (handed.is_late || passes->first < passes->end)
      show_trace(pipeline);
    if (!handed.is_late)
      return;
  }
}

/* Cuts them short for --stop-after, and says whether it did. */
static gboolean stop_early(const Pipeline *pipeline, Passes *passes) {
  for (const Pass *pass = passes->first; pass < passes->end; pass++)
    if (g_strcmp0(pass->name, pipeline->lowering.recipe->stop_after) == 0) {
      passes->end = pass + 1;
      return TRUE;
    }
  return FALSE;
}

/* Those of the schedule or of a kernel, from where IR text says that this graph has got to. */
static Passes passes_for(const Pipeline *pipeline, gboolean of_schedule, guint graph) {
  const RuleBook *book = pipeline->compilation->book;
  guint count = 0;
  const Pass *all = rule_book_passes(book, &count), *split = all;
  while (split < all + count && split->stage == STAGE_TENSOR)
    split++;
  Passes passes = of_schedule ? (Passes){all, split} : (Passes){split, all + count};
  const ResumePoint *point =
      graph < pipeline->resume->len ? g_ptr_array_index(pipeline->resume, graph) : NULL;
  const Pass *reached = point != NULL ? rule_book_find_pass(book, point->pass, NULL) : NULL;
  if (reached != NULL && reached >= passes.first && reached < passes.end)
    passes.first = reached + (point->after ? 1 : 0);
  return passes;
}

static void begin_group(Pipeline *pipeline, const char *name, guint32 kernel) {
  const CompileHooks *hooks = &pipeline->hooks;
  gboolean is_watched = !hooks->watches_one_kernel || hooks->watched_kernel == kernel;
  rewriter_watch(pipeline->rewriter, is_watched ? &hooks->watch : &(Watch){NULL});
  if (pipeline->recorder != NULL)
    trace_begin_group(pipeline->compilation->trace, name, kernel);
}

static void record_origins(Pipeline *pipeline) {
  const Program *program = pipeline->compilation->program;
  if (pipeline->recorder == NULL)
    return;
  recorder_add_node(pipeline->recorder, program->graph);
  for (guint i = 0; i < program->origins->len; i++) {
    const NodeOrigin *origin = &g_array_index(program->origins, NodeOrigin, i);
    TraceId id = recorder_find_node(pipeline->recorder, origin->node);
    if (id != TRACE_NONE && trace_origin(pipeline->compilation->trace, id) == NULL)
      trace_set_origin(pipeline->compilation->trace, id, origin->origin);
  }
}

static gboolean schedule(Pipeline *pipeline) {
  Program *program = pipeline->compilation->program;
  Node *graph = program->graph;
  record_origins(pipeline);
  begin_group(pipeline, "schedule", TRACE_NONE);
  Passes passes = passes_for(pipeline, TRUE, 0);
  gboolean stops = stop_early(pipeline, &passes);
  if (!run_passes(pipeline, passes, &graph) || stops)
    return FALSE;
  g_ptr_array_set_size(pipeline->resume, 0);
  program->schedule = graph;
  schedule_collect_kernels(program, graph);
  return TRUE;
}

static gboolean lower_kernel(Pipeline *pipeline, guint number) {
  /* A finished program still gets a pass, for its trace to show it. */
  static const Pass verify = {"verify", "", "", ORDER_POST, STAGE_PROGRAM};
  Compilation *compilation = pipeline->compilation;
  Kernel *kernel = program_kernel(compilation->program, number);
  pipeline->lowering.kernel = kernel;
  pipeline->lowering.kernel_number = number;
  begin_group(pipeline, kernel->name, number);
  Passes passes = kernel->graph->op == OP_LINEAR ? (Passes){&verify, &verify + 1}
                                                 : passes_for(pipeline, FALSE, number);
  stop_early(pipeline, &passes);
  if (pipeline->ahead != NULL)
    take_passes(pipeline, &passes);
  gboolean lowered = run_passes(pipeline, passes, &kernel->graph);
  if (kernel->options != NULL)
    g_hash_table_insert(compilation->recipe->resolved_options, g_strdup_printf("%u", number),
                        g_strdup(kernel->options));
  return lowered;
}

/* Names the highest number that is out of range. */
static void check_kernel_options(Compilation *compilation) {
  guint count = compilation->program->kernels->len;
  g_autoptr(GList) numbers = g_hash_table_get_keys(compilation->recipe->kernel_options);
  guint64 highest = 0;
  for (GList *number = numbers; number != NULL; number = number->next) {
    guint64 named = g_ascii_strtoull(number->data, NULL, 10);
    highest = MAX(highest, named);
  }
  if (numbers != NULL && highest >= count)
    fail(&compilation->failure, ERROR_INPUT,
         "--opt names kernel %" G_GUINT64_FORMAT ", but there are %u, numbered from 0", highest,
         count);
}

static void lower_kernels(Pipeline *pipeline) {
  Compilation *compilation = pipeline->compilation;
  const Program *program = compilation->program;
  gdouble earlier_ms = compilation->rewrite_ms;
  gint64 start = g_get_monotonic_time();
  Passes passes = passes_for(pipeline, FALSE, 0);
  stop_early(pipeline, &passes);
  if (program->schedule != NULL)
    pipeline->ahead =
        ahead_start(compilation, &pipeline->hooks, passes, rewriter_journal(pipeline->rewriter));
  for (guint number = 0; number < program->kernels->len && compilation->failure == NULL; number++)
    lower_kernel(pipeline, number);
  if (pipeline->ahead == NULL)
    return;
  g_clear_pointer(&pipeline->ahead, ahead_free);
  /* Recording went on beside the passes, so its time cannot be told from theirs. */
  compilation->rewrite_ms = earlier_ms + milliseconds_since(start);
  show_trace(pipeline);
}

static void run_pipeline(Pipeline *pipeline) {
  Compilation *compilation = pipeline->compilation;
  Program *program = compilation->program;
  if (program->graph != NULL &&
      (!check_index_range(program, compilation->recipe, &compilation->failure) ||
       !schedule(pipeline)))
    return;
  check_kernel_options(compilation);
  if (compilation->failure == NULL)
    lower_kernels(pipeline);
}

/* Setting up */

static Program *read_program(const Recipe *recipe, GPtrArray *resume, GError **error) {
  if (recipe->source == NULL) {
    fail(error, ERROR_INPUT, "there is no kernel to compile");
    return NULL;
  }
  g_autoptr(Source) source = source_new(recipe->source->name, recipe->source->text);
  return program_text_recognize(source->text) ? program_text_parse(source, resume, error)
                                              : frontend_parse(source, error);
}

/* IR text that names its target has been lowered for it already. */
static gboolean resolve_target(Program *program, Recipe *recipe, GError **error) {
  if (program->target == NULL)
    program->target = target_find(recipe->target != NULL ? recipe->target : "cpu", error);
  if (program->target == NULL)
    return FALSE;
  g_free(recipe->target);
  recipe->target = g_strdup(program->target->name);
  return TRUE;
}

static gboolean prepare(Compilation *compilation, GPtrArray *resume, GError **error) {
  Recipe *recipe = compilation->recipe;
  if (recipe->builtin_rules->len == 0)
    builtin_rule_files(recipe->builtin_rules);
  if ((compilation->program = read_program(recipe, resume, error)) == NULL ||
      (compilation->book = recipe_load_rules(recipe, error)) == NULL ||
      (recipe->stop_after != NULL &&
       rule_book_find_pass(compilation->book, recipe->stop_after, error) == NULL) ||
      !resolve_target(compilation->program, recipe, error))
    return FALSE;
  recipe_refresh_resolved(recipe);
  return TRUE;
}

static void attach_recipe(const Compilation *compilation) {
  g_autoptr(GBytes) encoded = recipe_encode(compilation->recipe);
  trace_set_attachment(compilation->trace, "recipe", encoded);
}

static gboolean start(Pipeline *pipeline, GError **error) {
  Compilation *compilation = pipeline->compilation;
  CompileHooks *hooks = &pipeline->hooks;
  Program *program = compilation->program;
  if (hooks->watched_rule != NULL &&
      (hooks->watch.rule = rule_book_find(compilation->book, hooks->watched_rule, error)) == NULL)
    return FALSE;
  pipeline->lowering = (Lowering){program, compilation->recipe, program->target};
  pipeline->rewriter = rewriter_new(program->store, compilation->book, &pipeline->lowering);
  rewriter_skip_step(pipeline->rewriter, compilation->recipe->skipped_step);
  if (hooks->benchmark_without_recording)
    rewriter_stop_recording(pipeline->rewriter);
  if (hooks->keep_trace) {
    compilation->trace = trace_new("uopviz");
    pipeline->recorder = recorder_new(compilation->trace, program->store, compilation->book);
    /* Early, so that the trace of a compiler that crashed can be run again. */
    if (hooks->on_trace != NULL)
      attach_recipe(compilation);
  }
  return TRUE;
}

static void finish(Pipeline *pipeline) {
  Compilation *compilation = pipeline->compilation;
  compilation->n_firings += rewriter_steps(pipeline->rewriter);
  if (pipeline->recorder != NULL) {
    attach_recipe(compilation);
    recorder_attach_costs(pipeline->recorder, rewriter_journal(pipeline->rewriter));
    if (compilation->failure != NULL)
      trace_set_failure(compilation->trace, compilation->failure->message);
    trace_finish(compilation->trace);
    recorder_free(pipeline->recorder);
  }
  rewriter_free(pipeline->rewriter);
}

static void run_rule_sets(Pipeline *pipeline, const char *rule_sets) {
  Compilation *compilation = pipeline->compilation;
  const Pass passes[] = {{"user", "", "user", ORDER_POST, STAGE_TENSOR},
                         {"simplify", "", rule_sets, ORDER_POST, STAGE_TENSOR}};
  if (compilation->program->graph == NULL) {
    fail(&compilation->failure, ERROR_INPUT, "%s: this needs a kernel, not lowered IR text",
         compilation->recipe->source->name);
    return;
  }
  record_origins(pipeline);
  begin_group(pipeline, "simplify", TRACE_NONE);
  Passes both = {passes, passes + G_N_ELEMENTS(passes)};
  stop_early(pipeline, &both);
  run_passes(pipeline, both, &compilation->program->graph);
}

Compilation *compile_with_rule_sets(const Recipe *recipe, const char *rule_sets,
                                    const CompileHooks *hooks, GError **error) {
  g_autoptr(Compilation) compilation = g_new0(Compilation, 1);
  g_autoptr(GPtrArray) resume = g_ptr_array_new_with_free_func(g_free);
  compilation->recipe = recipe_copy(recipe);
  Pipeline pipeline = {compilation, hooks != NULL ? *hooks : (CompileHooks){0}, .resume = resume};
  if (!prepare(compilation, resume, error) || !start(&pipeline, error))
    return NULL;
  if (rule_sets != NULL)
    run_rule_sets(&pipeline, rule_sets);
  else
    run_pipeline(&pipeline);
  finish(&pipeline);
  if (!g_error_matches(compilation->failure, UOPVIZ_ERROR, ERROR_INPUT))
    return g_steal_pointer(&compilation);
  g_propagate_error(error, g_steal_pointer(&compilation->failure));
  return NULL;
}

Compilation *compile(const Recipe *recipe, const CompileHooks *hooks, GError **error) {
  return compile_with_rule_sets(recipe, NULL, hooks, error);
}

gboolean compilation_is_runnable(const Compilation *compilation, GError **error) {
  const Program *program = compilation->program;
  const char *stop_after = compilation->recipe->stop_after;
  if (compilation->failure != NULL) {
    g_propagate_error(error, g_error_copy(compilation->failure));
    return FALSE;
  }
  const Pass *last =
      stop_after != NULL ? rule_book_find_pass(compilation->book, stop_after, NULL) : NULL;
  gboolean lowered = last == NULL || last->stage != STAGE_TENSOR || program->graph == NULL;
  for (guint number = 0; number < program->kernels->len; number++)
    lowered &= program_kernel(program, number)->graph->op == OP_LINEAR;
  if (stop_after == NULL)
    return lowered ||
           fail(error, ERROR_INPUT, "there is no program, since no pass linearized the kernels");
  return lowered || fail(error, ERROR_INPUT, "there is no program yet after pass %s", stop_after);
}

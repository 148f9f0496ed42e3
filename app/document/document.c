#include "app/document/document.h"

#include "app/document/recording.h"
#include "app/document/search_result.h"
#include "backends/registry.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/lines.h"
#include "core/compiler/pipeline/compile.h"
#include "core/compiler/pipeline/options.h"
#include "core/debug/dialects.h"
#include "core/syntax/source.h"
#include "core/trace/file.h"
#include "core/trace/json.h"

#define EXAMPLE_PREFIX "example:"

static void document_clear(gpointer data) {
  Document *document = data;
  g_free(document->name);
  g_free(document->warning);
  g_free(document->rerun_note);
  g_clear_pointer(&document->trace, trace_unref);
  g_clear_pointer(&document->recipe, recipe_free);
  g_clear_pointer(&document->search, report_free);
}

static Document *document_new(const char *name) {
  Document *document = g_atomic_rc_box_new0(Document);
  document->name = g_strdup(name);
  return document;
}

Document *document_ref(Document *document) {
  return g_atomic_rc_box_acquire(document);
}

void document_unref(Document *document) {
  g_atomic_rc_box_release_full(document, document_clear);
}

DocumentSource *document_source_copy(const DocumentSource *source) {
  DocumentSource copy = {
      g_strdup(source->path), (const char *const *)g_strdupv((GStrv)source->command),
      g_strdup(source->profile), g_strdup(source->source_tree), g_strdup(source->kernel)};
  return g_memdup2(&copy, sizeof copy);
}

void document_source_free(DocumentSource *source) {
  if (source == NULL)
    return;
  g_free((char *)source->path);
  g_strfreev((GStrv)source->command);
  g_free((char *)source->profile);
  g_free((char *)source->source_tree);
  g_free((char *)source->kernel);
  g_free(source);
}

/* Resolving a recipe */

static gboolean choose_target(Recipe *recipe, GError **error) {
  if (recipe->backend == NULL || g_str_equal(recipe->backend, "all"))
    return TRUE;
  const Backend *backend = backend_find(recipe->backend, error);
  if (backend != NULL && recipe->target == NULL)
    recipe->target = g_strdup(backend->default_target);
  return backend != NULL;
}

static gboolean is_search(gpointer kernel, gpointer options, gpointer unused) {
  return g_strcmp0(options, "search") == 0;
}

gboolean document_would_search(const Recipe *options) {
  return is_search(NULL, options->options, NULL) ||
         g_hash_table_find(options->kernel_options, is_search, NULL) != NULL;
}

static gboolean search_options(Document *document, const Call *call, GError **error) {
  Recipe *recipe = document->recipe;
  if (!document_would_search(recipe))
    return TRUE;
  GVariantDict arguments = G_VARIANT_DICT_INIT(NULL);
  if (call->search_seconds != 0)
    g_variant_dict_insert(&arguments, "budget", "u", call->search_seconds);
  if (call->search_threads != 0)
    g_variant_dict_insert(&arguments, "threads", "u", call->search_threads);
  g_autoptr(Report) report = job_ask("search", SearchResult_type, TRUE, recipe, NULL,
                                     g_variant_dict_end(&arguments), call, error);
  if (report == NULL)
    return FALSE;
  if (is_search(NULL, recipe->options, NULL))
    g_clear_pointer(&recipe->options, g_free);
  const SearchedKernels *kernels = &((SearchResult *)report->result)->kernels;
  for (guint i = 0; i < kernels->len; i++)
    recipe_set_options_for(recipe, kernels->items[i].kernel, kernels->items[i].best);
  document->warning = g_strchomp(g_strdup(report->text->str));
  document->search = g_steal_pointer(&report);
  return TRUE;
}

/* Takes `recipe`. */
static Document *document_for_recipe(Recipe *recipe, const Call *call, GError **error) {
  g_autoptr(Document) document = document_new(recipe->source->name);
  document->recipe = recipe;
  if (!choose_target(recipe, error) || !search_options(document, call, error))
    return NULL;
  return g_steal_pointer(&document);
}

static Recipe *recipe_of_trace(Trace *trace) {
  g_autoptr(GBytes) encoded = trace_get_attachment(trace, "recipe");
  g_autoptr(Recipe) recipe = encoded != NULL ? recipe_decode(encoded, NULL) : NULL;
  return recipe != NULL && recipe->source != NULL ? g_steal_pointer(&recipe) : NULL;
}

/* Takes `document`, which may be NULL. */
static Document *with_trace(Document *document, const Call *call, GError **error) {
  g_autoptr(Document) owned = document;
  if (document == NULL || document->trace != NULL)
    return g_steal_pointer(&owned);
  if ((document->trace = job_compile(document->recipe, call, error)) == NULL)
    return NULL;
  Recipe *resolved = recipe_of_trace(document->trace);
  if (resolved != NULL) {
    recipe_free(document->recipe);
    document->recipe = resolved;
  }
  if (document->search != NULL)
    report_attach(document->search, document->trace, "search");
  return g_steal_pointer(&owned);
}

Document *document_compile(const Recipe *recipe, const Call *call, GError **error) {
  return with_trace(document_for_recipe(recipe_copy(recipe), call, error), call, error);
}

/* Reading */

static gboolean changes_compilation(const Recipe *options) {
  return options->user_rules->len > 0 || options->disabled->len > 0 || options->skipped_step != 0 ||
         options->stop_after != NULL || options->target != NULL || options->options != NULL ||
         g_hash_table_size(options->kernel_options) > 0 || options->fast_math ||
         options->scalarize || options->decompose;
}

/* A target or a back end that is named alone brings along one that suits it. */
static void apply_options(Recipe *recipe, const Recipe *options) {
  if (options->target != NULL)
    g_clear_pointer(&recipe->backend, g_free);
  const Backend *backend = options->backend != NULL ? backend_find(options->backend, NULL) : NULL;
  const Target *target = recipe->target != NULL ? target_find(recipe->target, NULL) : NULL;
  if (backend != NULL && target != NULL && !g_str_equal(backend->name, "interp") &&
      !g_str_equal(backend->name, target->default_backend) &&
      target != target_find(backend->default_target, NULL))
    g_clear_pointer(&recipe->target, g_free);
  recipe_overlay(recipe, options);
}

static Document *read_saved_trace(const char *name, GBytes *bytes, const Recipe *options,
                                  const Call *call, GError **error) {
  g_autoptr(Document) document = document_new(name);
  if ((document->trace = trace_file_decode(name, bytes, &document->warning, error)) == NULL)
    return NULL;
  document->recipe = recipe_of_trace(document->trace);
  document->is_saved_trace = TRUE;
  if (document->recipe == NULL)
    return g_steal_pointer(&document);
  g_autofree char *note = recipe_renew_rules(document->recipe);
  document->rerun_note = note != NULL ? g_strdup_printf("%s: %s", name, note) : NULL;
  apply_options(document->recipe, options);
  if (!changes_compilation(options) && document->recipe->target != NULL)
    return g_steal_pointer(&document);
  Document *again = document_for_recipe(g_steal_pointer(&document->recipe), call, error);
  if (again != NULL && again->warning == NULL)
    again->warning = g_steal_pointer(&document->rerun_note);
  return again;
}

static Document *read_foreign_trace(const Dialect *dialect, const char *name, GBytes *bytes,
                                    const char *source_tree, GError **error) {
  g_autoptr(Document) document = document_new(name);
  document->is_imported = TRUE;
  document->trace = dialect->importer->read(name, bytes, source_tree, &document->warning, error);
  return document->trace != NULL ? g_steal_pointer(&document) : NULL;
}

static Document *read_json_trace(const char *name, GBytes *bytes, GError **error) {
  g_autoptr(Document) document = document_new(name);
  document->trace = trace_json_decode(name, bytes, error);
  return document->trace != NULL ? g_steal_pointer(&document) : NULL;
}

static Recipe *read_kernel(const char *name, GBytes *bytes, GError **error) {
  g_autoptr(Source) source = source_decode(name, bytes, error);
  if (source == NULL)
    return NULL;
  Recipe *recipe = recipe_new();
  recipe_set_source(recipe, name, source->text);
  return recipe;
}

/* Takes `recipe`, which may be NULL. */
static Document *with_options(Recipe *recipe, const Recipe *options, const Call *call,
                              GError **error) {
  if (recipe == NULL)
    return NULL;
  apply_options(recipe, options);
  return document_for_recipe(recipe, call, error);
}

Document *document_from_text(const char *name, GBytes *text, const Recipe *options,
                             const Call *call, GError **error) {
  return with_options(read_kernel(name, text, error), options, call, error);
}

static Document *read_file(const char *path, const Recipe *options, const char *source_tree,
                           const Call *call, GError **error) {
  if (g_str_has_prefix(path, EXAMPLE_PREFIX) && !g_file_test(path, G_FILE_TEST_EXISTS))
    return with_options(example_recipe(path + strlen(EXAMPLE_PREFIX), error), options, call, error);
  g_autofree char *name = g_filename_display_name(g_str_equal(path, "-") ? "<stdin>" : path);
  g_autoptr(GBytes) bytes = file_read(path, error);
  if (bytes == NULL)
    return NULL;
  if (trace_file_recognize(bytes))
    return read_saved_trace(name, bytes, options, call, error);
  if (trace_json_recognize(bytes))
    return read_json_trace(name, bytes, error);
  const Dialect *dialect = dialect_of_file(bytes);
  if (dialect != NULL)
    return read_foreign_trace(dialect, name, bytes, source_tree, error);
  return document_from_text(name, bytes, options, call, error);
}

static Document *record(const char *const *command, const Call *call, GError **error) {
  g_autofree char *name = recording_name(command);
  g_autoptr(Document) document = document_new(name);
  document->trace = recording_run(command, call, &document->warning, error);
  return document->trace != NULL ? g_steal_pointer(&document) : NULL;
}

static gboolean add_profile(Document *document, const char *path, GError **error) {
  const Importer *importer = document->trace != NULL ? dialect_of(document->trace)->importer : NULL;
  if (importer == NULL)
    return fail(error, ERROR_INPUT,
                "%s: --profile is for another compiler's trace; --run times ours", document->name);
  g_autofree char *name = g_filename_display_name(path);
  g_autoptr(GBytes) bytes = file_read(path, error);
  char *warning = NULL;
  if (bytes == NULL || !importer->add_profile(document->trace, name, bytes, &warning, error))
    return FALSE;
  lines_add(&document->warning, warning);
  return TRUE;
}

/* Takes `document`, which may be NULL. What is left is no longer what its file or recipe holds. */
static Document *with_one_kernel(Document *document, const char *kernel, GError **error) {
  g_autoptr(Document) owned = document;
  TracePart part;
  if (document == NULL || !trace_kernel_part(document->trace, kernel, &part, error))
    return NULL;
  g_autoptr(Trace) whole = document->trace;
  document->trace = trace_cut(whole, &part);
  document->steps_before = part.first_step - 1;
  document->is_saved_trace = FALSE;
  g_clear_pointer(&document->recipe, recipe_free);
  return g_steal_pointer(&owned);
}

Document *document_read(const DocumentSource *source, const Recipe *options, const Call *call,
                        GError **error) {
  g_autoptr(Recipe) none = recipe_new();
  g_autoptr(Document) document = source->command != NULL
                                     ? record(source->command, call, error)
                                     : read_file(source->path, options != NULL ? options : none,
                                                 source->source_tree, call, error);
  if (document == NULL ||
      (source->profile != NULL && !add_profile(document, source->profile, error)))
    return NULL;
  if (source->kernel == NULL)
    return g_steal_pointer(&document);
  return with_one_kernel(with_trace(g_steal_pointer(&document), call, error), source->kernel,
                         error);
}

Document *document_open(const DocumentSource *source, const Recipe *options, const Call *call,
                        GError **error) {
  return with_trace(document_read(source, options, call, error), call, error);
}

/* Saving */

static void drop_data(gpointer name, gpointer value, gpointer unused) {
  g_clear_pointer(&((InputFile *)value)->npy, g_bytes_unref);
}

gboolean document_save(Document *document, const char *path, gboolean with_inputs, GError **error) {
  if (document->recipe != NULL) {
    g_autoptr(Recipe) recipe = recipe_copy(document->recipe);
    if (!with_inputs)
      g_hash_table_foreach(recipe->inputs, drop_data, NULL);
    g_autoptr(GBytes) encoded = recipe_encode(recipe);
    trace_set_attachment(document->trace, "recipe", encoded);
  }
  g_autoptr(GBytes) bytes = trace_file_encode(document->trace);
  return file_write(path, bytes, error);
}

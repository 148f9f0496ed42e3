#include "app/gui/model/loader.h"

#include "app/document/recording.h"
#include "app/gui/model/load.h"

enum { TYPING_PAUSE_MS = 40 };

struct _UopvizLoader {
  GObject parent;
  UopvizState *state;
  DocumentSource *source;
  char *name;
  gboolean is_our_trace;
  Recipe *options;
  GStrv rule_paths;
  gint64 step;
  UopvizJob *job;
  guint recompile_timer;
  GPtrArray *monitors;
};

G_DEFINE_FINAL_TYPE(UopvizLoader, uopviz_loader, G_TYPE_OBJECT)

/* Recompiling */

static void on_reloaded(gpointer owner, gpointer data, const GError *error) {
  UopvizLoader *self = owner;
  Load *load = data;
  if (error != NULL) {
    uopviz_state_set_problem(self->state, error->message);
    return;
  }
  /* What first compiles is what later edits are compared with. */
  if (uopviz_state_baseline(self->state) == NULL && uopviz_state_draft(self->state) != NULL)
    uopviz_state_set_baseline(self->state, load->document);
  uopviz_state_replace(self->state, load->document);
}

static gboolean recompile(gpointer data) {
  UopvizLoader *self = data;
  self->recompile_timer = 0;
  load_start(self->job, NULL, uopviz_state_draft(self->state)->recipe, on_reloaded);
  return G_SOURCE_REMOVE;
}

static void on_state_changed(UopvizLoader *self, Changes changes) {
  if (!(changes & (CHANGED_DRAFT | CHANGED_DOCUMENT)))
    return;
  /* Whatever is compiling is out of date: the draft has been edited, or reverted. */
  uopviz_job_cancel(self->job);
  g_clear_handle_id(&self->recompile_timer, g_source_remove);
  if (changes & CHANGED_DRAFT)
    self->recompile_timer = g_timeout_add(TYPING_PAUSE_MS, recompile, self);
}

/* Watching */

static void on_file_changed(UopvizLoader *self, GFile *file, GFile *other, GFileMonitorEvent event,
                            GFileMonitor *monitor) {
  if (event != G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT)
    return;
  const char *name = g_object_get_data(G_OBJECT(monitor), "text-name");
  Draft *draft = uopviz_state_draft(self->state);
  g_autoptr(Source) text = load_text(g_hash_table_lookup(draft->paths, name));
  const TextFile *shown = draft_find_text(draft, name);
  if (text == NULL || shown == NULL || g_str_equal(text->text, shown->text))
    return;
  if (g_hash_table_contains(draft->unsaved, name)) {
    uopviz_state_toast(self->state, "%s changed on disk; your edits here are kept", name);
    return;
  }
  draft_set_text(draft, name, text->text);
  uopviz_state_notify(self->state, CHANGED_DRAFT);
}

static void watch(UopvizLoader *self, Draft *draft, const char *name, const char *path) {
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return;
  g_hash_table_insert(draft->paths, g_strdup(name), g_strdup(path));
  g_autoptr(GFile) file = g_file_new_for_path(path);
  GFileMonitor *monitor = g_file_monitor_file(file, G_FILE_MONITOR_NONE, NULL, NULL);
  if (monitor == NULL)
    return;
  g_object_set_data_full(G_OBJECT(monitor), "text-name", g_strdup(name), g_free);
  g_signal_connect_object(monitor, "changed", G_CALLBACK(on_file_changed), self, G_CONNECT_SWAPPED);
  g_ptr_array_add(self->monitors, monitor);
}

/* Opening */

/* Even a kernel that does not compile gets a draft, so that it can be mended in the window. */
static Draft *make_draft(UopvizLoader *self, const Load *load) {
  const Recipe *recipe = load->document != NULL ? load->document->recipe : NULL;
  if (load->document == NULL && load->text != NULL) {
    recipe_set_source(load->recipe, load->text->name, load->text->text);
    recipe = load->recipe;
  }
  if (recipe == NULL)
    return NULL;
  Draft *draft = draft_new(recipe);
  if (load->text != NULL)
    watch(self, draft, recipe->source->name, self->source->path);
  GPtrArray *rules = self->options->user_rules;
  for (guint i = 0; i < rules->len && self->rule_paths != NULL && self->rule_paths[i] != NULL; i++)
    watch(self, draft, ((TextFile *)rules->pdata[i])->name, self->rule_paths[i]);
  return draft;
}

static void on_opened(gpointer owner, gpointer data, const GError *error) {
  UopvizLoader *self = owner;
  Load *load = data;
  Draft *draft = make_draft(self, load);
  gboolean is_file =
      self->source->path != NULL && g_file_test(self->source->path, G_FILE_TEST_IS_REGULAR);
  /* A damaged file may hold more than could be read, so Save asks before it replaces one. */
  self->is_our_trace = is_file && draft != NULL && load->text == NULL &&
                       load->document->warning == NULL &&
                       g_str_has_suffix(self->source->path, ".uoptrace");
  guint32 before = load->document != NULL ? load->document->steps_before : 0;
  uopviz_state_open(self->state, load->document, draft,
                    self->step >= 0 ? MAX(self->step - before, 0) : -1);
  if (draft != NULL && self->source->source_tree != NULL)
    uopviz_state_toast(self->state, "--source was not used: it is for another compiler’s traces");
  if (error != NULL)
    uopviz_state_set_problem(self->state, error->message);
  else if (is_file)
    settings_add_recent(uopviz_state_settings(self->state), self->source->path);
}

static UopvizLoader *create(UopvizState *state, const Recipe *options) {
  UopvizLoader *self = g_object_new(UOPVIZ_TYPE_LOADER, NULL);
  self->state = g_object_ref(state);
  self->options = options != NULL ? recipe_copy(options) : recipe_new();
  self->job = uopviz_state_new_job(state, self, JOB_INTERRUPTS);
  g_signal_connect_object(state, "changed", G_CALLBACK(on_state_changed), self, G_CONNECT_SWAPPED);
  return self;
}

static char *name_for(const char *path) {
  if (g_str_has_prefix(path, EXAMPLE_PREFIX))
    return g_strconcat(path + strlen(EXAMPLE_PREFIX), ".uop", NULL);
  return g_str_equal(path, "-") ? g_strdup("Standard input") : g_filename_display_basename(path);
}

UopvizLoader *uopviz_loader_new(UopvizState *state, const GuiLaunch *launch) {
  UopvizLoader *self = create(state, launch->options);
  self->source = document_source_copy(&launch->source);
  self->name = launch->source.command != NULL ? recording_name(launch->source.command)
                                              : name_for(launch->source.path);
  self->rule_paths = g_strdupv(launch->rule_paths);
  self->step = launch->step;
  load_start(self->job, self->source, self->options, on_opened);
  return self;
}

UopvizLoader *uopviz_loader_new_for_text(UopvizState *state, const char *name, const char *text,
                                         const Recipe *like) {
  UopvizLoader *self = create(state, like);
  g_hash_table_remove_all(self->options->inputs);
  self->options->skipped_step = 0;
  self->source = document_source_copy(&(DocumentSource){0});
  self->name = g_strdup(name);
  recipe_set_source(self->options, name, text);
  uopviz_state_open(state, NULL, draft_new(self->options), 0);
  uopviz_state_notify(state, CHANGED_DRAFT);
  return self;
}

const char *uopviz_loader_name(UopvizLoader *self) {
  return self->name;
}

const char *uopviz_loader_trace_path(UopvizLoader *self) {
  return self->is_our_trace ? self->source->path : NULL;
}

static void add_text_path(gpointer name, gpointer path, gpointer paths) {
  g_ptr_array_add(paths, g_strdup(path));
}

static void add_array_path(gpointer name, gpointer file, gpointer paths) {
  g_ptr_array_add(paths, g_strdup(((const InputFile *)file)->path));
}

GPtrArray *uopviz_loader_list_inputs(UopvizLoader *self) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  if (self->source->path != NULL)
    g_ptr_array_add(paths, g_strdup(self->source->path));
  for (guint i = 0; i < self->options->user_rules->len; i++)
    g_ptr_array_add(paths, g_strdup(((const TextFile *)self->options->user_rules->pdata[i])->name));
  if (uopviz_state_draft(self->state) != NULL)
    g_hash_table_foreach(uopviz_state_draft(self->state)->paths, add_text_path, paths);
  g_hash_table_foreach(self->options->inputs, add_array_path, paths);
  return paths;
}

const Recipe *uopviz_loader_options(UopvizLoader *self) {
  return self->options;
}

UopvizJob *uopviz_loader_job(UopvizLoader *self) {
  return self->job;
}

void uopviz_loader_use_source_tree(UopvizLoader *self, const char *folder) {
  g_autoptr(DocumentSource) earlier = self->source;
  DocumentSource source = *earlier;
  source.source_tree = folder;
  self->source = document_source_copy(&source);
  load_start(self->job, self->source, self->options, on_reloaded);
}

static void finalize(GObject *object) {
  UopvizLoader *self = UOPVIZ_LOADER(object);
  g_clear_handle_id(&self->recompile_timer, g_source_remove);
  g_ptr_array_unref(self->monitors);
  g_object_unref(self->state);
  document_source_free(self->source);
  g_free(self->name);
  recipe_free(self->options);
  g_strfreev(self->rule_paths);
  G_OBJECT_CLASS(uopviz_loader_parent_class)->finalize(object);
}

static void uopviz_loader_class_init(UopvizLoaderClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
}

static void uopviz_loader_init(UopvizLoader *self) {
  self->monitors = g_ptr_array_new_with_free_func(g_object_unref);
}

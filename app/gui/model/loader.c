#include "app/gui/model/loader.h"

#include "app/document/recording.h"
#include "app/gui/model/load.h"
#include "app/gui/model/marks_merge.h"
#include "app/gui/model/text_files.h"
#include "core/base/error.h"

enum { TYPING_PAUSE_MS = 40 };

struct _UopvizLoader {
  GObject parent;
  UopvizState *state;
  DocumentSource *source;
  char *name;
  gboolean is_our_trace, needs_python;
  gboolean can_reload; /* a command or a trace's file; a kernel's own file goes to its draft */
  Recipe *options;
  GStrv rule_paths;
  GPtrArray *rules_to_add; /* paths, until there is a draft */
  gint64 step;
  UopvizJob *job;
  guint recompile_timer;
  Watcher *watcher;
};

G_DEFINE_FINAL_TYPE(UopvizLoader, uopviz_loader, G_TYPE_OBJECT)

static void show_error(UopvizLoader *self, const GError *error) {
  self->needs_python = g_error_matches(error, UOPVIZ_ERROR, ERROR_NEEDS_PYTHON);
  uopviz_state_set_problem(self->state, error->message);
}

static void allow_reload(UopvizLoader *self, gboolean allowed) {
  self->can_reload = allowed;
  uopviz_state_enable_action(self->state, "reload", allowed);
}

/* Recompiling */

static void on_recompiled(gpointer owner, gpointer data, const GError *error) {
  UopvizLoader *self = owner;
  Load *load = data;
  if (error != NULL) {
    show_error(self, error);
    return;
  }
  /* What first compiles is what later edits are compared with. */
  if (uopviz_state_baseline(self->state) == NULL)
    uopviz_state_set_baseline(self->state, load->document);
  uopviz_state_replace(self->state, load->document);
}

static gboolean recompile(gpointer data) {
  UopvizLoader *self = data;
  self->recompile_timer = 0;
  load_start(self->job, NULL, uopviz_state_draft(self->state)->recipe, on_recompiled);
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

/* Opening */

static gboolean is_file(const char *path) {
  return path != NULL && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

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
  if (load->text != NULL) {
    text_files_tie(draft, self->watcher, recipe->source->name, self->source->path);
    allow_reload(self, FALSE);
  }
  GPtrArray *rules = self->options->user_rules;
  for (guint i = 0; i < rules->len && self->rule_paths != NULL && self->rule_paths[i] != NULL; i++)
    text_files_tie(draft, self->watcher, ((TextFile *)rules->pdata[i])->name, self->rule_paths[i]);
  return draft;
}

/* A damaged file may hold more than could be read, so Save asks before it replaces one. */
static gboolean may_be_replaced(const Load *load) {
  const Document *document = load->document;
  return is_file(load->source->path) && load->text == NULL && document != NULL &&
         document->recipe != NULL && document->warning == NULL &&
         g_str_has_suffix(load->source->path, ".uoptrace");
}

static void add_waiting_rules(UopvizLoader *self) {
  while (self->rules_to_add->len > 0 && uopviz_state_draft(self->state) != NULL) {
    g_autofree char *path = g_ptr_array_steal_index(self->rules_to_add, 0);
    g_autoptr(GError) error = NULL;
    const char *name = text_files_add_rules(self->state, self->watcher, path, &error);
    if (name == NULL) {
      uopviz_state_toast(self->state, "%s", error->message);
      continue;
    }
    settings_add_recent(uopviz_state_settings(self->state), path);
    g_action_group_activate_action(G_ACTION_GROUP(uopviz_state_actions(self->state)), "edit-rules",
                                   g_variant_new("(suu)", name, 1, 1));
  }
}

static void on_opened(gpointer owner, gpointer data, const GError *error) {
  UopvizLoader *self = owner;
  Load *load = data;
  Draft *draft = make_draft(self, load);
  guint32 before = load->document != NULL ? load->document->steps_before : 0;
  self->is_our_trace = may_be_replaced(load);
  uopviz_state_open(self->state, load->document, draft,
                    self->step >= 0 ? MAX(self->step - before, 0) : -1);
  if (draft != NULL && self->source->source_tree != NULL)
    uopviz_state_toast(self->state, "--source was not used: it is for another compiler’s traces");
  if (error != NULL)
    show_error(self, error);
  else if (is_file(self->source->path))
    settings_add_recent(uopviz_state_settings(self->state), self->source->path);
  add_waiting_rules(self);
}

/* Reloading */

static void replace_document(UopvizLoader *self, Document *document) {
  if (uopviz_state_draft(self->state) != NULL) {
    uopviz_state_set_baseline(self->state, document);
    draft_forget_edits(uopviz_state_draft(self->state));
  }
  uopviz_state_replace(self->state, document);
  guint32 step = 0;
  g_autoptr(Marks) filed = marks_read(document->trace, &step);
  marks_merge(uopviz_state_marks(self->state), filed);
  uopviz_state_notify(self->state, CHANGED_ALL & ~CHANGED_DRAFT);
}

static void on_reloaded(gpointer owner, gpointer data, const GError *error) {
  UopvizLoader *self = owner;
  Load *load = data;
  self->is_our_trace = FALSE;
  if (uopviz_state_document(self->state) == NULL) {
    on_opened(owner, data, error);
  } else if (error != NULL) {
    show_error(self, error);
  } else if ((load->document->recipe != NULL) != (uopviz_state_draft(self->state) != NULL)) {
    uopviz_state_set_problem(self->state,
                             "The file now holds another kind of trace. Open it in a new tab");
  } else {
    self->is_our_trace = may_be_replaced(load);
    document_source_free(self->source);
    self->source = g_steal_pointer(&load->source);
    replace_document(self, load->document);
    uopviz_state_toast(self->state,
                       self->source->command != NULL ? "Recorded %s again" : "Reloaded %s",
                       self->name);
  }
}

static gboolean has_edits(const Draft *draft) {
  g_autofree char *change = draft != NULL ? draft_describe(draft) : NULL;
  return change != NULL || (draft != NULL && g_hash_table_size(draft->unsaved) > 0);
}

/* Rule files may have changed since they were first read. */
static void refresh_options(UopvizLoader *self, const Draft *draft) {
  for (guint i = 0; draft != NULL && i < self->options->user_rules->len; i++) {
    TextFile *file = self->options->user_rules->pdata[i];
    const TextFile *latest = draft_find_text(draft, file->name);
    if (latest == NULL)
      continue;
    g_free(file->text);
    file->text = g_strdup(latest->text);
  }
}

static void reload(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizLoader *self = data;
  const Draft *draft = uopviz_state_draft(self->state);
  if (has_edits(draft)) {
    /* Save must now ask, or it would replace what was not read. */
    self->is_our_trace = FALSE;
    uopviz_state_toast(self->state, "%s was not reloaded; your edits here are kept", self->name);
    return;
  }
  refresh_options(self, draft);
  if (uopviz_state_document(self->state) == NULL)
    uopviz_state_open(self->state, NULL, NULL, 0);
  load_start(self->job, self->source, self->options, on_reloaded);
}

static void on_file_changed(gpointer owner, const char *path) {
  UopvizLoader *self = owner;
  gboolean is_source =
      g_strcmp0(path, self->source->path) == 0 || g_strcmp0(path, self->source->profile) == 0;
  if (!text_files_refresh(self->state, path) && is_source && self->can_reload)
    reload(NULL, NULL, self);
}

static void on_source_read(gpointer self, gpointer data, const GError *error) {
  g_autoptr(GError) cause = error != NULL ? g_error_copy(error) : NULL;
  g_prefix_error(&cause, "The rules’ source was not read: ");
  on_reloaded(self, data, cause);
}

void uopviz_loader_use_source_tree(UopvizLoader *self, const char *folder) {
  DocumentSource source = *self->source;
  source.source_tree = folder;
  load_start(self->job, &source, self->options, on_source_read);
}

void uopviz_loader_add_rules(UopvizLoader *self, const char *path) {
  g_ptr_array_add(self->rules_to_add, g_strdup(path));
  add_waiting_rules(self);
}

/* The object */

static UopvizLoader *create(UopvizState *state, const DocumentSource *source,
                            const Recipe *options) {
  UopvizLoader *self = g_object_new(UOPVIZ_TYPE_LOADER, NULL);
  self->state = g_object_ref(state);
  self->source = document_source_copy(source);
  self->options = options != NULL ? recipe_copy(options) : recipe_new();
  self->job = uopviz_state_new_job(state, self, JOB_INTERRUPTS);
  g_signal_connect_object(state, "changed", G_CALLBACK(on_state_changed), self, G_CONNECT_SWAPPED);
  g_action_map_add_action_entries(uopviz_state_actions(state), &(GActionEntry){"reload", reload}, 1,
                                  self);
  allow_reload(self, source->command != NULL);
  return self;
}

static char *name_for(const DocumentSource *source) {
  const char *path = source->path;
  if (path == NULL)
    return recording_name(source->command);
  if (g_str_has_prefix(path, EXAMPLE_PREFIX))
    return g_strconcat(path + strlen(EXAMPLE_PREFIX), ".uop", NULL);
  return g_str_equal(path, "-") ? g_strdup("Standard input") : g_filename_display_basename(path);
}

/* A pipe can be read only once. A file that is missing may yet be written. */
static gboolean can_be_read_again(const char *path) {
  return path != NULL && !g_str_equal(path, "-") && !g_str_has_prefix(path, EXAMPLE_PREFIX) &&
         (is_file(path) || !g_file_test(path, G_FILE_TEST_EXISTS));
}

UopvizLoader *uopviz_loader_new(UopvizState *state, const GuiLaunch *launch) {
  const DocumentSource *source = &launch->source;
  UopvizLoader *self = create(state, source, launch->options);
  self->name = name_for(source);
  self->rule_paths = g_strdupv(launch->rule_paths);
  self->step = launch->step;
  if (can_be_read_again(source->path) &&
      (source->profile == NULL || can_be_read_again(source->profile))) {
    allow_reload(self, TRUE);
    watcher_add(self->watcher, source->path);
    if (source->profile != NULL)
      watcher_add(self->watcher, source->profile);
  }
  load_start(self->job, source, self->options, on_opened);
  return self;
}

UopvizLoader *uopviz_loader_new_for_text(UopvizState *state, const char *name, const char *text,
                                         const Recipe *like) {
  UopvizLoader *self = create(state, &(DocumentSource){0}, like);
  g_hash_table_remove_all(self->options->inputs);
  self->options->skipped_step = 0;
  self->name = g_strdup(name);
  recipe_set_source(self->options, name, text);
  uopviz_state_open(state, NULL, draft_new(self->options), 0);
  uopviz_state_notify(state, CHANGED_DRAFT);
  return self;
}

/* NULL if it has none. */
static const char *kernel_path(UopvizLoader *self) {
  const Draft *draft = uopviz_state_draft(self->state);
  return draft != NULL ? g_hash_table_lookup(draft->paths, draft->recipe->source->name) : NULL;
}

const char *uopviz_loader_name(UopvizLoader *self) {
  /* A kernel goes by the file that it was last saved to. */
  if (!self->can_reload && kernel_path(self) != NULL) {
    g_autofree char *name = g_filename_display_basename(kernel_path(self));
    return g_intern_string(name);
  }
  return self->name;
}

char *uopviz_loader_suggest_name(UopvizLoader *self, const char *suffix) {
  const char *name = uopviz_loader_is_recording(self) ? "recording" : uopviz_loader_name(self);
  const char *dot = strrchr(name, '.');
  return g_strdup_printf("%.*s%s", (int)(dot != NULL ? (gsize)(dot - name) : strlen(name)), name,
                         suffix);
}

const char *uopviz_loader_trace_path(UopvizLoader *self) {
  return self->is_our_trace ? self->source->path : NULL;
}

static void add_path(GPtrArray *paths, const char *path) {
  if (path != NULL)
    g_ptr_array_add(paths, g_strdup(path));
}

static void add_text_path(gpointer name, gpointer path, gpointer paths) {
  add_path(paths, path);
}

static void add_array_path(gpointer name, gpointer file, gpointer paths) {
  add_path(paths, ((const InputFile *)file)->path);
}

GPtrArray *uopviz_loader_list_inputs(UopvizLoader *self) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  add_path(paths, self->source->path);
  add_path(paths, self->source->profile);
  for (const char *const *word = self->source->command; word != NULL && *word != NULL; word++)
    add_path(paths, is_file(*word) ? *word : NULL);
  for (guint i = 0; i < self->options->user_rules->len; i++)
    add_path(paths, ((const TextFile *)self->options->user_rules->pdata[i])->name);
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

Watcher *uopviz_loader_watcher(UopvizLoader *self) {
  return self->watcher;
}

gboolean uopviz_loader_is_recording(UopvizLoader *self) {
  return self->source->command != NULL;
}

gboolean uopviz_loader_needs_python(UopvizLoader *self) {
  return self->needs_python && uopviz_state_problem(self->state) != NULL &&
         uopviz_state_draft(self->state) != NULL;
}

/* The file if that is the same script, so that recording again takes up later edits to it. */
GStrv uopviz_loader_python_command(UopvizLoader *self) {
  const char *text = uopviz_state_draft(self->state)->recipe->source->text;
  const char *path = kernel_path(self);
  g_autoptr(Source) filed = path != NULL && text_file_is_plain(path) ? load_text(path) : NULL;
  if (filed == NULL || !g_str_equal(filed->text, text))
    return g_strdupv((GStrv)(const char *[]){"python3", "-c", text, NULL});
  g_autofree char *script = g_strconcat(*path == '-' ? "./" : "", path, NULL);
  return g_strdupv((GStrv)(const char *[]){"python3", script, NULL});
}

static void finalize(GObject *object) {
  UopvizLoader *self = UOPVIZ_LOADER(object);
  g_clear_handle_id(&self->recompile_timer, g_source_remove);
  g_action_map_remove_action(uopviz_state_actions(self->state), "reload");
  watcher_free(self->watcher);
  g_object_unref(self->state);
  document_source_free(self->source);
  g_free(self->name);
  recipe_free(self->options);
  g_strfreev(self->rule_paths);
  g_ptr_array_unref(self->rules_to_add);
  G_OBJECT_CLASS(uopviz_loader_parent_class)->finalize(object);
}

static void uopviz_loader_class_init(UopvizLoaderClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
}

static void uopviz_loader_init(UopvizLoader *self) {
  self->watcher = watcher_new(self, on_file_changed);
  self->rules_to_add = g_ptr_array_new_with_free_func(g_free);
}

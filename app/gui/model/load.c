#include "app/gui/model/load.h"

#include <glib/gstdio.h>

#include "core/base/file.h"

enum { MAX_EDITABLE_BYTES = 16 << 20 };

static GBytes *read_small_file(const char *path) {
  if (g_str_has_prefix(path, EXAMPLE_PREFIX)) {
    g_autofree char *file = g_strdup_printf("examples/%s.uop", path + strlen(EXAMPLE_PREFIX));
    return data_file_read(file);
  }
  GStatBuf status;
  gboolean suits =
      g_stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= MAX_EDITABLE_BYTES;
  return suits ? file_read(path, NULL) : NULL;
}

Source *load_text(const char *path) {
  g_autoptr(GBytes) bytes = read_small_file(path);
  g_autofree char *name = g_filename_display_name(path);
  return bytes != NULL ? source_decode(name, bytes, NULL) : NULL;
}

static gboolean load_work(gpointer data, const Call *call, GError **error) {
  Load *load = data;
  if (load->source != NULL) {
    gboolean is_whole_file = load->source->path != NULL && load->source->kernel == NULL;
    load->text = is_whole_file ? load_text(load->source->path) : NULL;
    load->document = document_open(load->source, load->recipe, call, error);
  } else {
    load->document = document_compile(load->recipe, call, error);
  }
  return load->document != NULL;
}

static void load_free(gpointer data) {
  Load *load = data;
  document_source_free(load->source);
  recipe_free(load->recipe);
  g_clear_pointer(&load->document, document_unref);
  g_clear_pointer(&load->text, source_free);
  g_free(load);
}

void load_start(UopvizJob *job, const DocumentSource *source, const Recipe *recipe, JobDone *done) {
  static const JobKind kind = {load_work, load_free, .follows_edit = TRUE};
  Load load = {source != NULL ? document_source_copy(source) : NULL, recipe_copy(recipe)};
  uopviz_job_start(job, &kind, g_memdup2(&load, sizeof load), done);
}

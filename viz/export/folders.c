#include "viz/export/folders.h"

#include <string.h>

enum { MAX_KNOWN_PATHS = 256 };

/* It starts at the root, a drive or a home, and has a folder. Only in quotes can it have spaces. A
 * slash after an operand is a division, and one beside a star belongs to a comment. */
#define ROOT "(?:[A-Za-z]:[\\\\/]+|~?/(?![/*\\s]))"
#define QUOTED_PATH "(?<=[\"':])" ROOT "[^\"'\\n:…]{1,4096}[/\\\\]([^\"'\\n:/\\\\…]*+)(?=[\"'])"
/* A formula cuts a long argument short, anywhere in a folder's name. */
#define CUT_PATH "(?<=[\"':])" ROOT "[^\"'\\n:…]{0,200}+…()"
#define WORD "[^\\s/\\\\\"':;,()*]"
#define BARE_PATH "(?<![\\w)\\]/.*<])" ROOT "(?:" WORD "++[/\\\\]++){1,200}+(" WORD "*+)"

struct Folders {
  char *package;    /* the folder of the producer's own files, with a last slash; or NULL */
  gsize checkout;   /* the length of the part of it that is the sender's */
  GPtrArray *known; /* paths that have a folder, longest first */
  GRegex *absolute;
};

static const char *file_name(const char *path) {
  const char *name = path + strlen(path);
  while (name > path && name[-1] != '/' && name[-1] != '\\')
    name--;
  return name;
}

static void add_known(Folders *folders, const char *path) {
  if (path != NULL && file_name(path) > path && folders->known->len < MAX_KNOWN_PATHS &&
      !g_ptr_array_find_with_equal_func(folders->known, path, g_str_equal, NULL))
    g_ptr_array_add(folders->known, g_strdup(path));
}

static void add_input(gpointer name, gpointer input, gpointer folders) {
  add_known(folders, ((InputFile *)input)->path);
}

static void add_recipe(Folders *folders, const Recipe *recipe) {
  add_known(folders, recipe->source != NULL ? recipe->source->name : NULL);
  for (guint i = 0; i < recipe->user_rules->len; i++)
    add_known(folders, ((TextFile *)recipe->user_rules->pdata[i])->name);
  g_hash_table_foreach(recipe->inputs, add_input, folders);
}

static void find_package(Folders *folders, Trace *trace) {
  g_autofree char *key = g_strconcat(trace_producer(trace), "/folder", NULL);
  g_autoptr(GBytes) bytes = trace_get_attachment(trace, key);
  if (bytes == NULL || g_bytes_get_size(bytes) == 0)
    return;
  g_autofree char *checkout = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
  folders->package = g_strconcat(checkout, "/", trace_producer(trace), "/", NULL);
  folders->checkout = strlen(checkout) + 1;
}

static gint longest_first(gconstpointer a, gconstpointer b) {
  gsize first = strlen(*(char *const *)a), second = strlen(*(char *const *)b);
  return (first < second) - (first > second);
}

Folders *folders_new(Trace *trace, const Recipe *recipe) {
  Folders *folders = g_new0(Folders, 1);
  folders->known = g_ptr_array_new_with_free_func(g_free);
  folders->absolute = g_regex_new("(?|" CUT_PATH "|" QUOTED_PATH "|" BARE_PATH ")", 0, 0, NULL);
  find_package(folders, trace);
  if (recipe != NULL)
    add_recipe(folders, recipe);
  for (guint32 i = 0; i < trace_n_rules(trace); i++)
    add_known(folders, trace_rule(trace, i)->file);
  g_ptr_array_sort(folders->known, longest_first);
  return folders;
}

void folders_free(Folders *folders) {
  g_free(folders->package);
  g_ptr_array_unref(folders->known);
  g_regex_unref(folders->absolute);
  g_free(folders);
}

static const char *short_path(const Folders *folders, const char *path) {
  gboolean is_producers = folders->package != NULL && g_str_has_prefix(path, folders->package);
  return is_producers ? path + folders->checkout : file_name(path);
}

char *folders_shorten_path(const Folders *folders, const char *path) {
  return path != NULL ? g_strdup(short_path(folders, path)) : NULL;
}

/* Most slashes in a trace are divisions, with a space after them. */
static gboolean may_have_path(const char *text) {
  for (const char *at = text; at != NULL && (at = strpbrk(at, "/\\")) != NULL; at++)
    if (strchr(" /", at[1]) == NULL)
      return TRUE;
  return FALSE;
}

char *folders_shorten_known(const Folders *folders, const char *text) {
  if (!may_have_path(text))
    return g_strdup(text);
  GString *out = g_string_new(text);
  for (guint i = 0; i < folders->known->len; i++)
    g_string_replace(out, folders->known->pdata[i], short_path(folders, folders->known->pdata[i]),
                     0);
  return g_string_free(out, FALSE);
}

/* A last part without an extension, or that is cut short, may be a folder too. */
static gboolean append_file_name(const GMatchInfo *match, GString *out, gpointer unused) {
  g_autofree char *name = g_match_info_fetch(match, 1);
  const char *dot = strrchr(name, '.');
  gboolean is_file =
      dot != NULL && dot > name && g_ascii_isalpha(dot[1]) && strstr(dot, "…") == NULL;
  g_string_append(out, is_file ? name : "…");
  return FALSE;
}

char *folders_shorten_all(const Folders *folders, const char *text) {
  g_autofree char *rest = folders_shorten_known(folders, text);
  if (!may_have_path(rest))
    return g_steal_pointer(&rest);
  char *shortened =
      g_regex_replace_eval(folders->absolute, rest, -1, 0, 0, append_file_name, NULL, NULL);
  return shortened != NULL ? shortened : g_strdup("…");
}

#include "core/tinygrad/import/source_tree.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/error.h"

enum {
  MAX_FILE_BYTES = 4 << 20,
  MAX_FOLDER_DEPTH = 8,
  MAX_STATEMENT_LINES = 30,
  MAX_COMMENT_LINES = 6
};

static const char *const ENUM_FILES[N_ENUM_KINDS] = {"tinygrad/uop/__init__.py",
                                                     "tinygrad/uop/ops.py", "tinygrad/dtype.py"};

struct SourceTree {
  char *root;        /* without links, and with a slash at the end */
  GHashTable *files; /* a real path to its lines, or to NULL */
};

static gboolean is_checkout(const char *path) {
  g_autofree char *file = g_build_filename(path, ENUM_FILES[ENUM_OPS], NULL);
  return g_file_test(file, G_FILE_TEST_IS_REGULAR);
}

SourceTree *source_tree_open(const char *path, GError **error) {
  g_autofree char *real = realpath(path, NULL);
  g_autofree char *parent = real == NULL ? NULL : g_path_get_dirname(real);
  const char *root = real == NULL                                                 ? NULL
                     : is_checkout(real)                                          ? real
                     : g_str_has_suffix(real, "/tinygrad") && is_checkout(parent) ? parent
                                                                                  : NULL;
  if (root == NULL) {
    fail(error, ERROR_INPUT, "%s: not a tinygrad source tree, since it has no %s", path,
         ENUM_FILES[ENUM_OPS]);
    return NULL;
  }
  SourceTree *tree = g_new(SourceTree, 1);
  tree->root = g_build_filename(root, "/", NULL);
  tree->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
  return tree;
}

void source_tree_free(SourceTree *tree) {
  g_free(tree->root);
  g_hash_table_unref(tree->files);
  g_free(tree);
}

const char *source_tree_path(const SourceTree *tree) {
  return tree->root;
}

static GStrv read_lines(const char *path) {
  struct stat status;
  g_autofree char *text = NULL;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_FILE_BYTES ||
      !g_file_get_contents(path, &text, NULL, NULL))
    return NULL;
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GStrv lines = g_strsplit(valid, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    g_strchomp(*line);
  return lines;
}

/* NULL unless `file` is a Python file that lies in the tree, even once links are followed. */
static GStrv lines_of(SourceTree *tree, const char *file) {
  g_autofree char *path = g_build_filename(tree->root, file, NULL);
  g_autofree char *real = realpath(path, NULL);
  if (real == NULL || !g_str_has_prefix(real, tree->root) || !g_str_has_suffix(real, ".py"))
    return NULL;
  if (!g_hash_table_contains(tree->files, real))
    g_hash_table_insert(tree->files, g_strdup(real), read_lines(real));
  return g_hash_table_lookup(tree->files, real);
}

char *source_tree_text(SourceTree *tree, const char *file) {
  GStrv lines = lines_of(tree, file);
  return lines != NULL ? g_strjoinv("\n", lines) : NULL;
}

/* The generated bindings are most of the package, and hold no rule. */
static void add_files(const SourceTree *tree, const char *folder, guint depth, GPtrArray *files) {
  g_autofree char *path = g_build_filename(tree->root, folder, NULL);
  gboolean enters = depth < MAX_FOLDER_DEPTH && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
  g_autoptr(GDir) entries = enters ? g_dir_open(path, 0, NULL) : NULL;
  for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
    g_autofree char *file = g_strconcat(folder, "/", name, NULL);
    if (!g_utf8_validate(name, -1, NULL) || g_str_equal(name, "autogen"))
      continue;
    if (g_str_has_suffix(name, ".py"))
      g_ptr_array_add(files, g_steal_pointer(&file));
    else
      add_files(tree, file, depth + 1, files);
  }
}

static gint by_path(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *source_tree_files(SourceTree *tree) {
  GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
  add_files(tree, "tinygrad", 0, files);
  g_ptr_array_sort(files, by_path);
  return files;
}

static gsize indentation(const char *line) {
  return strspn(line, " \t");
}

static gboolean is_comment(const char *line) {
  return line[indentation(line)] == '#';
}

static void add_members(GPtrArray *members, const GRegex *member, const char *line) {
  g_autofree char *code = g_strndup(line, strcspn(line, "#"));
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(member, code, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL))
    g_ptr_array_add(members, g_match_info_fetch(match, 1));
}

GPtrArray *source_tree_enum(SourceTree *tree, EnumKind kind) {
  GPtrArray *members = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *heading = g_strdup_printf("class %s(", enum_class_name(kind));
  g_autoptr(GRegex) member = g_regex_new("\\b(\\w+) *= *auto\\(\\)", 0, 0, NULL);
  gboolean inside = FALSE;
  for (char **line = lines_of(tree, ENUM_FILES[kind]); line != NULL && *line != NULL; line++) {
    if (indentation(*line) == 0 && **line != '\0' && !is_comment(*line))
      inside = g_str_has_prefix(*line, heading);
    if (inside)
      add_members(members, member, *line);
  }
  return members;
}

/* How many more brackets a line opens than it closes. */
static gint brackets_opened(const char *line) {
  gint opened = 0;
  char quote = '\0';
  for (const char *at = line; *at != '\0' && (quote != '\0' || *at != '#'); at++) {
    if (*at == '\\' && at[1] != '\0')
      at++;
    else if (*at == quote || (quote == '\0' && strchr("\"'", *at) != NULL))
      quote = *at == quote ? '\0' : *at;
    else if (quote == '\0')
      opened += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
  }
  return opened;
}

static char *statement_at(char *const *lines) {
  GString *text = g_string_new(NULL);
  gsize margin = indentation(lines[0]);
  gint open = 0;
  for (guint i = 0; lines[i] != NULL && i < MAX_STATEMENT_LINES; i++) {
    g_string_append_printf(text, "%s%s", i > 0 ? "\n" : "",
                           lines[i] + MIN(margin, indentation(lines[i])));
    open += brackets_opened(lines[i]);
    if (open <= 0 && !g_str_has_suffix(lines[i], "\\"))
      break;
  }
  return g_string_free(text, FALSE);
}

static char *comment_above(char *const *lines, guint position) {
  guint first = position;
  while (first > 0 && position - first < MAX_COMMENT_LINES && is_comment(lines[first - 1]))
    first--;
  GString *comment = g_string_new(NULL);
  for (guint i = first; i < position; i++)
    g_string_append_printf(comment, "%s%s", i > first ? " " : "",
                           lines[i] + strspn(lines[i], " \t#"));
  return g_string_free(comment, FALSE);
}

gboolean source_tree_statement(SourceTree *tree, const char *file, guint32 line, char **text,
                               char **comment) {
  GStrv lines = lines_of(tree, file);
  if (lines == NULL || line < 1 || line > g_strv_length(lines))
    return FALSE;
  *text = statement_at(lines + line - 1);
  *comment = comment_above(lines, line - 1);
  return TRUE;
}

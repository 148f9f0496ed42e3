#include "app/gui/manual/markdown_view.h"

#define ANCHOR "anchor"
#define FOLLOWER "follower"

enum { MAX_PICTURE_HEIGHT = 400 };

typedef struct {
  LinkFollowed *followed;
  gpointer data;
} Follower;

typedef struct {
  GtkBox *box;
  Follower *follower;
  const char *folder;
  char **line; /* the next to read */
} Reader;

/* Text within a block */

static char *to_markup(const char *text);

static gboolean replace_span(const GMatchInfo *match, GString *markup, gpointer unused) {
  enum { CODE = 1, LINK_TEXT, LINK, BOLD, ITALIC, PLAIN };
  static const char *const tags[] = {[BOLD] = "b", [ITALIC] = "i"};
  g_auto(GStrv) groups = g_match_info_fetch_all(match);
  guint kind = g_strv_length(groups) - 1;
  g_autofree char *escaped = g_markup_escape_text(groups[kind], -1);
  g_autofree char *inner =
      kind != CODE && kind != PLAIN ? to_markup(groups[kind == LINK ? LINK_TEXT : kind]) : NULL;
  if (kind == CODE)
    g_string_append_printf(markup, "<span face='monospace' size='90%%'>%s</span>", escaped);
  else if (kind == LINK)
    g_string_append_printf(markup, "<a href='%s'>%s</a>", escaped, inner);
  else if (kind == PLAIN)
    g_string_append(markup, escaped);
  else
    g_string_append_printf(markup, "<%s>%s</%s>", tags[kind], inner, tags[kind]);
  return FALSE;
}

static char *to_markup(const char *text) {
  g_autoptr(GRegex) spans = g_regex_new("`([^`]+)`|\\[([^]]+)\\]\\(([^)]+)\\)|\\*\\*(.+?)\\*\\*|"
                                        "\\*(\\w[^*`]*)\\*|(?|\\\\([[:punct:]])|([<>&]))",
                                        0, 0, NULL);
  return g_regex_replace_eval(spans, text, -1, 0, 0, replace_span, NULL, NULL);
}

static gboolean on_link(GtkLabel *label, const char *link, Follower *follower) {
  /* The label may be replaced, and is still at work. */
  g_autoptr(GtkLabel) kept = g_object_ref(label);
  g_autofree char *copy = g_strdup(link);
  follower->followed(follower->data, copy);
  return GDK_EVENT_STOP;
}

/* `style` may be NULL. */
static GtkWidget *new_label(Reader *reader, const char *text, const char *style) {
  g_autofree char *markup = to_markup(text);
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "use-markup", TRUE, "label", markup, "wrap", TRUE,
                                  "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "yalign", 0.0,
                                  "css-classes", (const char *[]){style, NULL}, NULL);
  g_signal_connect(label, "activate-link", G_CALLBACK(on_link), reader->follower);
  return label;
}

/* Blocks */

static char *anchor_of(const char *title) {
  GString *anchor = g_string_new(NULL);
  for (const char *at = title; *at != '\0'; at++)
    if (g_ascii_isalnum(*at) || strchr(" -_", *at) != NULL)
      g_string_append_c(anchor, *at == ' ' ? '-' : g_ascii_tolower(*at));
  return g_string_free(anchor, FALSE);
}

static GtkWidget *read_heading(Reader *reader) {
  gsize level = strspn(*reader->line, "#");
  const char *title = g_strchug(*reader->line++ + level);
  GtkWidget *label = new_label(reader, title,
                               level == 1   ? "title-1"
                               : level == 2 ? "title-3"
                                            : "heading");
  gtk_widget_set_margin_top(label, level > 1 ? 12 : 0);
  g_object_set_data_full(G_OBJECT(label), ANCHOR, anchor_of(title), g_free);
  return label;
}

static gboolean is_fence(const char *line) {
  return g_str_has_prefix(line + strspn(line, " "), "```");
}

static GtkWidget *read_code(Reader *reader) {
  g_autoptr(GString) code = g_string_new(NULL);
  for (reader->line++; *reader->line != NULL && !is_fence(*reader->line); reader->line++)
    g_string_append_printf(code, "%s\n", *reader->line);
  reader->line += *reader->line != NULL;
  return g_object_new(GTK_TYPE_LABEL, "label", g_strchomp(code->str), "selectable", TRUE, "xalign",
                      0.0, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "css-classes",
                      (const char *[]){"code", "inset", "padded", NULL}, NULL);
}

static void add_row(Reader *reader, GtkGrid *grid, int row) {
  g_auto(GStrv) cells = g_regex_split_simple("(?<!\\\\)\\|", g_strchomp(*reader->line), 0, 0);
  for (int i = 1; cells[i] != NULL && cells[i + 1] != NULL; i++) {
    g_autoptr(GString) cell = g_string_new(g_strstrip(cells[i]));
    g_string_replace(cell, "\\|", "|", 0);
    GtkWidget *label = new_label(reader, cell->str, row == 0 ? "heading" : NULL);
    /* Or a narrow column would break its words. */
    gtk_label_set_width_chars(GTK_LABEL(label), (int)MIN(cell->len, 16));
    gtk_widget_set_hexpand(label, cells[i + 2] == NULL);
    gtk_grid_attach(grid, label, i - 1, row, 1, 1);
  }
}

static GtkWidget *read_table(Reader *reader) {
  GtkWidget *grid = gtk_grid_new();
  for (int row = 0; *reader->line != NULL && **reader->line == '|'; reader->line++)
    if ((*reader->line)[strspn(*reader->line, "|-: ")] != '\0')
      add_row(reader, GTK_GRID(grid), row++);
  return grid;
}

static GtkWidget *read_picture(Reader *reader) {
  const char *link = strrchr(*reader->line++, '(') + 1;
  g_autofree char *file = g_strndup(link, strcspn(link, ")"));
  g_autofree char *path = g_build_filename(reader->folder, file, NULL);
  GtkWidget *picture = gtk_picture_new_for_filename(path);
  gtk_widget_set_size_request(picture, -1, MAX_PICTURE_HEIGHT);
  return picture;
}

/* Of the "- " or "1. " that the line starts with, or 0. */
static gsize bullet_length(const char *line) {
  gsize indent = strspn(line, " ");
  gsize digits = strspn(line + indent, "0123456789");
  return g_str_has_prefix(line + indent + digits, digits > 0 ? ". " : "- ") ? indent + digits + 2
                                                                            : 0;
}

static gboolean continues_paragraph(const char *line) {
  return line != NULL && *line != '\0' && *line != '|' && !is_fence(line) &&
         bullet_length(line) == 0;
}

static GtkWidget *read_paragraph(Reader *reader) {
  gsize length = bullet_length(*reader->line);
  g_autofree char *bullet = g_strstrip(g_strndup(*reader->line, length));
  g_autoptr(GString) text = g_string_new(*reader->line++ + length);
  while (continues_paragraph(*reader->line))
    g_string_append_printf(text, " %s", g_strchug(*reader->line++));
  GtkWidget *label = new_label(reader, text->str, NULL);
  if (length == 0)
    return label;
  GtkWidget *item = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 9);
  gtk_box_append(GTK_BOX(item), g_object_new(GTK_TYPE_LABEL, "label", *bullet == '-' ? "•" : bullet,
                                             "yalign", 0.0, NULL));
  gtk_box_append(GTK_BOX(item), label);
  return item;
}

static GtkWidget *read_block(Reader *reader) {
  const char *line = *reader->line;
  if (*line == '#')
    return read_heading(reader);
  if (*line == '|')
    return read_table(reader);
  if (g_str_has_prefix(line, "![") && strchr(line, '(') != NULL)
    return read_picture(reader);
  return is_fence(line) ? read_code(reader) : read_paragraph(reader);
}

GtkWidget *markdown_view_new(const char *text, const char *folder, LinkFollowed *followed,
                             gpointer data) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  Reader reader = {GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 12)),
                   g_memdup2(&(Follower){followed, data}, sizeof(Follower)), folder, lines};
  g_object_set_data_full(G_OBJECT(reader.box), FOLLOWER, reader.follower, g_free);
  gtk_widget_add_css_class(GTK_WIDGET(reader.box), "markdown");
  while (*reader.line != NULL) {
    if (**reader.line == '\0')
      reader.line++;
    else
      gtk_box_append(reader.box, read_block(&reader));
  }
  return GTK_WIDGET(reader.box);
}

GtkWidget *markdown_view_find_heading(GtkWidget *view, const char *anchor) {
  GtkWidget *block = gtk_widget_get_first_child(view);
  while (block != NULL && g_strcmp0(g_object_get_data(G_OBJECT(block), ANCHOR), anchor) != 0)
    block = gtk_widget_get_next_sibling(block);
  return block;
}

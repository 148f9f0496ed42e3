#include "app/gui/model/marks.h"

#include "app/gui/model/stepping.h"
#include "core/trace/verdict.h"

#define ATTACHMENT "view"

/* Of each kind, read from a file: every one is a row of widgets. */
enum { MAX_MARKS = 500 };

static void clear_bookmark(gpointer data) {
  g_free(((Bookmark *)data)->note);
}

static void clear_breakpoint(gpointer data) {
  g_free(((Breakpoint *)data)->query);
}

Marks *marks_new(void) {
  Marks *marks = g_new0(Marks, 1);
  marks->bookmarks = g_array_new(FALSE, FALSE, sizeof(Bookmark));
  marks->breakpoints = g_array_new(FALSE, FALSE, sizeof(Breakpoint));
  g_array_set_clear_func(marks->bookmarks, clear_bookmark);
  g_array_set_clear_func(marks->breakpoints, clear_breakpoint);
  marks->notes = g_strdup("");
  return marks;
}

void marks_free(Marks *marks) {
  g_array_unref(marks->bookmarks);
  g_array_unref(marks->breakpoints);
  g_free(marks->notes);
  g_free(marks);
}

void marks_note_edited(Marks *marks) {
  marks->edition++;
  marks->unsaved = TRUE;
}

void marks_note_saved(Marks *marks, guint edition) {
  marks->unsaved = edition != marks->edition;
}

/* Where a bookmark of `step` is, or belongs. */
static guint bookmark_position(const Marks *marks, guint32 step) {
  guint i = 0;
  while (i < marks->bookmarks->len && g_array_index(marks->bookmarks, Bookmark, i).step < step)
    i++;
  return i;
}

Bookmark *marks_find_bookmark(const Marks *marks, guint32 step) {
  guint i = bookmark_position(marks, step);
  Bookmark *found =
      i < marks->bookmarks->len ? &g_array_index(marks->bookmarks, Bookmark, i) : NULL;
  return found != NULL && found->step == step ? found : NULL;
}

static void add_bookmark(Marks *marks, guint32 step, const char *note) {
  Bookmark *existing = marks_find_bookmark(marks, step);
  if (existing == NULL) {
    Bookmark bookmark = {step, g_strdup(note)};
    g_array_insert_val(marks->bookmarks, bookmark_position(marks, step), bookmark);
  } else if (*note != '\0') {
    g_autofree char *earlier = existing->note;
    existing->note = g_strconcat(earlier, *earlier != '\0' ? "; " : "", note, NULL);
  }
}

void marks_toggle_bookmark(Marks *marks, guint32 step) {
  if (marks_find_bookmark(marks, step) != NULL)
    g_array_remove_index(marks->bookmarks, bookmark_position(marks, step));
  else
    add_bookmark(marks, step, "");
  marks_note_edited(marks);
}

void marks_carry(Marks *marks, const Trace *from, const Trace *to) {
  gsize count = 0;
  g_autofree Bookmark *old = g_array_steal(marks->bookmarks, &count);
  for (gsize i = 0; i < count; i++) {
    add_bookmark(marks, stepping_carry(from, old[i].step, to), old[i].note);
    clear_bookmark(&old[i]);
  }
}

void marks_add_breakpoint(Marks *marks, const char *query) {
  for (guint i = 0; i < marks->breakpoints->len; i++) {
    Breakpoint *existing = &g_array_index(marks->breakpoints, Breakpoint, i);
    if (g_str_equal(existing->query, query)) {
      existing->enabled = TRUE;
      return;
    }
  }
  Breakpoint breakpoint = {g_strdup(query), TRUE};
  g_array_append_val(marks->breakpoints, breakpoint);
}

void marks_remove_breakpoint(Marks *marks, const char *query) {
  for (guint i = marks->breakpoints->len; i-- > 0;)
    if (g_str_equal(g_array_index(marks->breakpoints, Breakpoint, i).query, query))
      g_array_remove_index(marks->breakpoints, i);
}

static void read_bookmarks(Marks *marks, GVariant *view, guint32 last_step) {
  g_autoptr(GVariantIter) entries = NULL;
  if (!g_variant_lookup(view, "bookmarks", "a(us)", &entries))
    return;
  guint32 step = 0;
  const char *note = NULL;
  while (marks->bookmarks->len < MAX_MARKS && g_variant_iter_next(entries, "(u&s)", &step, &note))
    add_bookmark(marks, MIN(step, last_step), note);
}

static void read_breakpoints(Marks *marks, GVariant *view) {
  g_autoptr(GVariantIter) entries = NULL;
  if (!g_variant_lookup(view, "breakpoints", "a(sb)", &entries))
    return;
  Breakpoint read;
  while (marks->breakpoints->len < MAX_MARKS &&
         g_variant_iter_next(entries, "(sb)", &read.query, &read.enabled))
    g_array_append_val(marks->breakpoints, read);
}

Marks *marks_read(Trace *trace, guint32 *step) {
  Marks *marks = marks_new();
  guint32 wrong_step = trace_wrong_step(trace, TRACE_NONE);
  *step = wrong_step != TRACE_NONE ? wrong_step : 0;
  g_autoptr(GBytes) bytes = trace_get_attachment(trace, ATTACHMENT);
  if (bytes == NULL)
    return marks;
  g_autoptr(GVariant) view =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, FALSE));
  gboolean is_chosen = FALSE; /* by --step */
  g_variant_lookup(view, "step-is-chosen", "b", &is_chosen);
  if (is_chosen || wrong_step == TRACE_NONE)
    g_variant_lookup(view, "step", "u", step);
  *step = MIN(*step, trace_n_steps(trace));
  read_bookmarks(marks, view, trace_n_steps(trace));
  read_breakpoints(marks, view);
  char *notes = NULL;
  if (g_variant_lookup(view, "notes", "s", &notes)) {
    g_free(marks->notes);
    marks->notes = notes;
  }
  return marks;
}

gboolean marks_have_notes(const Marks *marks) {
  for (guint i = 0; i < marks->bookmarks->len; i++)
    if (*g_array_index(marks->bookmarks, Bookmark, i).note != '\0')
      return TRUE;
  return *marks->notes != '\0';
}

void marks_write(const Marks *marks, guint32 step, Trace *trace) {
  GVariantBuilder bookmarks = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(us)"));
  for (guint i = 0; i < marks->bookmarks->len; i++) {
    const Bookmark *bookmark = &g_array_index(marks->bookmarks, Bookmark, i);
    g_variant_builder_add(&bookmarks, "(us)", bookmark->step, bookmark->note);
  }
  GVariantBuilder breakpoints = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(sb)"));
  for (guint i = 0; i < marks->breakpoints->len; i++) {
    const Breakpoint *breakpoint = &g_array_index(marks->breakpoints, Breakpoint, i);
    g_variant_builder_add(&breakpoints, "(sb)", breakpoint->query, breakpoint->enabled);
  }
  g_autoptr(GVariant) view = g_variant_ref_sink(g_variant_new_parsed(
      "{'step': <%u>, 'bookmarks': <%*>, 'breakpoints': <%*>, 'notes': <%s>}", step,
      g_variant_builder_end(&bookmarks), g_variant_builder_end(&breakpoints), marks->notes));
  g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(view);
  trace_set_attachment(trace, ATTACHMENT, bytes);
}

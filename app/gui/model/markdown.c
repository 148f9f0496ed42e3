#include "app/gui/model/markdown.h"

#include "core/debug/dialects.h"

enum { INFIX_LIMIT = 200 };

/* One more backtick than any run in `text`, so that the text stays text. */
static char *fence_for(const char *text, gsize least) {
  gsize longest = 0;
  for (const char *run = strchr(text, '`'); run != NULL; run = strchr(run, '`')) {
    longest = MAX(longest, strspn(run, "`"));
    run += strspn(run, "`");
  }
  return g_strnfill(MAX(longest + 1, least), '`');
}

static void append_span(GString *out, const char *before, const char *text) {
  g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n", ' ');
  g_autofree char *fence = fence_for(line, 1);
  const char *pad = strlen(fence) > 1 ? " " : "";
  g_string_append_printf(out, "%s%s%s%s%s%s", before, fence, pad, line, pad, fence);
}

static void append_block(GString *out, const char *language, const char *text) {
  g_autofree char *body = g_strchomp(g_strdup(text));
  g_autofree char *fence = fence_for(body, 3);
  if (*body != '\0')
    g_string_append_printf(out, "\n%s%s\n%s\n%s\n", fence, language, body, fence);
}

static void append_firing(GString *out, const Trace *trace, guint32 step) {
  const TraceFiring *firing = trace_firing(trace, step);
  const TraceRule *rule = trace_rule(trace, firing->rule);
  const TracePass *pass = trace_pass(trace, firing->pass);
  g_autofree char *where = trace_rule_where(rule);
  g_autofree char *before = trace_infix(trace, firing->before, INFIX_LIMIT);
  g_autofree char *after = trace_infix(trace, firing->after, INFIX_LIMIT);
  g_autofree char *diff = trace_firing_diff(trace, step);
  append_span(out, "\nRule ", rule->name);
  append_span(out, " (", where);
  append_span(out, "), in pass ", pass->name);
  append_span(out, " of ", trace_group(trace, pass->group)->name);
  append_span(out, ", rewrote ", before);
  append_span(out, " to ", after);
  g_string_append(out, ".\n");
  append_block(out, "", rule->text);
  append_block(out, "diff", diff);
}

char *markdown_of_step(const Trace *trace, guint32 step, const char *title) {
  GString *out = g_string_new(NULL);
  g_string_printf(out, "### Step %u of %u", step, trace_n_steps(trace));
  append_span(out, " in ", title);
  g_string_append_c(out, '\n');
  if (step > 0) {
    append_firing(out, trace, step);
  } else if (trace_n_passes(trace) > 0) {
    g_autofree char *input = trace_graph_text(trace, trace_pass(trace, 0)->input, NULL);
    append_block(out, "", input);
  }
  return g_string_free(out, FALSE);
}

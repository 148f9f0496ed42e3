/* DOT is for other tools, so unlike a picture it folds nothing: every node and operand is there. */
#include "viz/export/formats.h"
#include "viz/scene/escape.h"
#include "viz/scene/theme.h"

/* Graphviz's parser refuses a quoted string of over 16 kB. */
enum { MAX_LABEL_CHARACTERS = 1000 };

static void put_escaped(GString *out, const char *text) {
  g_autoptr(GString) printable = g_string_new(NULL);
  append_printable(printable, text);
  const char *at = printable->str;
  for (guint count = 0; *at != '\0' && count < MAX_LABEL_CHARACTERS; count++) {
    if (*at == '"' || *at == '\\')
      g_string_append_c(out, '\\');
    g_string_append_unichar(out, g_utf8_get_char(at));
    /* Graphviz reads entities in any label. */
    if (*at == '&')
      g_string_append(out, "amp;");
    at = g_utf8_next_char(at);
  }
  if (*at != '\0')
    g_string_append(out, "…");
}

static void put_vertex(GString *out, const Vertex *vertex, const Theme *theme) {
  g_string_append_printf(out, "  n%u [label=\"%%%u ", vertex->id, vertex->id);
  put_escaped(out, vertex->node->op);
  g_string_append(out, "\\n");
  put_escaped(out, vertex->node->dtype);
  if (vertex->node->arg != NULL) {
    g_string_append(out, "\\n");
    put_escaped(out, vertex->node->arg);
  }
  g_string_append_printf(out, "\", fillcolor=\"#%06x\"", theme->families[vertex->traits->family]);
  if (vertex->mark != MARK_NONE)
    g_string_append_printf(out, ", color=\"#%06x\", penwidth=3, xlabel=\"%s\"",
                           theme_mark_colour(theme, vertex->mark), mark_name(vertex->mark));
  g_string_append(out, "];\n");
}

static void put_operands(GString *out, const Vertex *vertex) {
  for (guint32 i = 0; i < vertex->node->n_src; i++) {
    g_string_append_printf(out, "  n%u -> n%u", vertex->node->src[i], vertex->id);
    if (vertex->node->n_src > 1)
      g_string_append_printf(out, " [headlabel=\"%u\"%s]", i,
                             vertex_is(vertex, ROLE_LISTING) ? ", style=invis, weight=0" : "");
    g_string_append(out, ";\n");
  }
}

void export_dot(GString *out, Trace *trace, const ExportOptions *options) {
  g_autoptr(Subject) subject = subject_new(trace, options->step, MOMENT_AFTER_STEP);
  g_autofree char *caption = export_caption(trace, options);
  g_string_append(out, "digraph uops {\n  label=\"");
  put_escaped(out, caption);
  g_string_append(out, "\";\n"
                       "  graph [labelloc=t, fontname=monospace, newrank=true, nslimit=1, "
                       "mclimit=0.01];\n"
                       "  node [shape=box, style=\"filled,rounded\", fontname=monospace];\n"
                       "  edge [fontname=monospace, fontsize=10];\n");
  for (guint i = 0; i < subject->n_vertices; i++) {
    put_vertex(out, &subject->vertices[i], theme_get(FALSE));
    put_operands(out, &subject->vertices[i]);
  }
  g_string_append(out, "}\n");
}

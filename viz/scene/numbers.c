/* A pass's resolver lists each node that the pass meets, with what it was rebuilt to. The rebuilt
 * node inherits the number, unless it has one already. Numbers are carried through a group's passes
 * in order, so they do not depend on which steps the user has looked at. */
#include "viz/scene/numbers.h"

#include "core/trace/resolver.h"
#include "core/trace/walk.h"

/* A jump into a larger group would wait for all of its passes, so each is numbered by itself. */
enum { MAX_CARRIED_STEPS = 20000 };

struct Numbering {
  Trace *trace;
  GMutex lock;
  IdMap *carried; /* through these passes: */
  guint32 first_pass, end_pass;
};

Numbering *numbering_new(Trace *trace) {
  Numbering *numbering = g_new0(Numbering, 1);
  numbering->trace = trace;
  numbering->carried = id_map_new();
  g_mutex_init(&numbering->lock);
  return numbering;
}

void numbering_free(Numbering *numbering) {
  id_map_free(numbering->carried);
  g_mutex_clear(&numbering->lock);
  g_free(numbering);
}

static void inherit(IdMap *numbers, const IdMap *earlier, TraceId id, TraceId otherwise) {
  id_map_add(numbers, id, id_map_has(earlier, id) ? id_map_get(earlier, id) : otherwise);
}

/* `earlier` may be `numbers`. */
static void number_pass(IdMap *numbers, const IdMap *earlier, Trace *trace, guint32 pass,
                        guint32 step) {
  g_autoptr(GArray) input = trace_toposort(trace, trace_pass(trace, pass)->input);
  for (guint i = 0; i < input->len; i++)
    inherit(numbers, earlier, ids_at(input, i), ids_at(input, i));
  if (trace_pass(trace, pass)->n_firings == 0)
    return;
  g_autoptr(Resolver) resolver = resolver_new(trace, pass, step);
  guint count;
  const Resolution *met = resolver_resolutions(resolver, &count);
  for (guint i = 0; i < count; i++) {
    inherit(numbers, earlier, met[i].node, met[i].node);
    inherit(numbers, earlier, met[i].rebuilt, id_map_get(numbers, met[i].node));
  }
}

static void carry_to(Numbering *numbering, guint32 pass) {
  Trace *trace = numbering->trace;
  guint32 first = trace_group(trace, trace_pass(trace, pass)->group)->first_pass;
  if (trace_pass(trace, pass)->first_step - trace_pass(trace, first)->first_step >
      MAX_CARRIED_STEPS)
    first = pass;
  if (first != numbering->first_pass || pass < numbering->end_pass) {
    id_map_free(numbering->carried);
    numbering->carried = id_map_new();
    numbering->first_pass = numbering->end_pass = first;
  }
  for (; numbering->end_pass < pass; numbering->end_pass++)
    if (trace_pass(trace, numbering->end_pass)->n_firings > 0)
      number_pass(numbering->carried, numbering->carried, trace, numbering->end_pass, G_MAXUINT32);
}

IdMap *numbering_at(Numbering *numbering, guint32 pass, guint32 step) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&numbering->lock);
  IdMap *numbers = id_map_new();
  carry_to(numbering, pass);
  for (; pass != TRACE_NONE; pass = trace_pass(numbering->trace, pass)->parent)
    number_pass(numbers, numbering->carried, numbering->trace, pass, step);
  return numbers;
}

char *renumber_text(const IdMap *numbers, const char *text) {
  GString *out = g_string_new(NULL);
  gboolean is_quoted = FALSE;
  while (*text != '\0') {
    is_quoted = *text != '\n' && is_quoted != (*text == '"');
    g_string_append_c(out, *text++);
    if (text[-1] != '%' || is_quoted || !g_ascii_isdigit(*text))
      continue;
    char *end = NULL;
    guint64 id = g_ascii_strtoull(text, &end, 10);
    if (id < TRACE_NONE) {
      g_string_append_printf(out, "%u", number_of(numbers, (TraceId)id));
      text = end;
    }
  }
  return g_string_free(out, FALSE);
}

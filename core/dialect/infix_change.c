/* A change, without what its two sides share. Letters go to the shared parts in the order that they
 * are met from the left. */
#include <string.h>

#include "core/dialect/infix_printer.h"
#include "core/trace/difference.h"
#include "core/trace/walk.h"

enum { LONGEST_KEPT = 16, MAX_SEARCHED = 2000 };

static const char *const LETTERS[] = {"α", "β", "γ", "δ", "ε", "ζ", "η", "θ", "κ", "λ", "μ", "ξ"};

typedef struct {
  Infix infix;
  IdMap *changed;
  GArray *elided;
} Elider;

static const char *letter_of(Infix *infix, TraceId id) {
  const GArray *elided = ((Elider *)infix)->elided;
  for (guint i = 0; i < elided->len; i++)
    if (ids_at(elided, i) == id)
      return LETTERS[i];
  return NULL;
}

static gboolean is_long(const Elider *elider, TraceId id) {
  g_autofree char *name = infix_name(elider->infix.ops, infix_node(&elider->infix, id));
  g_autofree char *text = infix_text(elider->infix.ops, elider->infix.trace, id, 4 * LONGEST_KEPT);
  gboolean is_cut = FALSE;
  for (const char *at = strchr(text, '%'); at != NULL; at = strchr(at + 1, '%'))
    is_cut |= g_ascii_isdigit(at[1]);
  return name == NULL && (is_cut || strlen(text) > LONGEST_KEPT);
}

/* The shared nodes next to changed ones, under `root`, that are too long to repeat. */
static void choose_elided(Elider *elider, TraceId root, IdMap *seen) {
  g_autoptr(GArray) stack = ids_new();
  ids_add(stack, root);
  for (guint visits = 0; stack->len > 0 && visits < MAX_SEARCHED; visits++) {
    TraceId id = ids_pop(stack);
    const TraceNode *node = infix_node(&elider->infix, id);
    if (!id_map_add(seen, id, 0) || infix_traits(&elider->infix, id)->role == ROLE_LOOP)
      continue;
    if (id_map_has(elider->changed, id))
      for (guint32 i = node->n_src; i-- > 0;)
        ids_add(stack, node->src[i]);
    else if (elider->elided->len < G_N_ELEMENTS(LETTERS) && is_long(elider, id))
      ids_add(elider->elided, id);
  }
}

InfixChange infix_change(OpTable *ops, const Trace *trace, TraceId before, TraceId after,
                         guint limit) {
  g_auto(Difference) difference = difference_between(trace, before, after);
  g_autoptr(IdMap) changed = id_map_new();
  g_autoptr(IdMap) seen = id_map_new();
  for (guint i = 0; i < difference.removed->len; i++)
    id_map_set(changed, ids_at(difference.removed, i), 0);
  for (guint i = 0; i < difference.added->len; i++)
    id_map_set(changed, ids_at(difference.added, i), 0);
  Elider elider = {
      {.ops = ops, .trace = trace, .limit = limit, .name = letter_of}, changed, ids_new()};
  if (before != after) {
    choose_elided(&elider, before, seen);
    choose_elided(&elider, after, seen);
  }
  return (InfixChange){infix_print(&elider.infix, before), infix_print(&elider.infix, after),
                       elider.elided};
}

void infix_change_clear(InfixChange *change) {
  g_free(change->before);
  g_free(change->after);
  g_clear_pointer(&change->elided, g_array_unref);
}

/* A graph has no blocks, so they are inferred. Sources first, a node is inside the loops that its
 * sources are inside, and any that it opens, less those that it closes. Then, from the root, each
 * loop is nested where the node that closes it sits. A box belongs to its innermost loop. Regions
 * are numbered outermost first, which common_region() relies on. */
#include "viz/scene/loops.h"

#include "core/debug/dialects.h"
#include "core/ir/op.h"

/* A set of loops is one word. A graph with more than this is drawn without regions. */
enum { MAX_LOOPS = 64, MAX_TITLE_COLUMNS = 60 };

typedef guint64 LoopSet;

typedef struct {
  guint vertex, parent;
  guint depth; /* from 1; 0 if nothing in the graph closes it */
  gboolean has_boxes, is_used;
  guint n_used_children, region;
} Loop;

typedef struct {
  const Subject *subject;
  Loop loops[MAX_LOOPS];
  guint n_loops;
  guint *loop_at;  /* for each vertex, the loop that it opens, or NO_INDEX */
  LoopSet *inside; /* for each vertex */
} Nest;

/* The position from which a node's sources are loops that it closes. */
static guint first_closed_source(const Vertex *vertex) {
  return vertex->traits->closes_loops ? vertex->traits->first_closed : NO_INDEX;
}

static gboolean find_loops(Nest *nest) {
  for (guint at = 0; at < nest->subject->n_vertices; at++) {
    const Vertex *vertex = &nest->subject->vertices[at];
    gboolean opens = vertex_is(vertex, ROLE_LOOP) || vertex_is(vertex, ROLE_IF);
    if (opens && nest->n_loops == MAX_LOOPS)
      return FALSE;
    nest->loop_at[at] = opens ? nest->n_loops : NO_INDEX;
    if (opens)
      nest->loops[nest->n_loops++] = (Loop){.vertex = at, .parent = NO_INDEX, .region = NO_INDEX};
  }
  return nest->n_loops > 0;
}

static LoopSet loop_opened_by(const Nest *nest, guint vertex) {
  return nest->loop_at[vertex] == NO_INDEX ? 0 : (LoopSet)1 << nest->loop_at[vertex];
}

static LoopSet loops_around(const Nest *nest, guint at) {
  const Vertex *vertex = &nest->subject->vertices[at];
  LoopSet inside = loop_opened_by(nest, at);
  if (vertex_is(vertex, ROLE_LISTING))
    return 0;
  for (guint i = 0; i < vertex->node->n_src; i++)
    inside |= nest->inside[vertex->src[i]];
  for (guint i = first_closed_source(vertex); i < vertex->node->n_src; i++)
    inside &= ~loop_opened_by(nest, vertex->src[i]);
  return inside;
}

static guint innermost(const Nest *nest, LoopSet set) {
  guint best = NO_INDEX, depth = 0;
  for (guint i = 0; i < nest->n_loops; i++) {
    if ((set >> i & 1) && nest->loops[i].depth > depth) {
      best = i;
      depth = nest->loops[i].depth;
    }
  }
  return best;
}

/* A loop sits where the node that closes it does. Going from the root, outer loops come first. */
static void nest_loops_closed_by(Nest *nest, guint at) {
  const Vertex *vertex = &nest->subject->vertices[at];
  guint first = first_closed_source(vertex);
  guint outer = first == NO_INDEX ? NO_INDEX : innermost(nest, nest->inside[at]);
  for (guint i = first; i < vertex->node->n_src; i++) {
    guint loop = nest->loop_at[vertex->src[i]];
    if (loop == NO_INDEX || nest->loops[loop].depth > 0)
      continue;
    nest->loops[loop].parent = outer;
    nest->loops[loop].depth = outer == NO_INDEX ? 1 : nest->loops[outer].depth + 1;
    outer = loop;
  }
}

static void use_loop(Nest *nest, guint loop) {
  nest->loops[loop].has_boxes = TRUE;
  while (loop != NO_INDEX && !nest->loops[loop].is_used) {
    nest->loops[loop].is_used = TRUE;
    loop = nest->loops[loop].parent;
    if (loop != NO_INDEX)
      nest->loops[loop].n_used_children++;
  }
}

/* A counter's name starts with the letter of its axis. */
static Colour colour_of_counter(const char *name) {
  for (AxisType axis = 0; axis < N_AXIS_TYPES; axis++)
    if (axis_info(axis)->letter == name[0])
      return (Colour)g_ascii_strtoull(axis_info(axis)->colour + 1, NULL, 16);
  return 0x808890;
}

/* "R1<27", or "if L0 < 5". */
static char *loop_title(const Subject *subject, const Vertex *opener) {
  g_autofree char *first =
      opener->node->n_src > 0 ? trace_infix(subject->trace, opener->node->src[0], 24) : NULL;
  if (vertex_is(opener, ROLE_IF))
    return g_strjoin(" ", "if", first, NULL);
  g_autofree char *name = trace_infix(subject->trace, opener->id, 16);
  return g_strjoin("<", name, first, NULL);
}

static void add_to_title(Scene *scene, Region *region, const char *part) {
  gboolean fits = strlen(region->title) + strlen(part) <= MAX_TITLE_COLUMNS;
  if (!g_str_has_suffix(region->title, "…")) {
    g_autofree char *title = g_strjoin(" ", region->title, fits ? part : "…", NULL);
    region->title = scene_keep_text(scene, g_strchug(title));
  }
}

/* A loop that holds nothing but one other shares its region. */
static void add_region(Scene *scene, Nest *nest, Loop *loop) {
  const Loop *outer = loop->parent == NO_INDEX ? NULL : &nest->loops[loop->parent];
  if (outer != NULL && !outer->has_boxes && outer->n_used_children == 1) {
    loop->region = outer->region;
  } else {
    loop->region = scene->n_regions++;
    scene->regions[loop->region] =
        (Region){.title = "", .parent = outer != NULL ? outer->region : NO_INDEX};
  }
  const Vertex *opener = &nest->subject->vertices[loop->vertex];
  g_autofree char *title = loop_title(nest->subject, opener);
  add_to_title(scene, &scene->regions[loop->region], title);
  scene->regions[loop->region].colour =
      vertex_is(opener, ROLE_IF) ? colour_of_counter("I") : colour_of_counter(title);
}

static void add_regions(Scene *scene, Nest *nest, const guint *vertices) {
  g_autofree guint *loop_of_box = g_new(guint, scene->n_boxes);
  for (guint i = 0; i < scene->n_boxes; i++) {
    loop_of_box[i] = innermost(nest, nest->inside[vertices[i]]);
    if (loop_of_box[i] != NO_INDEX)
      use_loop(nest, loop_of_box[i]);
  }
  scene->regions = arena_array(scene->arena, Region, nest->n_loops);
  for (guint depth = 1; depth <= nest->n_loops; depth++)
    for (Loop *loop = nest->loops; loop < nest->loops + nest->n_loops; loop++)
      if (loop->is_used && loop->depth == depth)
        add_region(scene, nest, loop);
  for (guint i = 0; i < scene->n_boxes; i++)
    if (loop_of_box[i] != NO_INDEX)
      scene->boxes[i].region = nest->loops[loop_of_box[i]].region;
}

void loops_add_regions(Scene *scene, const Subject *subject, const guint *vertices) {
  g_autofree guint *loop_at = g_new(guint, subject->n_vertices);
  g_autofree LoopSet *inside = g_new(LoopSet, subject->n_vertices);
  Nest nest = {.subject = subject, .loop_at = loop_at, .inside = inside};
  if (!find_loops(&nest))
    return;
  for (guint at = 0; at < subject->n_vertices; at++)
    inside[at] = loops_around(&nest, at);
  for (guint at = subject->n_vertices; at-- > 0;)
    nest_loops_closed_by(&nest, at);
  add_regions(scene, &nest, vertices);
}

guint common_region(const Scene *scene, guint a, guint b) {
  while (a != b && a != NO_INDEX && b != NO_INDEX) {
    if (a > b)
      a = scene->regions[a].parent;
    else
      b = scene->regions[b].parent;
  }
  return a == b ? a : NO_INDEX;
}

/* Most of a kernel's nodes are index arithmetic and repeated lanes, which would bury the few that
 * matter. Folding hides them in three sweeps. The first, sources first, finds what could be text in
 * its users, and hashes each node's form so that lanes can be compared. The second keeps boxes for
 * the change, the selection, their paths to the root and whatever the user opened. The last, from
 * the root, decides each operand of each node that wires reach. */
#include "viz/compose/folding.h"

#include "core/base/hash.h"
#include "core/debug/dialects.h"
#include "core/trace/walk.h"

enum {
  MAX_FORMULA_SIZE = 48, /* nodes, written out as a tree */
  MIN_SHARED_USERS = 4,  /* from here on a leaf is named in each user instead of wired to it */
  MIN_ALIKE_LANES = 3,
};

typedef struct {
  guint formula_size; /* 0 unless it is a formula */
  guint64 form;       /* equal for lanes that are alike */
  gboolean foldable;  /* can be text in its users */
  gboolean boxed;     /* but is not to be */
  gboolean on_path;   /* from the focus or the selection to the root */
} Facts;

typedef struct {
  Subject *subject;
  Facts *facts;
  Fold *folds;
} Folder;

/* Classifying, sources first */

static guint formula_size(const Folder *folder, const Vertex *vertex) {
  Family family = vertex->traits->family;
  if (family == FAMILY_INDEX)
    return 1;
  if (family != FAMILY_ARITHMETIC && family != FAMILY_LANES)
    return 0;
  guint size = 1;
  for (guint i = 0; i < vertex->node->n_src; i++) {
    guint part = folder->facts[vertex->src[i]].formula_size;
    if (part == 0)
      return 0;
    if (i == 0 || family != FAMILY_LANES || vertex->src[i] != vertex->src[i - 1])
      size = MIN(size + part, MAX_FORMULA_SIZE + 1);
  }
  return size;
}

static gboolean has_foldable_sources(const Folder *folder, const Vertex *vertex) {
  for (guint i = 0; i < vertex->node->n_src; i++)
    if (!folder->facts[vertex->src[i]].foldable)
      return FALSE;
  return TRUE;
}

/* A kernel's buffer lies outside all of its loops, so a wire from it would cross the picture. */
static gboolean is_addressed(const Folder *folder, const Vertex *leaf) {
  const Vertex *user = leaf->n_users > 0 ? &folder->subject->vertices[leaf->users[0]] : NULL;
  return vertex_is(leaf, ROLE_DEFINITION) ||
         (user != NULL && vertex_is(user, ROLE_INDEX) && !vertex_is(leaf, ROLE_BUFFER));
}

static gboolean is_foldable(const Folder *folder, const Vertex *vertex, const Facts *facts) {
  if (vertex_is(vertex, ROLE_CONSTANT) || vertex_is(vertex, ROLE_LABEL))
    return TRUE;
  /* A loop that waits for other effects is the only way to reach them. */
  if (vertex->traits->family == FAMILY_INDEX)
    return has_foldable_sources(folder, vertex);
  if (facts->formula_size > 0)
    return facts->formula_size <= MAX_FORMULA_SIZE;
  gboolean is_leaf = vertex->node->n_src == 0 ||
                     ((vertex_is(vertex, ROLE_PARAMETER) || vertex_is(vertex, ROLE_BUFFER)) &&
                      has_foldable_sources(folder, vertex));
  return is_leaf && (vertex->n_users >= MIN_SHARED_USERS || is_addressed(folder, vertex));
}

/* Lanes differ in their indices and in which lane they pick, so neither counts. */
static guint64 form_of(const Folder *folder, const Vertex *vertex, const Facts *facts) {
  if (facts->formula_size > 0)
    return 1;
  guint64 form = hash_add(g_str_hash(vertex->node->op), g_str_hash(vertex->node->dtype));
  if (vertex->node->arg != NULL && !vertex_is(vertex, ROLE_PICK))
    form = hash_add(form, GPOINTER_TO_SIZE(vertex->node->arg));
  for (guint i = 0; i < vertex->node->n_src; i++)
    form = hash_add(form, folder->facts[vertex->src[i]].form);
  return form;
}

static void classify(Folder *folder, guint at) {
  const Vertex *vertex = &folder->subject->vertices[at];
  Facts *facts = &folder->facts[at];
  facts->formula_size = formula_size(folder, vertex);
  facts->foldable = is_foldable(folder, vertex, facts);
  facts->form = form_of(folder, vertex, facts);
  facts->boxed = vertex->mark != MARK_NONE && !vertex_is(vertex, ROLE_CONSTANT) &&
                 !moment_is_pass(folder->subject->moment);
  folder->folds[at].is_formula = facts->formula_size > 0;
}

/* Among several calls, what matters is how they are wired, so each one's body is text. */
static void fold_bodies(Folder *folder) {
  const Subject *subject = folder->subject;
  const ScheduleReader *reader = dialect_of(subject->trace)->schedules;
  g_autoptr(GArray) bodies = ids_new();
  for (guint at = 0; at < subject->n_vertices && reader->call != NULL; at++) {
    CallForm call;
    if (reader->call(subject->trace, subject->vertices[at].id, &call) && call.body != TRACE_NONE)
      ids_add(bodies, subject_find(subject, call.body));
  }
  for (guint i = 0; i < bodies->len && bodies->len > 1; i++)
    if (ids_at(bodies, i) != NO_INDEX)
      folder->facts[ids_at(bodies, i)].foldable = TRUE;
}

/* Keeping nodes out of the text */

static guint user_towards_root(const Folder *folder, const Vertex *vertex) {
  for (guint i = 0; i < vertex->n_users; i++)
    if (folder->subject->vertices[vertex->users[i]].changed)
      return vertex->users[i];
  return vertex->n_users > 0 ? vertex->users[0] : NO_INDEX;
}

static void box_path_to_root(Folder *folder, guint at) {
  for (; at != NO_INDEX; at = user_towards_root(folder, &folder->subject->vertices[at]))
    folder->facts[at].boxed = folder->facts[at].on_path = TRUE;
}

/* Arithmetic that is the graph's very result, and no index into something, is worth its boxes. */
static void box_results(Folder *folder) {
  guint count = folder->subject->n_vertices;
  g_autofree gboolean *is_result = g_new0(gboolean, count);
  is_result[count - 1] = TRUE;
  for (guint at = count; at-- > 0;) {
    const Vertex *vertex = &folder->subject->vertices[at];
    Facts *facts = &folder->facts[at];
    gboolean computes = facts->formula_size > 0 && vertex->traits->family != FAMILY_INDEX;
    if (!is_result[at] || !(computes || vertex_is(vertex, ROLE_SINK)))
      continue;
    facts->boxed = TRUE;
    for (guint i = 0; i < vertex->node->n_src; i++)
      is_result[vertex->src[i]] = TRUE;
  }
}

static void apply_openings(Folder *folder, const SceneRequest *request) {
  for (guint i = 0; i < request->n_openings; i++) {
    guint at = subject_find(folder->subject, request->openings[i].node);
    if (at == NO_INDEX)
      continue;
    Facts *facts = &folder->facts[at];
    if (request->openings[i].kind == OPEN_NODE && facts->foldable && !facts->boxed)
      facts->boxed = folder->folds[at].is_unfolded = TRUE;
    if (request->openings[i].kind == OPEN_OPERANDS)
      folder->folds[at].times_opened++;
  }
}

/* Folding, users first */

static OperandForm operand_form(const Folder *folder, guint user, guint source) {
  const Vertex *from = &folder->subject->vertices[source], *to = &folder->subject->vertices[user];
  const Facts *facts = &folder->facts[source];
  if (vertex_is(to, ROLE_LISTING) && from->users[0] != user)
    return OPERAND_LISTED;
  if (!facts->foldable)
    return OPERAND_WIRE;
  /* When a firing gives a constant that was there already, its earlier users are no part of it. */
  gboolean is_bystander = source == folder->subject->focus && !from->changed && !to->changed &&
                          !folder->facts[user].on_path;
  return facts->boxed && !is_bystander ? OPERAND_WIRE : OPERAND_TEXT;
}

typedef struct {
  guint example, count;
} LaneForm;

static LaneForm *lane_form_of(Folder *folder, GHashTable *lane_forms, guint lane) {
  guint64 *form = &folder->facts[lane].form;
  LaneForm *lane_form = g_hash_table_lookup(lane_forms, form);
  if (lane_form == NULL) {
    lane_form = g_new0(LaneForm, 1);
    lane_form->example = lane;
    g_hash_table_insert(lane_forms, form, lane_form);
  }
  return lane_form;
}

static void fold_lanes(Folder *folder, Operand *operands, guint count) {
  g_autoptr(GHashTable) lane_forms =
      g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
  for (Operand *lane = operands; lane < operands + count; lane++) {
    if (lane->form != OPERAND_WIRE)
      continue;
    LaneForm *lane_form = lane_form_of(folder, lane_forms, lane->vertex);
    lane_form->count++;
    if (folder->facts[lane->vertex].on_path && !folder->facts[lane_form->example].on_path)
      lane_form->example = lane->vertex;
  }
  for (Operand *lane = operands; lane < operands + count; lane++) {
    if (lane->form != OPERAND_WIRE || folder->facts[lane->vertex].on_path)
      continue;
    const LaneForm *lane_form = lane_form_of(folder, lane_forms, lane->vertex);
    if (lane_form->count >= MIN_ALIKE_LANES && lane_form->example != lane->vertex)
      *lane = (Operand){OPERAND_ALIKE, lane_form->example};
  }
}

static void fold_operands(Folder *folder, guint at) {
  const Vertex *vertex = &folder->subject->vertices[at];
  guint count = vertex->node->n_src;
  Operand *operands = arena_array(folder->subject->arena, Operand, count);
  for (guint i = 0; i < count; i++)
    operands[i] = (Operand){operand_form(folder, at, vertex->src[i]), vertex->src[i]};
  if (folder->folds[at].times_opened == 0 && vertex->traits->gathers && count >= MIN_ALIKE_LANES)
    fold_lanes(folder, operands, count);
  for (guint i = 0; i < count; i++)
    if (operands[i].form == OPERAND_WIRE)
      folder->folds[operands[i].vertex].is_drawable = TRUE;
  folder->folds[at].operands = operands;
}

const Fold *fold_graph(Subject *subject, const SceneRequest *request) {
  guint count = subject->n_vertices;
  g_autofree Facts *facts = g_new0(Facts, count);
  Folder folder = {subject, facts, arena_array(subject->arena, Fold, count)};
  for (guint at = 0; at < count; at++)
    classify(&folder, at);
  fold_bodies(&folder);
  box_results(&folder);
  box_path_to_root(&folder, subject->focus);
  box_path_to_root(&folder, subject_find(subject, request->selection));
  apply_openings(&folder, request);
  folder.folds[count - 1].is_drawable = TRUE;
  for (guint at = count; at-- > 0;)
    if (folder.folds[at].is_drawable)
      fold_operands(&folder, at);
  return folder.folds;
}

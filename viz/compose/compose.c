#include "viz/compose/compose.h"

#include "core/trace/replay.h"
#include "viz/compose/focus.h"
#include "viz/compose/label.h"
#include "viz/layout/layout.h"
#include "viz/scene/loops.h"

/* The sizes to try, in boxes. A neighbourhood starts at the last. */
static const guint BUDGETS[] = {10000, 200, FOCUS_BOXES};

typedef struct {
  const Subject *subject;
  const Fold *folds;
  const SceneRequest *request;
  const Schedules *schedules;
  const IdMap *numbers;
} Material;

Opening opening_of_row(const Row *row) {
  if (row->kind == ROW_MORE_USERS)
    return (Opening){row->node, OPEN_USERS};
  return (Opening){row->node, row->kind == ROW_MORE_OPERANDS ? OPEN_OPERANDS : OPEN_NODE};
}

static guint *count_hidden_users(const Material *material, const gboolean *shown) {
  guint count = material->subject->n_vertices;
  guint *hidden = g_new0(guint, count);
  g_autofree guint *last_user = g_new0(guint, count);
  for (guint user = 0; user < count; user++) {
    const Fold *fold = &material->folds[user];
    if (shown[user] || !fold->is_drawable)
      continue;
    for (guint i = 0; i < material->subject->vertices[user].node->n_src; i++) {
      guint source = fold->operands[i].vertex;
      if (fold->operands[i].form == OPERAND_WIRE && last_user[source] != user) {
        last_user[source] = user;
        hidden[source]++;
      }
    }
  }
  return hidden;
}

static gboolean has_marks(const Subject *subject) {
  for (guint at = 0; at < subject->n_vertices; at++)
    if (subject->vertices[at].mark != MARK_NONE)
      return TRUE;
  return FALSE;
}

/* Everything but positions. */
static Scene *draft_scene(const Material *material, guint budget) {
  const Subject *subject = material->subject;
  g_autofree gboolean *shown = focus_choose(subject, material->folds, material->request, budget);
  g_autofree guint *hidden_users = count_hidden_users(material, shown);
  g_autofree guint *box_of = g_new(guint, subject->n_vertices);
  g_autofree guint *vertices = g_new(guint, subject->n_vertices);
  Scene *scene = scene_new();
  for (guint at = 0; at < subject->n_vertices; at++) {
    box_of[at] = shown[at] ? scene->n_boxes : NO_INDEX;
    if (shown[at])
      vertices[scene->n_boxes++] = at;
  }
  scene->boxes = arena_array(scene->arena, Box, scene->n_boxes);
  scene->focus = box_of[subject->focus];
  scene->n_nodes = subject->n_vertices;
  scene->is_overview = material->request->whole && !has_marks(subject);
  Labeller labeller = {scene,
                       subject,
                       material->folds,
                       box_of,
                       hidden_users,
                       material->request->notes,
                       material->schedules,
                       material->numbers};
  for (guint i = 0; i < scene->n_boxes; i++)
    label_box(&labeller, vertices[i]);
  loops_add_regions(scene, subject, vertices);
  return scene;
}

static gboolean is_partial(const Material *material, const Scene *scene) {
  guint drawable = 0;
  for (guint at = 0; at < material->subject->n_vertices; at++)
    drawable += material->folds[at].is_drawable;
  return scene->n_boxes < drawable;
}

static void explain(Scene *scene, const Material *material, const GError *miss, gboolean is_plain) {
  g_autoptr(GString) notice = g_string_new(NULL);
  if (material->request->whole && is_partial(material, scene))
    g_string_printf(notice, "Showing the %u nodes nearest the change, of %u", scene->n_boxes,
                    scene->n_nodes);
  else if (is_plain)
    g_string_assign(notice, "Showing a plain layout");
  if (notice->len == 0)
    return;
  g_string_append_printf(notice, ": %s", miss != NULL ? miss->message : "the graph is too large");
  scene->notice = scene_keep_text(scene, notice->str);
}

static Scene *compose(const Material *material, Worker *layout, GCancellable *cancellable) {
  WorkerCall call = {"the layout", material->request->deadline_ms, cancellable};
  g_autoptr(GError) miss = NULL;
  guint last = G_N_ELEMENTS(BUDGETS) - 1, n_missed = NO_INDEX;
  for (guint i = material->request->whole ? 0 : last;; i++) {
    g_autoptr(Scene) scene = draft_scene(material, BUDGETS[i]);
    /* The same boxes would only miss again. */
    gboolean is_laid_out = scene->n_boxes < n_missed &&
                           layout_scene(scene, layout, &call, miss == NULL ? &miss : NULL);
    if (g_cancellable_is_cancelled(cancellable))
      return NULL;
    if (!is_laid_out && i == last)
      layout_scene_plainly(scene);
    if (is_laid_out || i == last) {
      explain(scene, material, miss, !is_laid_out);
      return g_steal_pointer(&scene);
    }
    n_missed = scene->n_boxes;
  }
}

static IdMap *number_nodes(const Trace *trace, const SceneRequest *request) {
  if (request->cache == NULL)
    return NULL;
  guint32 pass =
      moment_is_pass(request->moment) ? request->pass : replay_pass_of_step(trace, request->step);
  return numbering_at(request->cache->numbering, pass,
                      moment_step(trace, request->step, request->moment));
}

Scene *scene_compose(Trace *trace, const SceneRequest *request, Worker *layout,
                     GCancellable *cancellable) {
  g_autoptr(Subject) subject = subject_new(trace, request->step, request->moment);
  if (subject->n_vertices == 0)
    return scene_new();
  g_autoptr(TraceCache) cache =
      request->cache != NULL ? trace_cache_ref(request->cache) : trace_cache_new(trace);
  g_autoptr(IdMap) numbers = number_nodes(trace, request);
  Material material = {subject, fold_graph(subject, request), request,
                       trace_cache_map(cache)->schedules, numbers};
  return compose(&material, layout, cancellable);
}

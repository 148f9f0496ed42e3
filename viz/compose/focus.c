/* A budget of boxes is spent outwards from the change: first on the nodes that it marked, then on
 * their users and operands, breadth first. The selection and each opening come afterwards with
 * budgets of their own, so that opening something never pushes the change out of the picture. */
#include "viz/compose/focus.h"

enum { SELECTION_BOXES = 7, OPENED_BOXES = 4, OPENED_OPERANDS = 16, OPENED_USERS = 8 };

typedef struct {
  guint vertex;
  gboolean is_downstream; /* the seed, or a user of it at some remove */
} Visit;

/* A walk outwards from a seed, breadth first. */
typedef struct {
  const Subject *subject;
  const Fold *folds;
  gboolean *shown;
  GArray *queue; /* Visit */
  guint left;    /* how many more may be shown */
} Walk;

static gboolean show(Walk *walk, guint vertex, gboolean is_downstream) {
  if (walk->shown[vertex] || walk->left == 0 || !walk->folds[vertex].is_drawable)
    return FALSE;
  Visit visit = {vertex, is_downstream};
  g_array_append_val(walk->queue, visit);
  walk->shown[vertex] = TRUE;
  walk->left--;
  return TRUE;
}

static void show_operands(Walk *walk, guint vertex, guint most, gboolean only_marked) {
  const Vertex *vertices = walk->subject->vertices;
  for (guint i = 0; i < vertices[vertex].node->n_src && most > 0; i++) {
    Operand operand = walk->folds[vertex].operands[i];
    /* What the user unfolded is shown afterwards, so that it pushes nothing else out. */
    if (operand.form == OPERAND_WIRE && !walk->folds[operand.vertex].is_unfolded &&
        !(only_marked && vertices[operand.vertex].mark == MARK_NONE))
      most -= show(walk, operand.vertex, FALSE);
  }
}

static gboolean is_wired(const Walk *walk, guint source, guint user) {
  const Fold *fold = &walk->folds[user];
  for (guint i = 0; fold->is_drawable && i < walk->subject->vertices[user].node->n_src; i++)
    if (fold->operands[i].form == OPERAND_WIRE && fold->operands[i].vertex == source)
      return TRUE;
  return FALSE;
}

/* Users that the change rebuilt come before those that it left alone. */
static void show_users(Walk *walk, guint vertex, guint most) {
  const Vertex *source = &walk->subject->vertices[vertex];
  for (gboolean changed = TRUE; changed >= FALSE; changed--) {
    for (guint i = 0; i < source->n_users && most > 0; i++) {
      guint user = source->users[i];
      if (walk->subject->vertices[user].changed == changed && is_wired(walk, vertex, user))
        most -= show(walk, user, TRUE);
    }
  }
}

static void begin(Walk *walk, guint budget) {
  g_array_set_size(walk->queue, 0);
  walk->left = budget;
}

/* No one node may spend the budget, or a wide one would crowd out the path to the root. */
static void spread(Walk *walk) {
  guint fan = MAX(3, walk->left / 6);
  for (guint i = 0; i < walk->queue->len && walk->left > 0; i++) {
    Visit visit = g_array_index(walk->queue, Visit, i);
    if (visit.is_downstream)
      show_users(walk, visit.vertex, fan - 1);
    show_operands(walk, visit.vertex, fan, FALSE);
  }
}

static void show_change(Walk *walk, guint budget) {
  guint context = budget / 3;
  begin(walk, budget - context);
  show(walk, walk->subject->focus, TRUE);
  for (guint i = 0; i < walk->queue->len; i++)
    show_operands(walk, g_array_index(walk->queue, Visit, i).vertex, MAX(4, budget / 6), TRUE);
  walk->left += context;
  spread(walk);
}

static gboolean has_shown_user(const Walk *walk, guint vertex) {
  const Vertex *source = &walk->subject->vertices[vertex];
  for (guint i = 0; i < source->n_users; i++)
    if (walk->shown[source->users[i]])
      return TRUE;
  return FALSE;
}

/* An opening that the picture has moved away from does nothing. */
static void show_opened(Walk *walk, Opening opening) {
  guint vertex = subject_find(walk->subject, opening.node);
  if (vertex == NO_INDEX)
    return;
  begin(walk, opening.kind == OPEN_NODE ? OPENED_BOXES : G_MAXUINT);
  if (opening.kind == OPEN_NODE && has_shown_user(walk, vertex) && show(walk, vertex, FALSE))
    spread(walk);
  if (opening.kind == OPEN_OPERANDS && walk->shown[vertex])
    show_operands(walk, vertex, OPENED_OPERANDS, FALSE);
  if (opening.kind == OPEN_USERS && walk->shown[vertex])
    show_users(walk, vertex, OPENED_USERS);
}

static void show_all_opened(Walk *walk, const SceneRequest *request) {
  for (guint i = 0; i < request->n_openings; i++)
    show_opened(walk, request->openings[i]);
}

gboolean *focus_choose(const Subject *subject, const Fold *folds, const SceneRequest *request,
                       guint budget) {
  gboolean *shown = g_new0(gboolean, subject->n_vertices);
  guint drawable = 0;
  for (guint i = 0; i < subject->n_vertices; i++) {
    shown[i] = folds[i].is_drawable;
    drawable += shown[i] && !folds[i].is_unfolded;
  }
  /* Stubs that hide only a few boxes are not worth having. */
  if (drawable - drawable / 3 <= budget)
    return shown;
  memset(shown, 0, subject->n_vertices * sizeof *shown);
  g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(Visit));
  Walk walk = {subject, folds, shown, queue, 0};
  show_change(&walk, budget);
  show_all_opened(&walk, request);
  guint selection = subject_find(subject, request->selection);
  begin(&walk, SELECTION_BOXES);
  if (selection != NO_INDEX && show(&walk, selection, TRUE)) {
    spread(&walk);
    show_all_opened(&walk, request);
  }
  return shown;
}

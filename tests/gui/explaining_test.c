/* What the window tells a newcomer: the first screen, a pass as a whole, the loop nest and the
 * selection. */
#include "app/gui/graph/graph_view.h"
#include "tests/gui/desk.h"

static UopvizGraphView *await_graph(void) {
  GtkWidget *view = NULL;
  AWAIT((view = driver_find_type(UOPVIZ_TYPE_GRAPH_VIEW)) != NULL &&
        scene_view_is_current(UOPVIZ_SCENE_VIEW(view)));
  return UOPVIZ_GRAPH_VIEW(view);
}

static gboolean is_in_view(const UopvizSceneView *view, const Box *box) {
  Rect seen = camera_to_viewport_rect(view->camera, box->rect),
       room = rect_grown(view->viewport, 1);
  return seen.x >= room.x && seen.y >= room.y && seen.x + seen.width <= room.x + room.width &&
         seen.y + seen.height <= room.y + room.height;
}

TEST("/gui/explaining/the-first-screen-has-the-source-and-its-whole-graph") {
  g_autoptr(Desk) desk = desk_with_kernel(NULL, NULL);
  if (desk == NULL)
    return;
  UopvizSceneView *view = &await_graph()->base;
  driver_settle();
  g_assert_true(driver_shows("conv2d("));
  for (const Box *box = view->scene->boxes; box < view->scene->boxes + view->scene->n_boxes;
       box++) {
    g_assert_true(is_in_view(view, box));
    for (guint i = 0; i < box->n_rows; i++)
      g_assert_false(row_is_stub(&box->rows[i]));
  }
}

TEST("/gui/explaining/what-the-expander-did-takes-two-clicks") {
  g_autoptr(Desk) desk = desk_with_kernel(NULL, NULL);
  if (desk == NULL)
    return;
  driver_click("expander");
  AWAIT(driver_shows("firings · ") && driver_shows("vector") &&
        driver_find_text("expand_access") != NULL);
  driver_click("Loops");
  AWAIT(driver_shows("\n- ") && driver_shows("\n+ ") && driver_shows("for R"));
  driver_click("expand_access");
  AWAIT(g_strcmp0(uopviz_state_rule(desk_state(desk)) != NULL
                      ? uopviz_state_rule(desk_state(desk))->name
                      : NULL,
                  "expand_access") == 0);
}

TEST("/gui/explaining/the-nest-is-linked-and-the-selection-owns-the-inspector") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, WRONG_RULE);
  if (desk == NULL)
    return;
  driver_click("Loops");
  driver_press("Right");
  AWAIT(driver_shows("- out = a * 2 + 7\n+ out = a + 2 + 7") && driver_shows("twice_is_plus_two:"));
  driver_point_at(driver_find_type(g_type_from_name("UopvizLoopsPane")), 0.2, 0.05);
  driver_press_button(1);
  AWAIT(uopviz_state_node(desk_state(desk)) != TRACE_NONE && !driver_shows("twice_is_plus_two:"));
  driver_click("Deselect");
  AWAIT(driver_shows("twice_is_plus_two:"));
}

static const char *number_of_root(const UopvizGraphView *view) {
  const Scene *scene = view->base.scene;
  return strrchr(scene->boxes[scene->n_boxes - 1].details, '%');
}

TEST("/gui/explaining/a-rebuilt-node-keeps-its-number") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, WRONG_RULE);
  if (desk == NULL)
    return;
  UopvizGraphView *view = await_graph();
  g_autofree char *number = g_strdup(number_of_root(view));
  TraceId root = view->base.scene->boxes[view->base.scene->n_boxes - 1].node;
  driver_press("Right");
  AWAIT(view->shown.step == 1);
  g_assert_cmpuint(view->base.scene->boxes[view->base.scene->n_boxes - 1].node, !=, root);
  g_assert_cmpstr(number_of_root(view), ==, number);
}

static void assert_changes_stay_in_view(const char *example) {
  g_autoptr(Desk) desk = desk_new();
  if (desk == NULL)
    return;
  desk->window = driver_open(&(GuiLaunch){.source.path = example, .step = 0});
  UopvizGraphView *view = await_graph();
  driver_settle();
  guint changed = 0, out_of_view = 0;
  for (guint32 step = 1; step <= trace_n_steps(desk_trace(desk)); step++) {
    uopviz_state_move(desk_state(desk), step);
    AWAIT(view->shown.step == step);
    const Scene *scene = view->base.scene;
    for (const Box *box = scene->boxes; box < scene->boxes + scene->n_boxes; box++) {
      changed += box->mark != MARK_NONE;
      out_of_view += box->mark != MARK_NONE && !is_in_view(&view->base, box);
    }
  }
  g_assert_cmpuint(changed, >=, trace_n_steps(desk_trace(desk)));
  g_assert_cmpuint(out_of_view, ==, 0);
}

TEST("/gui/explaining/no-changed-node-is-out-of-view") {
  assert_changes_stay_in_view("example:conv");
  assert_changes_stay_in_view("example:attention");
}

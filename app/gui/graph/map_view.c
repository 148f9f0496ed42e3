#include "app/gui/graph/map_view.h"

struct _UopvizMapView {
  UopvizSceneView base;
};

G_DEFINE_FINAL_TYPE(UopvizMapView, uopviz_map_view, UOPVIZ_TYPE_SCENE_VIEW)

static void pick(UopvizSceneView *view, TraceId item) {
  g_signal_emit_by_name(view, "item-selected", item);
}

static void open_item(UopvizSceneView *view, const Box *box, const Row *row) {
  g_signal_emit_by_name(view, "item-opened", row != NULL ? row->node : box->node);
}

static void fold_back(UopvizSceneView *view) {
  g_signal_emit_by_name(view, "folded");
}

static char *describe(UopvizSceneView *view, TraceId item) {
  guint box = scene_find_box(view->scene, item);
  return box != NO_INDEX
             ? g_strconcat(view->scene->boxes[box].op, "\nDouble-click for its passes", NULL)
             : g_strdup("Click to see why there is a buffer here");
}

static void uopviz_map_view_class_init(UopvizMapViewClass *class) {
  GType type = G_TYPE_FROM_CLASS(class);
  class->parent_class.pick = pick;
  class->parent_class.open = open_item;
  class->parent_class.fold_back = fold_back;
  class->parent_class.describe = describe;
  g_signal_new("item-selected", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_UINT);
  g_signal_new("item-opened", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_UINT);
  g_signal_new("folded", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void uopviz_map_view_init(UopvizMapView *self) {
  self->base.has_minimap = TRUE;
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, "Kernel map",
                                 -1);
}

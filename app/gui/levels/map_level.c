/* The program as its kernels: the map, the list of kernels, and what there is to say of the chosen
 * box or wire. */
#include <math.h>

#include "app/gui/graph/map_view.h"
#include "app/gui/levels/levels.h"
#include "app/gui/model/mapping.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/progress.h"
#include "app/gui/widgets/snippet.h"
#include "app/gui/widgets/table.h"
#include "app/gui/wording.h"
#include "core/trace/walk.h"

struct _UopvizMapLevel {
  UopvizPane parent;
  UopvizSceneView *view;
  UopvizTable *kernels;
  GtkLabel *title, *summary;
  UopvizSnippet *details;
  GtkButton *go_button;
  UopvizJob *mapper, *explainer;
  const KernelMap *map;     /* the state's; NULL until it has been drawn */
  GArray *totals;           /* KernelTotals, without their names */
  GArray *opened;           /* the repeats that are unfolded */
  GArray *listed;           /* for each row of the list, its kernel's first box */
  gboolean seeks_selection; /* in the scene that is on its way */
  BufferCause cause;        /* of the chosen wire, without its reason */
};

G_DEFINE_FINAL_TYPE(UopvizMapLevel, uopviz_map_level, UOPVIZ_TYPE_PANE)

static char *name_box(const MapBox *box) {
  return wording_group(&(TraceGroup){box->name, box->kernel});
}

/* What is chosen */

static void offer(UopvizMapLevel *self, const char *verb) {
  gtk_widget_set_visible(GTK_WIDGET(self->go_button), verb != NULL);
  if (verb != NULL)
    gtk_button_set_label(self->go_button, verb);
}

/* For a program whose text is not in the trace. */
static char *list_origins(const Schedules *schedules) {
  enum { MAX_ORIGINS = 50 };
  g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(MAX_ORIGINS, NULL, TRUE);
  g_ptr_array_add(lines, "Scheduled at");
  for (guint32 i = 0; i < schedules->schedules->len && lines->len < MAX_ORIGINS; i++) {
    char *origin = schedule_at(schedules, i)->origin;
    if (origin != NULL && !g_ptr_array_find_with_equal_func(lines, origin, g_str_equal, NULL))
      g_ptr_array_add(lines, origin);
  }
  return lines->len > 1 ? g_strjoinv("\n  ", (GStrv)lines->pdata) : g_strdup("");
}

static void describe_program(UopvizMapLevel *self) {
  const Recipe *recipe = uopviz_state_document(uopviz_pane_state(self))->recipe;
  guint kernels = self->listed->len, calls = self->map->boxes->len;
  label_printf(self->title, "%u kernel%s, %u call%s", kernels, wording_plural(kernels), calls,
               wording_plural(calls));
  label_show(
      self->summary,
      calls == 0 ? "Nothing was scheduled or compiled."
      : calls == 1
          ? "Double-click the box for its passes."
          : "Double-click a box for its passes. Click a wire to see why its two kernels did not fuse.");
  g_autofree char *text =
      recipe != NULL ? g_strdup(recipe->source->text) : list_origins(self->map->schedules);
  uopviz_snippet_show(self->details, recipe != NULL ? wording_language_of(text) : NULL, text);
  offer(self, NULL);
}

static void append_times(GString *text, const KernelTotals *totals) {
  g_autofree char *each = format_milliseconds((gdouble)totals->nanoseconds / totals->calls / 1e6);
  g_autofree char *gflops = format_number(totals->gflops), *gbps = format_number(totals->gbps);
  g_string_append_printf(text, "%u call%s of %s", totals->calls, wording_plural(totals->calls),
                         each);
  if (totals->gflops > 0 || totals->gbps > 0)
    g_string_append_printf(text, " · %s GFLOP/s · %s GB/s", gflops, gbps);
  g_string_append_c(text, '\n');
}

static void describe_box(UopvizMapLevel *self, const MapBox *box) {
  g_autofree char *name = name_box(box);
  g_autoptr(GString) text = g_string_new(NULL);
  const KernelTotals *totals = totals_of_kernel(self->totals, box->kernel);
  if (totals != NULL)
    append_times(text, totals);
  label_show(self->title, name);
  label_printf(self->summary, "%s%s", text->str, box->origin != NULL ? box->origin : "");
  g_string_printf(text, "%s\n", box->formula);
  for (guint i = 0; i < box->ports->len; i++) {
    const MapPort *port = map_port(box, i);
    const ScheduleBuffer *buffer = map_buffer(self->map, port->buffer);
    g_autofree char *type = map_buffer_type(buffer);
    g_string_append_printf(text, "%s: %s  # %s %s\n", port->label, type,
                           port->writes ? "writes" : "reads",
                           g_str_equal(buffer->name, port->label) ? "it" : buffer->name);
  }
  if (box->options != NULL && *box->options != '\0' && !g_str_equal(box->options, "none"))
    g_string_append_printf(text, "# %s\n", box->options);
  uopviz_snippet_show(self->details, "uopviz-kernel", text->str);
  offer(self, box->group != TRACE_NONE ? "Open Its Passes" : NULL);
}

static void on_explained(gpointer owner, gpointer data, const GError *error) {
  UopvizMapLevel *self = owner;
  const Explaining *explaining = data;
  const BufferCause *cause = &explaining->cause;
  self->cause = (BufferCause){cause->pass, cause->step, cause->node};
  g_autofree char *verb = g_strdup_printf("Go to Step %u", cause->step);
  label_show(self->summary, cause->reason);
  offer(self, cause->step != TRACE_NONE   ? verb
              : cause->pass != TRACE_NONE ? "Go to the Pass"
                                          : NULL);
}

static void describe_wire(UopvizMapLevel *self, guint32 index) {
  const MapWire *wire = map_wire(self->map, index);
  const ScheduleBuffer *buffer = map_buffer(self->map, wire->buffer);
  g_autofree char *from = name_box(map_box(self->map, wire->from));
  g_autofree char *to = name_box(map_box(self->map, wire->to));
  g_autofree char *type = map_buffer_type(buffer);
  g_autofree char *text =
      g_strdup_printf("%s: %s\n# written by %s\n# read by %s", buffer->name, type, from, to);
  label_show(self->title, "Why There Is a Buffer");
  label_show(self->summary, "…");
  uopviz_snippet_show(self->details, "uopviz-kernel", text);
  offer(self, NULL);
  self->cause = (BufferCause){TRACE_NONE, TRACE_NONE, TRACE_NONE};
  explaining_start(self->explainer, uopviz_state_cache(uopviz_pane_state(self)), index,
                   on_explained);
}

static void select_item(UopvizMapLevel *self, TraceId id) {
  MapItem item = map_item_of(self->map, id);
  guint chosen = NO_ROW;
  self->view->selection = id;
  gtk_widget_queue_draw(GTK_WIDGET(self->view));
  uopviz_job_cancel(self->explainer);
  for (guint row = 0; item.kind == ITEM_BOX && row < self->listed->len; row++)
    if (map_box(self->map, ids_at(self->listed, row))->kernel == map_box(self->map, id)->kernel)
      chosen = row;
  uopviz_table_choose(self->kernels, chosen, NO_ROW);
  if (item.kind == ITEM_BOX)
    describe_box(self, map_box(self->map, item.index));
  else if (item.kind == ITEM_WIRE)
    describe_wire(self, item.index);
  else
    describe_program(self);
}

static void go_to_cause(UopvizMapLevel *self) {
  UopvizState *state = uopviz_pane_state(self);
  if (self->cause.step != TRACE_NONE)
    uopviz_state_jump(state, self->cause.step);
  else if (self->cause.pass != TRACE_NONE)
    uopviz_state_jump_to_pass(state, self->cause.pass);
}

/* Drawing */

/* Kernels are listed by number, whatever order they are called in. */
static int compare_kernels(gconstpointer first, gconstpointer second, gpointer map) {
  guint32 a = map_box(map, *(const guint32 *)first)->kernel,
          b = map_box(map, *(const guint32 *)second)->kernel;
  return (a > b) - (a < b);
}

static void list_kernels(UopvizMapLevel *self) {
  g_autoptr(IdMap) seen = id_map_new();
  g_array_set_size(self->listed, 0);
  for (guint32 i = 0; i < self->map->boxes->len; i++)
    if (map_box(self->map, i)->kernel != TRACE_NONE &&
        id_map_add(seen, map_box(self->map, i)->kernel, i))
      ids_add(self->listed, i);
  g_array_sort_with_data(self->listed, compare_kernels, (gpointer)self->map);
  uopviz_table_clear(self->kernels);
  for (guint i = 0; i < self->listed->len; i++) {
    const MapBox *box = map_box(self->map, ids_at(self->listed, i));
    const KernelTotals *totals = totals_of_kernel(self->totals, box->kernel);
    g_autofree char *origin = box->origin != NULL ? g_path_get_basename(box->origin) : g_strdup("");
    uopviz_table_add_count(self->kernels, box->kernel);
    uopviz_table_add_text(self->kernels, box->name);
    uopviz_table_add_time(self->kernels, totals != NULL ? (gdouble)totals->nanoseconds / 1e6 : 0);
    uopviz_table_add_text(self->kernels, origin);
    uopviz_table_add_text(self->kernels, box->formula);
  }
}

static void on_mapped(gpointer owner, gpointer data, const GError *error) {
  UopvizMapLevel *self = owner;
  const Mapping *mapping = data;
  g_clear_pointer(&self->totals, g_array_unref);
  self->totals = g_array_ref(mapping->totals);
  self->view->is_stale = FALSE;
  scene_view_show(self->view, mapping->scene, TRACE_NONE, FALSE);
  scene_view_say(self->view, mapping->scene->notice);
  guint sought = scene_find_box(mapping->scene, self->view->selection);
  if (self->seeks_selection && sought != NO_INDEX)
    scene_view_move_camera(
        self->view, camera_centred((Point){mapping->scene->width / 2,
                                           rect_centre(mapping->scene->boxes[sought].rect).y},
                                   self->view->camera.scale, self->view->viewport));
  if (self->seeks_selection)
    scene_view_reveal_selection(self->view);
  self->seeks_selection = FALSE;
  if (self->map != NULL)
    return;
  self->map = trace_cache_map(mapping->cache);
  list_kernels(self);
  select_item(self, self->view->selection);
}

static void draw(UopvizMapLevel *self) {
  mapping_start(self->mapper, uopviz_state_cache(uopviz_pane_state(self)), self->opened, on_mapped);
}

/* What the user does */

static void open_item(UopvizMapLevel *self, TraceId id) {
  MapItem item = map_item_of(self->map, id);
  if (item.kind == ITEM_BOX) {
    uopviz_state_jump_to_group(uopviz_pane_state(self), map_box(self->map, item.index)->group);
  } else if (item.kind == ITEM_WIRE) {
    go_to_cause(self);
  } else if (item.kind == ITEM_REPEAT) {
    ids_add(self->opened, item.index);
    draw(self);
  }
}

static void on_go(UopvizMapLevel *self) {
  if (self->map != NULL)
    open_item(self, self->view->selection);
}

static void on_folded(UopvizMapLevel *self) {
  g_array_set_size(self->opened, 0);
  draw(self);
}

/* A second click opens it. */
static void on_kernel_activated(UopvizMapLevel *self, guint row) {
  guint32 box = ids_at(self->listed, row);
  if (box == self->view->selection) {
    open_item(self, box);
    return;
  }
  select_item(self, box);
  for (guint i = 0; i < self->map->repeats->len; i++) {
    const MapRepeat *repeat = map_repeat(self->map, i);
    if (box >= repeat->first + repeat->length &&
        box < repeat->first + repeat->length * repeat->count)
      ids_add(self->opened, i);
  }
  self->seeks_selection = TRUE;
  draw(self);
}

static void on_filter_typed(UopvizMapLevel *self, GtkEditable *entry) {
  uopviz_table_filter(self->kernels, gtk_editable_get_text(entry));
}

static void fit(UopvizPane *pane) {
  scene_view_fit(UOPVIZ_MAP_LEVEL(pane)->view);
}

static void zoom(UopvizPane *pane, int steps) {
  scene_view_zoom(UOPVIZ_MAP_LEVEL(pane)->view, pow(SCENE_ZOOM_FACTOR, steps));
}

/* The pane */

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizMapLevel *self = UOPVIZ_MAP_LEVEL(pane);
  if (!(changes & CHANGED_RUN))
    return;
  self->map = NULL;
  self->view->is_stale = TRUE;
  uopviz_job_cancel(self->explainer);
  uopviz_job_cancel(self->mapper);
  uopviz_table_clear(self->kernels);
  if (changes & CHANGED_DOCUMENT) {
    self->view->selection = TRACE_NONE;
    g_array_set_size(self->opened, 0);
    scene_view_clear(self->view);
  }
  if (uopviz_state_trace(state) != NULL)
    draw(self);
}

static gboolean grab_focus(GtkWidget *widget) {
  return gtk_widget_grab_focus(GTK_WIDGET(UOPVIZ_MAP_LEVEL(widget)->view));
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UopvizMapLevel *self = UOPVIZ_MAP_LEVEL(pane);
  self->mapper = uopviz_state_new_job(state, self, JOB_WAITS);
  self->explainer = uopviz_state_new_job(state, self, JOB_WAITS);
  widget_dim_while_slow(self->view, self->mapper);
}

static void finalize(GObject *object) {
  UopvizMapLevel *self = UOPVIZ_MAP_LEVEL(object);
  g_clear_pointer(&self->totals, g_array_unref);
  g_array_unref(self->opened);
  g_array_unref(self->listed);
  G_OBJECT_CLASS(uopviz_map_level_parent_class)->finalize(object);
}

static void uopviz_map_level_class_init(UopvizMapLevelClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->grab_focus = grab_focus;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  UOPVIZ_PANE_CLASS(class)->fit = fit;
  UOPVIZ_PANE_CLASS(class)->zoom = zoom;
  g_type_ensure(UOPVIZ_TYPE_MAP_VIEW);
  TEMPLATE(class, UopvizMapLevel, "map-level", CHILD(view), CHILD(kernels), CHILD(title),
           CHILD(summary), CHILD(details), CHILD(go_button), HANDLER(select_item),
           HANDLER(open_item), HANDLER(on_folded), HANDLER(on_go), HANDLER(on_kernel_activated),
           HANDLER(on_filter_typed));
}

static void uopviz_map_level_init(UopvizMapLevel *self) {
  self->opened = ids_new();
  self->listed = ids_new();
  gtk_widget_init_template(GTK_WIDGET(self));
}

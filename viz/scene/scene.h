/* A picture of a graph, chosen, folded and laid out, as plain geometry. Sources are above their
 * users. Text is set on a fixed grid, so a scene is the same whatever fonts are installed.
 *
 * A scene is reference counted and never changes once it is built, so threads may share it. */
#pragma once

#include "viz/scene/rect.h"
#include "viz/scene/theme.h"

/* In pixels at natural size. */
enum {
  CELL_WIDTH = 7,
  SMALL_CELL_WIDTH = 6,
  HEADER_HEIGHT = 22,
  ROW_HEIGHT = 16,
  BOX_PADDING = 7,
  BADGE_WIDTH = 17,
  PORT_HEIGHT = 14,
  REGION_TITLE_HEIGHT = 18,
};

typedef enum {
  ROW_PLAIN,         /* the argument, or what the node computes */
  ROW_CHANGE,        /* what the node was, or is about to be */
  ROW_NOTE,          /* from the request's notes */
  ROW_OPERAND,       /* an operand, folded to text */
  ROW_STUB,          /* an operand that is beyond the picture */
  ROW_MORE_OPERANDS, /* stands for several */
  ROW_MORE_USERS,
} RowKind;

/* A line of text in a box. */
typedef struct {
  RowKind kind;
  const char *key, *text;
  TraceId node; /* the operand, or else the box's own node */
  Mark mark;
} Row;

/* Where a wire enters a box. */
typedef struct {
  guint source;    /* a box */
  const char *key; /* which operands it is; empty if there is only one */
  TraceId node;    /* what a click on its wire selects; TRACE_NONE if nothing */
} Port;

typedef struct {
  Rect rect;
  TraceId node, twin;       /* see Vertex; in a kernel map, the box's own number */
  const char *op, *details; /* the header: the op, then its type and id */
  const char *name;         /* what it says from afar, in place of its op; or NULL */
  Family family;
  Mark mark;
  gboolean stacked; /* stands for several lanes that are alike */
  guint region;     /* the innermost; NO_INDEX if none */
  guint key_columns;
  guint n_rows, n_ports;
  Row *rows;
  Port *ports;
} Box;

/* Goes from one rank to the next: down, across in a curve, and down again. A value that is used
 * further on takes several, which all of its users share. */
typedef struct {
  Point from, to;
  gdouble bend_top, bend_bottom;
  guint source, user; /* boxes; `user` is NO_INDEX if this one ends between boxes */
  guint previous;     /* the wire that it continues, or NO_INDEX */
  const char *key;    /* these two are its port's, if it ends at one */
  TraceId node;
} Wire;

/* A loop, or several that hold just the same boxes. */
typedef struct {
  Rect rect;
  const char *title;
  Colour colour;
  guint parent; /* which comes before it; NO_INDEX if none */
} Region;

typedef struct {
  gdouble width, height;
  Box *boxes; /* sources first */
  Wire *wires;
  Region *regions;
  guint n_boxes, n_wires, n_regions;
  guint focus;          /* the box at the point of change; NO_INDEX only in an empty scene */
  guint n_nodes;        /* in the whole graph */
  gboolean is_overview; /* it has no change to show, so it opens whole if it can then be read */
  const char *notice;   /* why this is less than was asked for, or NULL */
  Arena *arena;
} Scene;

Scene *scene_new(void);
Scene *scene_ref(Scene *scene);
void scene_unref(Scene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scene, scene_unref)

/* A copy that lives as long as the scene, fit to be drawn. */
const char *scene_keep_text(Scene *scene, const char *text);
const char *scene_keep_shortened(Scene *scene, const char *text, guint columns);

/* NO_INDEX if there is none. */
guint scene_find_box(const Scene *scene, TraceId node);
guint scene_box_at(const Scene *scene, Point point);
/* The node of the nearest wire within `reach` that has one, or TRACE_NONE. */
TraceId scene_wire_at(const Scene *scene, Point point, gdouble reach);
/* Gives the box the size that its header, rows and ports need. */
void box_measure(Box *box);

Rect box_row_rect(const Box *box, guint row);
/* NULL in the header. */
const Row *box_row_at(const Box *box, Point point);

/* How many cells of the grid `text` takes. */
guint text_columns(const char *text);
guint character_columns(gunichar character);
/* The end of the longest start of `text` that fits. */
const char *text_fitting_end(const char *text, guint columns);
/* With an ellipsis if it does not fit. Free it. */
char *text_shortened(const char *text, guint columns);

static inline gboolean row_is_stub(const Row *row) {
  return row->kind >= ROW_STUB;
}

static inline gdouble port_width(const Port *port) {
  return 14 + SMALL_CELL_WIDTH * text_columns(port->key);
}

static inline Rect wire_bounds(const Wire *wire) {
  return rect_grown(rect_union((Rect){wire->from.x, wire->from.y}, (Rect){wire->to.x, wire->to.y}),
                    1);
}

static inline gdouble region_title_width(const Region *region) {
  return 10 + SMALL_CELL_WIDTH * text_columns(region->title);
}

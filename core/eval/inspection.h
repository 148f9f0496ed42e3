/* The value of each node of a graph at chosen turns of its loops, as a debugger would show them
 * when stopped there. It does a bounded amount of work, and leaves out what that does not reach. */
#pragma once

#include "core/eval/evaluator.h"

/* Something that the user can set. */
typedef struct {
  char *name;
  Node *node;
  gint64 min, max, value;
} Coordinate;

typedef struct {
  /* A coordinate's name to its gint64. Others are at their least; a value is clamped to its range.
   */
  GHashTable *settings;
  /* The inputs, the variables, and what neither gives. Nothing else of it is used. */
  const World *world;
  /* If not NULL, a graph whose ASSIGNs say what earlier kernels have left in their buffers. */
  Node *schedule;
} Viewpoint;

typedef struct {
  GArray *coordinates; /* Coordinate */
  GHashTable *values;  /* a Node to a GArray of Cell: its lanes, or some elements of a tensor */
  char *problem;       /* why some values are missing, or NULL */
} Inspection;

/* The coordinate that picks which elements of each tensor are shown. */
#define ELEMENT_COORDINATE "element"
enum { SHOWN_ELEMENTS = 4 };

Inspection *inspection_new(Node *root, const Viewpoint *viewpoint);
void inspection_free(Inspection *inspection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inspection, inspection_free)

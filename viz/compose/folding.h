/* Decides, for each operand in a graph, whether it is a wire from another box or is folded away. */
#pragma once

#include "viz/compose/compose.h"

typedef enum {
  OPERAND_WIRE,
  OPERAND_TEXT,   /* a constant, index arithmetic or a shared leaf, written in its user's box */
  OPERAND_ALIKE,  /* a lane with the same form as another, which stands for it */
  OPERAND_LISTED, /* an instruction of a LINEAR that is reached through its users anyway */
} OperandForm;

typedef struct {
  OperandForm form;
  guint vertex; /* for OPERAND_ALIKE, the one that stands for it */
} Operand;

typedef struct {
  gboolean is_formula;  /* only constants and counters are under it */
  gboolean is_drawable; /* wires lead from it to the root, so the whole picture has a box for it */
  gboolean is_unfolded; /* it would be text, but for OPEN_NODE */
  guint times_opened;   /* by OPEN_OPERANDS */
  Operand *operands;    /* if it is drawable */
} Fold;

/* One for each vertex. They belong to the subject. */
const Fold *fold_graph(Subject *subject, const SceneRequest *request);

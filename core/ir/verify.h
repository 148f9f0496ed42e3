/* The verifier: what makes one node well formed, and a graph fit for a stage. */
#pragma once

#include "core/ir/node.h"

/* Why `spec` is not a well-formed node, or NULL. Its sources are taken to be well formed. */
const char *verify_spec(const NodeSpec *spec);

/* Fails with ERROR_COMPILE, naming the node and the fault. */
gboolean verify_graph(Node *root, Stage stage, GError **error);
/* The same, for one of many graphs of a store. Nodes never change, so each is checked once for a
 * stage: `fit` starts empty, and keeps by id the stages that each node was found fit for. */
gboolean verify_graph_again(GByteArray *fit, Node *root, Stage stage, GError **error);

/* What a rule file does to the list of passes. Private to the rule book. */
#pragma once

#include "core/rewrite/pass.h"
#include "core/rewrite/rule_parser.h"

typedef enum { EDIT_ADD, EDIT_MOVE, EDIT_DROP } EditKind;

typedef struct {
  EditKind kind;
  Pass pass;          /* only its name, but for EDIT_ADD */
  const char *anchor; /* the pass that it goes next to, or NULL */
  gboolean goes_after;
  Span name_span, anchor_span, sets_span;
} PassEdit;

/* Reads what follows the word `pass`, `move` or `drop`. Of a pass that is one transform, such as
 * `linearize: linearize()`, it also fills in the parser's rule. */
gboolean parse_pass_edit(RuleParser *parser, Span span, PassEdit *edit);

/* `passes` holds Pass. The position of one, or -1 with an error that suggests another. */
gint pass_list_find(const GArray *passes, const char *name, GError **error);
gboolean pass_list_apply(GArray *passes, const PassEdit *edit, const Source *source,
                         gboolean builtin, GError **error);

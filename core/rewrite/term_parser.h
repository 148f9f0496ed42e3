/* What parse_term.c, parse_call.c and parse_list.c share. Private to the loader. */
#pragma once

#include "core/rewrite/rule_parser.h"

Term *new_term(RuleParser *parser, TermKind kind, gboolean numeric, Span span);
Term *number_term(RuleParser *parser, Number number, Span span);
Term *op_term(RuleParser *parser, Op op, Span span);
/* Gives NULL for a NULL operand, so that errors pass through. */
Term *with_operands(RuleParser *parser, Term *term, const Term *const *operands, guint count);
Term *with_parsed(RuleParser *parser, Term *term, const Expr *const *operands, guint count,
                  gboolean numeric);

/* Whether the pattern, a `let` or a comprehension has given this name. */
gboolean rule_has_name(const RuleParser *parser, const char *name);
gboolean term_is_constant_name(const Rule *rule, const Term *term);
/* A node that is there already, and so can be asked about. */
const Term *parse_subject(RuleParser *parser, const Expr *expr);

const Term *call_term(RuleParser *parser, const Expr *expr, gboolean numeric);
/* A TERM_BUILD. The call's keywords are the op's argument. */
const Term *build_term_of(RuleParser *parser, Op op, const CallExpr *call, Span span);

const Term *parse_list(RuleParser *parser, const Expr *expr, gboolean numeric);
/* The list of these items, some of which may be starred lists. */
const Term *display_term(RuleParser *parser, const Expr *const *items, guint count, Span span,
                         gboolean numeric);
/* From its clause at position `clause` on. */
const Term *comprehension_term(RuleParser *parser, const Expr *expr, guint clause,
                               gboolean numeric);
const Term *subscript_term(RuleParser *parser, const Expr *expr, gboolean numeric);

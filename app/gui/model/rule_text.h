/* Finding rules in a text by its layout alone, so that it works on one that does not load. */
#pragma once

#include <glib.h>

/* Of the rule that begins on this line, or NULL. Free it. */
char *rule_text_name(const char *line);
/* Of the rule that line `number`, from 0, belongs to or describes; or NULL. Free it. */
char *rule_text_name_at(const char *text, guint number);
/* Whether it holds a rule, as no kernel can. */
gboolean rule_text_recognize(const char *text);

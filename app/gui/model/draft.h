/* The recipe as the user is changing it, to ask "what if", and the files that its texts came from.
 * A text is known by its name. */
#pragma once

#include "app/document/document.h"
#include "core/syntax/source.h"

/* The name of a new kernel, until it is saved. */
#define UNTITLED_KERNEL "untitled.uop"

typedef struct {
  Recipe *recipe;      /* what to compile next */
  Recipe *original;    /* what to revert to */
  GHashTable *paths;   /* a text's name to its file. Never a path that only a trace names */
  GHashTable *filed;   /* an edited text's name to what its own file holds */
  Recipe *traced;      /* what the last saved trace holds, or NULL */
  GHashTable *unsaved; /* the names of texts with edits that neither holds */
} Draft;

Draft *draft_new(const Recipe *recipe);
void draft_free(Draft *draft);

/* Takes over what compiling has filled in, such as the built-in rules. */
void draft_adopt(Draft *draft, const Recipe *resolved);

/* For a draft that has no edits to lose, and has adopted another recipe. */
void draft_forget_edits(Draft *draft);

/* What to call a text: the last part of its file's name, or of its own. Free it. */
char *draft_title(const Draft *draft, const char *name);
/* The kernel, a file of user rules or a built-in one; NULL if there is none of that name. */
const TextFile *draft_find_text(const Draft *draft, const char *name);
/* The user's, or the name for a first one, and then the built-in ones. */
GStrv draft_list_rule_files(const Draft *draft);
/* What the user typed. An unknown name starts a file of user rules. Returns whether it is new. */
gboolean draft_edit_text(Draft *draft, const char *name, const char *text);
/* What the text's own file now holds. */
void draft_set_text(Draft *draft, const char *name, const char *text);
/* For a kernel that has no file. */
void draft_rename_kernel(Draft *draft, const char *name);
/* Whether it has edits that its own file lacks. */
gboolean draft_is_edited(const Draft *draft, const char *name);
/* A trace has been saved with that recipe. */
void draft_note_traced(Draft *draft, const Recipe *recipe);

/* The text that a message such as "conv.uop:3:7: …" points into, or NULL. */
const TextFile *draft_locate(const Draft *draft, const char *message, Position *position);

void draft_disable_rule(Draft *draft, const char *rule);
/* Each may be NULL, for the default. */
void draft_retarget(Draft *draft, const char *target, const char *backend, const char *options);
/* Hands over the recipe that it had, so that this can be undone. */
Recipe *draft_replace(Draft *draft, const Recipe *recipe);

/* How it differs from the original, as "without div_div, conv.uop edited"; NULL if it does not. */
char *draft_describe(const Draft *draft);

/* Everything that decides a compilation and its run. A trace carries its recipe, with the target
 * and the options as they were resolved, so that it reruns on another machine. */
#pragma once

#include <glib.h>

typedef struct {
  char *name;
  char *text;
} TextFile;

TextFile *text_file_new(const char *name, const char *text);
void text_file_free(TextFile *file);

typedef struct {
  TextFile *source;         /* a kernel or IR text */
  GPtrArray *user_rules;    /* TextFile */
  GPtrArray *builtin_rules; /* TextFile; empty means those of this release */
  GPtrArray *disabled;      /* the names of rules */
  guint32 skipped_step;     /* one firing that does not happen, or 0 */
  char *stop_after;         /* a pass, or NULL */

  char *target, *backend;     /* NULL picks one to suit the other */
  char *options;              /* NULL is "auto" */
  GHashTable *kernel_options; /* a kernel's number, as text, to its own options */
  gboolean fast_math, scalarize, decompose;

  /* What the options came to, by kernel like `kernel_options`. They count only while the rest of
   * the recipe still has the fingerprint that they were resolved for. */
  GHashTable *resolved_options;
  char *resolved_for;

  guint64 seed;
  gboolean seed_given;
  GHashTable *settings; /* a variable's name to its value, as text */
  GHashTable *inputs;   /* a buffer's name to an InputFile */
} Recipe;

typedef struct {
  char *path;
  GBytes *npy; /* NULL if it was left out of a saved trace */
} InputFile;

Recipe *recipe_new(void);
Recipe *recipe_copy(const Recipe *recipe);
void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)

/* Takes over whatever `changes` sets, and keeps the rest. */
void recipe_overlay(Recipe *recipe, const Recipe *changes);
void recipe_overlay_rule_files(Recipe *recipe, const Recipe *changes);
void recipe_set_source(Recipe *recipe, const char *name, const char *text);
void recipe_set_input(Recipe *recipe, const char *name, const char *path, GBytes *npy);
/* The `--opt` list of one kernel. */
const char *recipe_options_for(const Recipe *recipe, guint kernel);
void recipe_set_options_for(Recipe *recipe, guint kernel, const char *options);

/* Forgets the resolved options if the source, the target or the options have changed since. */
void recipe_refresh_resolved(Recipe *recipe);

GBytes *recipe_encode(const Recipe *recipe);
/* Safe on any bytes. */
Recipe *recipe_decode(GBytes *bytes, GError **error);

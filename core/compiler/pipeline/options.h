/* The command-line options that make up a recipe. Examples and rules' examples use them too. */
#pragma once

#include "core/program/recipe.h"

/* Fills `recipe`, which must outlive the parse. */
GOptionGroup *recipe_option_group(Recipe *recipe);

/* `options` as a shell would split them. They may be a stranger's, so none may name a file. */
gboolean recipe_parse_options(Recipe *recipe, const char *options, GError **error);

/* The same for those that the source lists after "# options: ", as an example does. */
gboolean recipe_take_commented_options(Recipe *recipe, GError **error);

/* Reads a rule file, however it was saved, into the user's rules. */
gboolean recipe_add_rule_file(Recipe *recipe, const char *path, GError **error);

/* The names of the built-in examples, sorted. */
GStrv example_names(void);
/* The comment on the first line of one of those. */
char *example_description(const char *name);
/* A built-in example, with the options that its text asks for. */
Recipe *example_recipe(const char *name, GError **error);

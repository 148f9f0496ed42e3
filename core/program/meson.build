sources = files(
  'array.c',
  'memory.c',
  'npy.c',
  'program.c',
  'recipe.c',
  'recipe_encoding.c',
  'target.c',
)

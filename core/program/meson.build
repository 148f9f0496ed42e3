sources = files(
  'array.c',
  'lone_kernel.c',
  'memory.c',
  'npy.c',
  'packing.c',
  'program.c',
  'recipe.c',
  'recipe_encoding.c',
  'target.c',
)

folder_files = [
  'algebra.rules',
  'conditions.rules',
  'division.rules',
  'fast_math.rules',
  'identities.rules',
  'loops.rules',
  'memory.rules',
  'vectors.rules',
]

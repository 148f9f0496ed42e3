# Within a rule set, the rules of an earlier file win.
folder_files = [
  'identities.rules',
  'algebra.rules',
  'division.rules',
  'conditions.rules',
  'fast_math.rules',
  'loops.rules',
  'memory.rules',
  'vectors.rules',
]

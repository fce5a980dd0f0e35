library_sources += files(
  'choice.c',
  'describe.c',
  'filter.c',
  'job.c',
  'lookahead.c',
  'mapping_tree.c',
  'repair.c',
  'run.c',
  'sites.c',
  'spaces.c',
  'stacks.c',
)

library_sources += files(
  'fields.c',
  'frame.c',
  'module.c',
  'profile.c',
  'stack_path.c',
  'tally.c',
)

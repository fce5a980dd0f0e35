library_sources += files(
  'fields.c',
  'frame.c',
  'module.c',
  'profile.c',
  'tally.c',
)

library_sources += files(
  'frame.c',
  'module.c',
  'profile.c',
)

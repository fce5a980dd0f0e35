library_sources += files(
  'columns.c',
  'libraries.c',
  'profile.c',
  'tables.c',
)

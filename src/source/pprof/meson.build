library_sources += files(
  'source.c',
  'tables.c',
)

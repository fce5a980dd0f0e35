library_sources += files(
  'header.c',
  'records.c',
)

library_sources += files(
  'report.c',
  'source.c',
)

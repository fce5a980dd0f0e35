library_sources += files(
  'reader.c',
  'source.c',
)

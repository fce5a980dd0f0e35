library_sources += files(
  'frames.c',
  'grammar.c',
  'source.c',
)

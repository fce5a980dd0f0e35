library_sources += files(
  'options.c',
  'perf.c',
  'samples.c',
)

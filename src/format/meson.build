library_sources += files(
  'perf.c',
)

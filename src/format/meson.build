library_sources += files(
  'listing.c',
  'perf.c',
)

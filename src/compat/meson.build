library_sources += files(
  'harvey.c',
  'nacl.c',
  'nacl_counts.c',
  'redox.c',
)

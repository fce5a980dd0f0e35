library_sources += files(
  'advice.c',
  'copy_size.c',
  'diagnosis.c',
  'report.c',
)

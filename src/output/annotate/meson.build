library_sources += files(
  'line_counts.c',
  'source_texts.c',
)

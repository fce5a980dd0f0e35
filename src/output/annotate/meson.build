library_sources += files(
  'annotation.c',
  'disassembly.c',
  'line_counts.c',
  'objdump.c',
  'page.c',
  'report.c',
  'source_texts.c',
  'view.c',
)

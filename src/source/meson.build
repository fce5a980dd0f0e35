library_sources += files(
  'code_layout.c',
  'folded.c',
  'formats.c',
  'image.c',
  'named_module.c',
)

subdir('perf')
subdir('gdb')
subdir('core')
subdir('redox')
subdir('harvey')
subdir('oprofile')
subdir('pprof')
subdir('script')

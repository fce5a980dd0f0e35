library_sources += files(
  'folded.c',
  'formats.c',
)

subdir('perf')
subdir('gdb')
subdir('core')
subdir('redox')
subdir('harvey')
subdir('oprofile')

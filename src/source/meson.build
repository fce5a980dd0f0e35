library_sources += files(
  'formats.c',
)

subdir('perf')
subdir('gdb')
subdir('core')
subdir('redox')
subdir('harvey')
subdir('oprofile')

library_sources += files(
  'board.c',
  'description.c',
  'firmware.c',
  'link.c',
  'pcsr.c',
  'registers.c',
  'sampler.c',
  'session.c',
  'snapshot.c',
  'threads.c',
)

library_dependencies += dependency('expat')

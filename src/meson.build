# Each folder adds its own files, and the libraries that it needs.
library_sources = [viewer_source]
library_dependencies = []

subdir('base')
subdir('model')
subdir('arch')
subdir('object')
subdir('unwind')
subdir('symbolize')
subdir('format')
subdir('source')
subdir('output')
subdir('pipeline')
subdir('compat')

core = static_library(
  'profmill-core',
  library_sources,
  include_directories: includes,
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core_dependency = declare_dependency(
  link_with: core,
  include_directories: includes,
  dependencies: library_dependencies,
)

subdir('cli')

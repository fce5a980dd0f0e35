# Unit tests are cmocka programs. Each folder adds its files, one program to a file.
cmocka = dependency('cmocka', required: false)
oracles = [dependency('libdw'), dependency('libelf')]
unit_tests = []

subdir('unit/base')
subdir('unit/names')
subdir('unit/unwind')

if cmocka.found()
  foreach source : unit_tests
    name = import('fs').stem(source)
    test(name, executable(name, source, dependencies: [core_dependency, cmocka, oracles]))
  endforeach
endif

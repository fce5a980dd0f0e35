# With libFuzzer these are fuzzers. Otherwise they replay the files that they are given.
libfuzzer = get_option('libfuzzer')
driver = libfuzzer ? [] : files('replay.c')

fuzzers = {}
foreach name : ['dwarf', 'elf', 'gdb', 'jitdump', 'listing', 'perf_map', 'symbols', 'unwind']
  fuzzers += {name: [name + '.c', []]}
endforeach
foreach name : ['core', 'folded', 'harvey', 'oprofile', 'perf', 'pprof', 'redox', 'script']
  fuzzers += {name: ['source.c', ['-DFORMAT="@0@"'.format(name)]]}
endforeach

foreach name, recipe : fuzzers
  executable(
    name,
    recipe[0],
    driver,
    c_args: recipe[1],
    dependencies: core_dependency,
    link_args: libfuzzer ? ['-fsanitize=fuzzer'] : [],
    build_by_default: libfuzzer or get_option('b_sanitize') != 'none',
  )
endforeach

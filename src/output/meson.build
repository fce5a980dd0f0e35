library_sources += files(
  'amount.c',
  'backtrace.c',
  'call_tree.c',
  'folded.c',
  'formats.c',
  'health.c',
  'html.c',
  'pprof.c',
  'ranking.c',
  'script.c',
  'script_json.c',
  'svg.c',
  'top.c',
  'tree_order.c',
  'usage.c',
)

subdir('annotate')
subdir('diff')
subdir('doctor')
subdir('firefox')
subdir('perf')

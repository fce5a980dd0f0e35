library_sources += files(
  'comparison.c',
  'graphs.c',
  'lines.c',
  'matching.c',
  'quantiles.c',
  'report.c',
  'statistics.c',
  'verdicts.c',
)

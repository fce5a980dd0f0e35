foreach name : ['records', 'stacks']
  executable(name, name + '.c', include_directories: public_includes, link_with: shared)
endforeach

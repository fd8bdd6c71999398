# dependency('cuda'), with and without `modules:`, and one for each product.

libraries = pin['libraries'][0]
# Meson gives a library that it found a run path in the build tree, and none once installed.
found_libraries = []
if import('fs').is_dir(pin['preload'][0])
  found_libraries += cpp.find_library('preload', dirs: pin['preload'][0])
endif
found_libraries += cpp.find_library('cudart', dirs: libraries)
include_flags = ['-I' + pin['include'][0]]
# On Linux, links in the prefix lead to CUDA 13's folder for Thrust and CUB.
if windows and import('fs').is_dir(pin['include'][0] / 'cccl')
  include_flags += '-I' + pin['include'][0] / 'cccl'
endif
base = declare_dependency(
  compile_args: include_flags,
  dependencies: found_libraries,
  sources: setup_is_sound,
  # DT_RPATH wins over LD_LIBRARY_PATH, and DT_RUNPATH does not.
  link_args: windows ? [] : ['-Wl,--disable-new-dtags', '-L' + libraries, '-L' + libraries / 'stubs'],
  variables: {'prefix': root, 'nvcc': pin['nvcc'][0]},
  version: version,
)

link_flags = {}
foreach component : pin['toolkit_components'] + pin['products']
  flags = []
  foreach file : pin['links.' + component]
    flags += windows ? libraries / file : '-l:' + file
  endforeach
  link_flags += {component: flags}
endforeach

# Meson does not tell us which modules were named, so this has all; checks.py checks the names.
all_flags = pin['driver_flags']
foreach component : pin['toolkit_components']
  all_flags += link_flags[component]
endforeach
cuda_dep = declare_dependency(dependencies: base, link_args: all_flags, version: version)
meson.override_dependency('cuda', cuda_dep)

foreach product : pin['known_products']
  if product in pin['products']
    found = declare_dependency(
      dependencies: base,
      link_args: link_flags[product],
      version: pin['version.' + product][0],
    )
  else
    found = dependency('', required: false)  # rather than the system's
  endif
  meson.override_dependency(product, found)
endforeach

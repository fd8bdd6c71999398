# Provisions during `meson setup`, and hands the toolkit to the project. See docs/meson.md.

add_languages('cpp', native: false)
cpp = meson.get_compiler('cpp')
windows = host_machine.system() == 'windows'

request = []
foreach name : ['cuda', 'cudnn', 'smoke', 'host_compiler', 'platform', 'prefix_folder', 'lock_file']
  request += name + '=' + get_option(name)
endforeach
foreach name : ['components', 'architectures', 'sources', 'archives']
  request += name + '=' + '\t'.join(get_option(name))
endforeach

provisioning = run_command(
  # Not executable, so that Meson runs it with its own Python.
  find_program('provision.py', native: true),
  meson.global_source_root(), meson.global_build_root(),
  # Our native file leaves the choice to CXX.
  cpp.cmd_array()[-1].endswith('/share/cuda-provision/c++') ? '' : cpp.cmd_array()[-1],
  meson.is_cross_build() ? host_machine.system() + '/' + host_machine.cpu_family() : '',
  request,
  check: false,
)
if provisioning.returncode() != 0
  error('cuda-provision failed:\n' + provisioning.stderr())
endif
message(provisioning.stderr().strip())

pin = {}
foreach line : provisioning.stdout().strip('\r\n').split('\n')
  words = line.strip('\r').split('\t')
  values = []
  foreach index : range(1, words.length())
    values += words[index]
  endforeach
  pin += {words[0]: values}
endforeach

root = pin['root'][0]
version = pin['cuda_version'][0]
cudnn_version = pin.get('version.cudnn', [''])[0]
smoke_result = pin['smoke'][0]
native_file = pin['machine_file'][0]
helper = find_program(pin['helper'][0], native: true)
nvcc_program = find_program(pin['nvcc'][0], native: true)


# after_setup.py empties this file, or puts its error there. Whatever uses the pin waits for that.
# Meson 1.0 warns about `copy: true`, and about a template with nothing to fill in.
error_file = configure_file(input: 'unchecked.txt', output: 'error.txt', configuration: {'NAME': meson.project_name()})
setup_is_sound = custom_target(
  'check',
  input: error_file,
  output: 'cuda-provision-checked.h',
  command: [find_program('stop_on_error.py', native: true), '@INPUT@', '@OUTPUT@'],
  build_by_default: true,
)
subdir('dependencies')
if cudnn_version == ''
  message('For dependency(\'cudnn\'), add the option cudnn=VERSION; for nccl and other libraries, components=NAME.')
endif

nvcc_flags = ['-ccbin', pin['host_compiler'][0], pin['nvcc_flags']]
if not windows
  nvcc_flags += '-Xcompiler=-fPIC'
endif
if get_option('optimization') in ['1', '2', '3']
  nvcc_flags += '-O' + get_option('optimization')
endif
if get_option('debug')
  nvcc_flags += '-g'
endif
standard = get_option('cpp_std').replace('gnu', 'c')
if standard in ['c++11', 'c++14'] or (standard == 'c++20' and version.version_compare('>=12'))
  nvcc_flags += '-std=' + standard
elif standard != 'none' and version.version_compare('>=11')
  nvcc_flags += '-std=c++17'
endif
if version.version_compare('>=10.2')
  nvcc_flags += ['-MD', '-MF', '@DEPFILE@']
endif
if windows
  # The guard gives nvcc the environment of its MSVC toolset.
  nvcc_program = find_program(pin['guard'][0], native: true)
  nvcc_flags = ['run', pin['nvcc'][0], nvcc_flags]
  # The linker refuses objects that were compiled for different C runtimes.
  debug = get_option('buildtype') == 'debug' ? 'd' : ''
  runtimes = {'md': 'MD', 'mdd': 'MDd', 'mt': 'MT', 'mtd': 'MTd'}
  runtimes += {'from_buildtype': 'MD' + debug, 'static_from_buildtype': 'MT' + debug}
  if cpp.get_argument_syntax() == 'msvc' and get_option('b_vscrt') in runtimes
    nvcc_flags += '-Xcompiler=/' + runtimes[get_option('b_vscrt')]
  endif
endif
nvcc = generator(
  nvcc_program,
  output: windows ? '@PLAINNAME@.obj' : '@PLAINNAME@.o',
  depfile: '@PLAINNAME@.d',
  depends: setup_is_sound,
  arguments: [nvcc_flags, '-I@CURRENT_SOURCE_DIR@', '@EXTRA_ARGS@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
)

test(
  'smoke',
  helper,
  args: ['smoke', '--root=' + pin['folder'][0], '--prefix=' + pin['prefixes'][0], '--skip-status=77'],
  timeout: 600,
)

# Reading the lock makes an edit of it rerun setup.
foreach lock : pin['watched']
  import('fs').read(lock)
endforeach
meson.add_postconf_script(find_program('after_setup.py', native: true), error_file)

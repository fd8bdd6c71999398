project('generator', 'cpp')
pin = subproject('cuda-provision', default_options: ['cuda=12.9'])

with_cudnn = pin.get_variable('cudnn_version') != ''
executable(
  'app',
  pin.get_variable('nvcc').process('main.cu', 'kernel.cu', extra_args: with_cudnn ? ['-DWITH_CUDNN'] : []),
  dependencies: [dependency('cuda'), dependency('cudnn', required: with_cudnn)],
)
executable(
  'host',
  'host.cpp',
  cpp_args: with_cudnn ? ['-DWITH_CUBLAS'] : [],
  dependencies: dependency('cuda', modules: with_cudnn ? ['cublas'] : ['cudart']),
)

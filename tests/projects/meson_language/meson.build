project('language', 'cpp', 'cuda')
pin = subproject('cuda-provision', default_options: ['cuda=12.9'])

with_cudnn = pin.get_variable('cudnn_version') != ''
executable(
  'app',
  'main.cu',
  'kernel.cu',
  cuda_args: with_cudnn ? ['-DWITH_CUDNN'] : [],
  dependencies: [dependency('cuda'), dependency('cudnn', required: with_cudnn)],
)

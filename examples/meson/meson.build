project('sum', 'cpp', default_options: ['cpp_std=c++17'])

# It needs subprojects/cuda-provision.wrap: copy it from the meson/ folder of cuda-provision.
pin = subproject('cuda-provision', default_options: ['cuda=12.9'])
executable('sum', pin.get_variable('nvcc').process('sum.cu'), dependencies: dependency('cuda'))

project(
  'cuda-provision',
  version: files('VERSION'),
  license: 'Apache-2.0',
  meson_version: '>=1.0.1',
  # Meson reads the wrap file there, so its [provide] section holds however we were adopted.
  subproject_dir: 'meson',
)

subdir('meson')

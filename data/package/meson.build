install_data(
  'completion.bash',
  rename: 'uopviz',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)

manual = get_option('datadir') / 'doc/uopviz'
install_data('../../README.md', '../../LICENSE', install_dir: manual)
install_subdir('../../docs', install_dir: manual, exclude_files: 'screenshots.sh')

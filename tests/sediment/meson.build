subdir('derived')

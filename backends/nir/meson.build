# Only the headers are needed: the library is loaded when it is asked for.
has_vulkan = cc.has_header('vulkan/vulkan.h', required: get_option('vulkan'))
sources = files(has_vulkan ? 'nir.c' : 'absent.c')

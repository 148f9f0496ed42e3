# Only the headers are needed: the library is loaded when it is asked for.
has_opencl = cc.has_header('CL/cl.h', required: get_option('opencl'))
sources = files(has_opencl ? 'opencl.c' : 'absent.c')

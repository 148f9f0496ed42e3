folder_files = ['conv.uop', 'matmul.uop', 'softmax.uop']

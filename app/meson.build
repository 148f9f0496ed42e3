uopviz = []

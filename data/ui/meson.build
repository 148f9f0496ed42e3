ui_resource = []

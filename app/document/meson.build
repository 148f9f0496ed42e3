sources = files('compile_worker.c', 'document.c', 'jobs.c', 'outputs.c')
needs = [json_glib]

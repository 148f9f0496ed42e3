<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/uopviz/tinygrad">
    <file>sitecustomize.py</file>
  </gresource>
</gresources>

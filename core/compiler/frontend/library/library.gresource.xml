<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/uopviz/library">
    <file>python.uop</file>
    <file>creation.uop</file>
    <file>movement.uop</file>
    <file>elementwise.uop</file>
    <file>functions.uop</file>
    <file>reduction.uop</file>
    <file>layers.uop</file>
    <file>storage.uop</file>
  </gresource>
</gresources>

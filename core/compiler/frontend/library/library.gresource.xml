<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/uopviz/library">
    <file>creation.uop</file>
    <file>dict.uop</file>
    <file>dtypes.uop</file>
    <file>elementwise.uop</file>
    <file>formulas.uop</file>
    <file>functions.uop</file>
    <file>indexing.uop</file>
    <file>layers.uop</file>
    <file>list.uop</file>
    <file>losses.uop</file>
    <file>math.uop</file>
    <file>modules.uop</file>
    <file>movement.uop</file>
    <file>ndarray.uop</file>
    <file>numbers.uop</file>
    <file>numpy.uop</file>
    <file>python.uop</file>
    <file>random.uop</file>
    <file>reduction.uop</file>
    <file>setup.uop</file>
    <file>storage.uop</file>
    <file>str.uop</file>
  </gresource>
</gresources>

<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/uopviz/page">
    <file>page.html</file>
    <file>page.css</file>
    <file>model.js</file>
    <file>picture.js</file>
    <file>page.js</file>
  </gresource>
</gresources>

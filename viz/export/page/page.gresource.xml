<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/uopviz/page">
    <file>page.html</file>
    <file>page.css</file>
    <file>model.js</file>
    <file>elements.js</file>
    <file>boxes.js</file>
    <file>layout.js</file>
    <file>viewport.js</file>
    <file>picture.js</file>
    <file>outline.js</file>
    <file>search.js</file>
    <file>report.js</file>
    <file>texts.js</file>
    <file>page.js</file>
  </gresource>
</gresources>

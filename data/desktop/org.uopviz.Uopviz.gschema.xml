<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <schema id="org.uopviz.Uopviz" path="/org/uopviz/Uopviz/">
    <!-- Sizes, in pixels. -->
    <key name="width" type="i"><default>1440</default><range min="-1" max="16384"/></key>
    <key name="height" type="i"><default>900</default><range min="-1" max="16384"/></key>
    <key name="sidebar-width" type="i"><default>230</default><range min="-1" max="16384"/></key>
    <key name="inspector-width" type="i"><default>330</default><range min="-1" max="16384"/></key>
    <key name="tools-height" type="i"><default>260</default><range min="-1" max="16384"/></key>
    <!-- Each of these is also the action "settings.NAME". -->
    <key name="maximized" type="b"><default>false</default></key>
    <key name="show-sidebar" type="b"><default>true</default></key>
    <key name="split" type="b"><default>false</default></key>
    <key name="whole-graph" type="b"><default>false</default></key>
    <key name="whole-pass" type="b"><default>false</default></key>
    <key name="legend" type="b"><default>false</default></key>
    <key name="group-runs" type="b"><default>true</default></key>
    <key name="hide-idle" type="b"><default>false</default></key>
    <key name="style" type="s">
      <default>'system'</default>
      <choices><choice value="system"/><choice value="light"/><choice value="dark"/></choices>
    </key>
    <!-- Absolute paths, the latest first. They are bytes, since a file's name need not be UTF-8. -->
    <key name="recent" type="aay"><default>[]</default></key>
  </schema>
</schemalist>

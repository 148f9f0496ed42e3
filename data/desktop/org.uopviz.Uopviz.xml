<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-uopviz-trace">
    <comment>uopviz trace</comment>
    <icon name="org.uopviz.Uopviz"/>
    <magic priority="50">
      <match type="string" offset="0" value="\x89UOPTRACE"/>
    </magic>
    <glob pattern="*.uoptrace"/>
  </mime-type>
  <mime-type type="text/x-uopviz-kernel">
    <comment>uopviz kernel</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.uop"/>
  </mime-type>
</mime-info>

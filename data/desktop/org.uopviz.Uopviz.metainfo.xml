<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.uopviz.Uopviz</id>
  <name>uopviz</name>
  <summary>Step through and debug a compiler’s rewrites</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      A visualizer and debugger for compiler rewrite passes. It compiles tensor kernels with rules
      that you can read and edit, records every firing, and shows the graph at each step. It also
      opens the traces that tinygrad saves.
    </p>
    <ul>
      <li>Find the first firing that changed a value, with a counterexample</li>
      <li>See what made a node, and why a rule did not fire</li>
      <li>Edit a rule or a kernel, and watch the trace, the result and the time change</li>
      <li>Prove rules with Z3, and shrink a failing kernel for a bug report</li>
      <li>Run and time kernels through LLVM, C and OpenCL</li>
    </ul>
  </description>
  <developer id="org.uopviz">
    <name>The uopviz authors</name>
  </developer>
  <launchable type="desktop-id">org.uopviz.Uopviz.desktop</launchable>
  <provides>
    <binary>uopviz</binary>
    <mediatype>application/x-uopviz-trace</mediatype>
    <mediatype>text/x-uopviz-kernel</mediatype>
  </provides>
  <requires>
    <display_length compare="ge" side="longest">1024</display_length>
  </requires>
  <recommends>
    <control>keyboard</control>
    <control>pointing</control>
  </recommends>
  <content_rating type="oars-1.1"/>
</component>

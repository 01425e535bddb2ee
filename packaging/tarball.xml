<?xml version="1.0" encoding="UTF-8"?>
<!-- Laid out as a prefix, so that man finds the page from the launcher's place on PATH. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>tarball</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <!-- Each mode is given, or the builder's umask would decide it. -->
  <files>
    <file>
      <source>${checkout}/LICENSE</source>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>${checkout}/bin/rdmatrix</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/rdmatrix.jar</source>
      <outputDirectory>share/rdmatrix</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>${checkout}/docs/matrix.schema.json</source>
      <outputDirectory>share/rdmatrix</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>${manuals}/rdmatrix.1.gz</source>
      <outputDirectory>share/man/man1</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>${manuals}/rdmatrix.bash</source>
      <outputDirectory>share/bash-completion/completions</outputDirectory>
      <destName>rdmatrix</destName>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>${manuals}/_rdmatrix</source>
      <outputDirectory>share/zsh/site-functions</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
  </files>
</assembly>

<?xml version="1.0" encoding="UTF-8"?>
<!-- GLSL to SPIR-V for Vulkan: water.frag gives water.frag.spv. Needs glslangValidator (Debian: glslang-tools).
     To use #include, a shader says: #extension GL_GOOGLE_include_directive : require
     The compiler takes only extensions in lower case, and files saved without a byte-order mark. -->
<Graph version="1">
  <File filename="*.{vert,frag,comp,geom,tesc,tese}" builder="command" timeout="60">
    <Arg>glslangValidator</Arg><Arg>--target-env</Arg><Arg>vulkan1.1</Arg>
    <!-- An include is looked for beside the file that asks for it, and then from the source folder. -->
    <Arg>-I.</Arg>
    <Arg>{in}</Arg><Arg>-o</Arg><Arg>{out}/{in.name}.spv</Arg>
    <!-- A shader may read any of the Needs, and depends only on those that it did. -->
    <Arg>--depfile</Arg><Arg>{depfile}</Arg>
    <Needs filename="*.{glsl,glslh,inc}"/>
  </File>
</Graph>

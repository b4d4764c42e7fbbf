<?xml version="1.0" encoding="UTF-8"?>
<!-- Each File node sends the sources that match its glob to a builder.
     `snax builders` lists the builders and their parameters; `snax check` tests this file. -->
<Graph version="1">
  <File filename="*.{png,jpg,jpeg,tga}" builder="texture"/>
  <File filename="*.dds" builder="copy"/>
  <File filename="*.{dae,zae,fbx,obj,gltf,glb}" builder="model">
    <!-- The images that a model has inside it. -->
    <File filename="*.{png,jpg,tga}" builder="texture"/>
  </File>
</Graph>

<?xml version="1.0" encoding="UTF-8"?>
<!-- Each File node sends the sources that match its glob to a builder.
     `snax builders` lists the builders and their parameters; `snax check` tests this file. -->
<Graph version="1">
  <File filename="*.{png,jpg,jpeg,tga}" builder="texture"/>
  <File filename="*.{dae,fbx,obj,gltf,glb}" builder="model"/>
</Graph>

<?xml version="1.0" encoding="UTF-8"?>
<!-- Each File node sends the sources that match its glob to a builder.
     `snax builders` lists the builders and their parameters; `snax check` tests this file. -->
<Graph version="1">
  <File filename="*.{png,jpg,jpeg,tga,psd,psb,bmp,hdr,dds}" builder="texture">
    <!-- What a texture holds, by the end of its name. The last Param that matches wins. -->
    <Param name="kind" value="normal" filename="*{normal,normals,normalmap,normal_map,[-_. ]{n,nm,nrm,nrml,nor,norm}}{,gl,dx,[-_]{gl,dx,ogl,opengl,directx}}{,[-_][1-9]k,[-_]16k}.*"/>
    <Param name="kind" value="data" filename="*{roughness,metallic,metalness,glossiness,smoothness,occlusion,displacement,heightmap,maskmap}{,[-_][1-9]k,[-_]16k}.*"/>
    <Param name="kind" value="data" filename="*[-_. ]{rough,gloss,ao,orm,rma,height,disp,bump,mask,opacity}{,[-_][1-9]k,[-_]16k}.*"/>
    <!-- These are ordinary words too, so they count only before a resolution: chair_arm_2k.jpg. -->
    <Param name="kind" value="data" filename="*_{arm,metal}_{[1-9],16}k.*"/>
    <!-- Names that only look like those above. -->
    <Param name="kind" value="auto" filename="*{{letter,key,glyph}[-_ ]n,abnormal,paranormal,{button,btn}*normal,{gas,face,ski,clipping,layer,vector}[-_ ]mask}.*"/>
    <Param name="kind" value="ui" filename="**/{ui,gui,hud}/**"/>
  </File>
  <File filename="*.{dae,zae,fbx,obj,gltf,glb}" builder="model">
    <!-- The images that a model has inside it. Their names give their kind. -->
    <File filename="*.{png,jpg,tga,psd,bmp,hdr,dds}" builder="texture"/>
  </File>
</Graph>

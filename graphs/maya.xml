<File filename="*.mb" builder="maya_to_collada">
  <File filename="*.dae" builder="collada_to_material"/>
  <File filename="*.dae" builder="collada_to_scene"/>
</File>

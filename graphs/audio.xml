<?xml version="1.0" encoding="UTF-8"?>
<!-- Sound to Ogg Vorbis: jump.wav gives jump.wav.ogg. Needs oggenc (Debian: vorbis-tools). -->
<Graph version="1">
  <File filename="*.{wav,aif,aiff,flac}" builder="command">
    <Arg>oggenc</Arg><Arg>--quiet</Arg>
    <!-- From -1 to 10. -->
    <Arg>--quality=5</Arg>
    <!-- Without it, oggenc numbers the stream at random, and no two builds would be the same. -->
    <Arg>--serial=1</Arg>
    <Arg>{in}</Arg><Arg>--output={out}/{in.name}.ogg</Arg>
  </File>
  <!-- Compressed already, and a second pass would only lose quality. -->
  <File filename="*.{ogg,opus}" builder="copy"/>
</Graph>

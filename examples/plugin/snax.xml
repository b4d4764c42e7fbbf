<File filename="*.lines" builder="table"/>

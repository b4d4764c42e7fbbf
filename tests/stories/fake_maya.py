"""A stand-in for mayapy: `fake_maya.py HOME -c SCRIPT` runs the script with fake `maya` modules that check their use.

It is written from Autodesk's documentation, not from watching Maya. Scenes are read just far enough to follow
references and to export one triangle for each mesh. `fileInfo "stand-in" "crash"` and the like make it misbehave.
It appends what it does to HOME/log.
"""

import os
import re
import sys
import time
from pathlib import Path
from types import ModuleType, SimpleNamespace
from xml.sax.saxutils import escape

HOME = Path(sys.argv[1])
CREATE, LOAD = 39, 38

EXPORT = """<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
  <asset><contributor><author>user{pid}</author><comments>{out}</comments></contributor><created>{now}</created>
    <modified>{now}</modified><unit meter="0.01" name="centimeter"></unit><up_axis>{up}_UP</up_axis></asset>
  <library_images><image id="image"><init_from>file://{texture}</init_from></image></library_images>
  <library_materials><material id="paint" name="paint"><instance_effect url="#fx"/></material></library_materials>
  <library_effects><effect id="fx"><profile_COMMON><technique sid="standard"><lambert><diffuse>{diffuse}</diffuse>
    </lambert></technique></profile_COMMON></effect></library_effects>
  <library_geometries><geometry id="shape"><mesh>
    <source id="p"><float_array id="a" count="9">0 0 0 1 0 0 0 1 0</float_array><technique_common>
      <accessor source="#a" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
      <param name="Z" type="float"/></accessor></technique_common></source>
    <source id="t"><float_array id="b" count="2">0 0</float_array><technique_common>
      <accessor source="#b" count="1" stride="2"><param name="S" type="float"/><param name="T" type="float"/>
      </accessor></technique_common></source>
    <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
    <triangles count="1" material="paint"><input semantic="VERTEX" offset="0" source="#v"/>
      <input semantic="TEXCOORD" offset="1" set="0" source="#t"/><p>0 0 1 0 2 0</p></triangles>
  </mesh></geometry></library_geometries>
  <library_visual_scenes><visual_scene id="scene">{nodes}</visual_scene></library_visual_scenes>
  <scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>
"""
NODE = """<node name="{}"><instance_geometry url="#shape"><bind_material><technique_common>
  <instance_material symbol="paint" target="#paint"/></technique_common></bind_material></instance_geometry></node>"""


def log(line):
    with open(HOME / "log", "a") as file:
        print(line, file=file)


class Maya:
    def __init__(self):
        self.started = self.has_exporter = self.is_reset = False
        self.callbacks, self.text, self.project = {}, "", None

    def initialize(self, name):
        assert not self.started and os.environ["MAYA_SKIP_USERSETUP_PY"] == "1"
        self.started = True
        log("start")

    def about(self, version):
        return "2024"

    def loadPlugin(self, name, quiet):
        assert self.started and name == "fbxmaya"
        self.has_exporter = True

    def pluginInfo(self, name, query, path):
        return str(HOME / f"{name}.so")

    def workspace(self, folder, openWorkspace):
        self.project = Path(folder)

    def eval(self, command):
        assert self.has_exporter and command == (f"FBXExportUpAxis {self.up}" if self.is_reset else "FBXResetExport")
        self.is_reset = True

    def upAxis(self, axis):
        self.up = axis

    def ls(self, type, long=False):
        types = [type] if isinstance(type, str) else type
        return [name for kind, name in re.findall(r'createNode (\w+) -n "(.*?)"', self.text) if kind in types]

    def listHistory(self, nodes):
        assert nodes, "with no nodes, Maya's commands work on the selection"
        return [a for a, b in re.findall(r'connectAttr "(\w+)\..*?" "(\w+)\.', self.text) if b in nodes] or None

    def addCheckFileCallback(self, message, function):
        self.callbacks[message] = function
        return message

    def removeCallback(self, message):
        del self.callbacks[message]

    def is_told(self, word):
        return f'fileInfo "stand-in" "{word}"' in self.text

    def load(self, path):
        text = Path(path).read_text("utf-8", "replace")
        self.text += text
        written = re.findall(r'^file -r .*"(.*?)";', text, re.M) + re.findall(r'^// also asks for (.*)', text, re.M)
        for index, raw in enumerate(written):
            copies = written[:index].count(raw)
            name = [f"{raw}{{{copies}}}" if copies else raw]
            file = SimpleNamespace(rawFullName=lambda: name[-1], setRawFullName=name.append)
            if all(self.callbacks[message](file, None) for message in (CREATE, LOAD)):
                self.load(self.project / name[-1])

    def open(self, path):
        assert not self.text, "the last scene is still open"
        log(f"open {os.path.relpath(path)} among {sorted(str(p) for p in Path().rglob('*') if p.is_file())}")
        self.load(path)
        if self.is_told("crash"):
            print("Fatal Error. Attempting to save", flush=True)
            os.kill(os.getpid(), 9)
        if self.is_told("refuse"):
            raise RuntimeError(f"Error reading file.\n{path}\n")

    def export(self, path):
        assert self.is_reset
        self.is_reset = False
        texture = "".join(re.findall(r'"\.ftn" -type "string" "(.*?)"', self.text)[:1])
        text = EXPORT.format(
            pid=os.getpid(), now=time.time_ns(), out=escape(path), up=self.up.upper(),
            texture=escape(texture if ":" in texture else os.path.normpath(self.project / texture)),
            diffuse='<texture texture="image" texcoord="CHANNEL0"/>' if texture else "<color>1 1 1 1</color>",
            nodes="".join(map(NODE.format, self.ls("mesh") or ["nothing"])),
        )
        if not self.is_told("write nothing"):
            Path(path).write_text(text[:200] if self.is_told("write half") else text, "utf-8")

    def file(self, path=None, **flags):
        assert self.has_exporter and flags.pop("force")
        if flags == dict(new=True):
            self.text = ""
        elif flags == dict(open=True, prompt=False, executeScriptNodes=False):
            self.open(path)
        else:
            assert flags == dict(exportAll=True, type="DAE_FBX export", prompt=False), flags
            self.export(path)


def main():
    maya = Maya()
    maya.kBeforeCreateReferenceCheck, maya.kBeforeLoadReferenceCheck = CREATE, LOAD
    package = sys.modules["maya"] = ModuleType("maya")
    package.cmds = package.mel = package.standalone = maya
    sys.modules["maya.api"] = SimpleNamespace(OpenMaya=SimpleNamespace(MSceneMessage=maya))
    flag, script = sys.argv[2:]
    assert flag == "-c"
    exec(script, {"__name__": "__main__"})


main()

#!/bin/sh
# check_project.sh PREFIX: part of check.sh. Builds a project in HOME with nothing but the SNAX installed in PREFIX.
set -eu

prefix=$1
examples=$prefix/share/doc/snax/examples
export PKG_CONFIG_PATH="$prefix/share/pkgconfig"

expect() {
    "$@" || { echo "Install check: this failed: $*" >&2 && exit 1; }
}

# Where a path has spaces, pkg-config escapes them for a shell.
compile() {
    eval "cc \"\$@\" $(pkg-config --cflags --libs snax)"
}

expect [ "$(id -u)" != 0 ]
expect [ "$(command -v snax)" = "$prefix/bin/snax" ]
cd "$(mktemp -d "$HOME/game.XXXXXX")"

# Debian's minimal images install nothing into /usr/share/doc.
if [ ! -d "$examples" ]; then
    dpkg-deb --extract "$HOME/snax.deb" "$HOME/documents"
    examples=$HOME/documents/usr/share/doc/snax/examples
fi
compile -shared -fPIC "$examples/plugin/table.c" -o "$HOME/table.so"
compile "$examples/load_scene.c" -o "$HOME/load_scene"

git init --quiet --initial-branch=main
cp -R "$examples/art/models" .
/usr/bin/python3 "$examples/art/paint_textures.py" textures
cp /usr/share/assimp/models/BLEND/box.blend .
echo '<Params><Param name="reader" value="tool"/></Params>' >box.blend.snax
echo Play >menu.lines
snax init >/dev/null
sed -i 's|</Graph>|<File filename="*.lines" builder="table"/>&|' snax.xml
expect xmllint --noout --quiet --schema .snax/snax-plugins.xsd snax.xml
git add --all
git -c user.name=SNAX -c user.email=snax@example.invalid commit --quiet --message=Art

snax build --quiet --commit HEAD --plugin "$HOME/table.so"
cd build/assets
expect [ "$(tr '\0' '|' <menu.lines.table)" = 'Play|' ]
expect /usr/bin/python3 -c 'from PIL import Image; Image.open("textures/bricks.png.dds").load()'
expect "$HOME/load_scene" models/cottage.dae/cottage.scene >/dev/null
expect [ "$(snax inspect box.blend/box.scene --json | jq .triangles)" = 12 ]

#!/bin/sh
# demo.sh FOLDER: makes a small git repository of art there, builds it, commits one change and builds again.
# SNAX_BIN names the folder of the programs, if that is not build/bin.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
bin=$(cd "${SNAX_BIN:-$root/build/bin}" && pwd)
PATH=$bin:$PATH
folder=${1:?usage: demo.sh FOLDER}
marker=.git/snax-demo

# The user's own repository, identity, hooks and signing keys stay out of this.
# shellcheck disable=SC2046 # a list of names
unset $(git rev-parse --local-env-vars)
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME="SNAX demo" GIT_AUTHOR_EMAIL=demo@example.invalid
export GIT_COMMITTER_NAME="$GIT_AUTHOR_NAME" GIT_COMMITTER_EMAIL="$GIT_AUTHOR_EMAIL"

say() {
    printf '\n# %s\n' "$1"
}

run() {
    printf '$ %s\n' "$*"
    "$@" 2>&1
}

if [ -e "$folder/$marker" ]; then
    rm -rf "$folder"
elif [ -e "$folder" ]; then
    echo "$folder exists and is not an earlier demo; name a new folder" >&2
    exit 2
fi
git init --quiet --initial-branch=main "$folder"
cd "$folder"
touch "$marker"

cp -R "$root/examples/art/models" .
/usr/bin/python3 "$root/examples/art/paint_textures.py" textures
git add models textures
git commit --quiet --message "Add a cottage and a crate"

say "A git repository of art, with no configuration, in $folder"
run git --no-pager ls-files

say "Build the commit. The names of the outputs come from inside the models."
run snax build --commit HEAD
run snax ls

say "Build it again: there is nothing to do."
run snax build --commit HEAD

say "An artist paints the cottage's door red, and commits."
sed -i 's|<color>0.1 0.25 0.6 1</color>|<color>0.7 0.1 0.1 1</color>|' models/cottage.dae
git commit --quiet --all --message "Paint the door red"
run git --no-pager show --stat --oneline

say "Only that model is built again, and of its outputs only the door's material is replaced."
run snax build --commit HEAD
run snax show

say "Every build is on record."
run snax log

say "To go on by yourself: $bin/snax -C $folder help"

#!/bin/sh
# The Debian packages that SNAX needs, by purpose.
#   packages.sh check PURPOSE...     names what is missing, and fails if anything is
#   packages.sh install PURPOSE...   installs what is missing
#   packages.sh cflags               prints the compiler's flags for the libraries
#   packages.sh libs PROGRAM...      prints the linker's, for any of client, daemon, worker and pull
set -eu

# Purpose, package, and how to recognise its content on a system that has no such package. Then the programs
# that link it, and the linker's flag if pkg-config does not know it as a "library".
PACKAGES='
build  make                  program  make
build  gcc                   program  cc
build  g++                   program  c++                     worker  -lstdc++
build  libc6-dev             header   stdio.h                 worker  -ldl
build  pkg-config            program  pkg-config
build  libuv1-dev            library  libuv                   daemon
build  libmicrohttpd-dev     library  libmicrohttpd           daemon
build  libcurl4-openssl-dev  library  libcurl                 daemon,pull
build  libgit2-dev           library  libgit2                 daemon
build  libxml2-dev           library  libxml-2.0              daemon,worker
build  libsqlite3-dev        library  sqlite3                 daemon
build  libjansson-dev        library  jansson                 client,daemon,worker
build  libssl-dev            library  libcrypto               daemon,worker,pull
build  libutf8proc-dev       library  libutf8proc             daemon,worker,pull
build  libseccomp-dev        library  libseccomp              worker
build  zlib1g-dev            library  zlib                    daemon,worker
build  libdeflate-dev        library  libdeflate              daemon,worker,pull
build  libzip-dev            library  libzip                  worker
build  libzstd-dev           library  libzstd                 worker
build  liblcms2-dev          library  lcms2                   worker
build  libspng-dev           library  spng                    worker
build  libturbojpeg0-dev     library  libturbojpeg            worker
build  libwebp-dev           library  libwebp                 worker
build  libwebp-dev           library  libwebpdemux            worker
build  libtiff-dev           header   tiffio.h                worker  -ltiff
build  libopenexr-dev        library  OpenEXR
build  libflac-dev           library  flac                    worker
build  libjpeg62-turbo-dev   header   jconfig.h
build  libmeshoptimizer-dev  header   meshoptimizer.h         worker  -lmeshoptimizer
build  libdraco-dev          library  draco                   worker
build  libfast-float-dev     file     /usr/include/fast_float/fast_float.h
build  libstb-dev            header   stb/stb_rect_pack.h
build  libastcenc-dev        file     /usr/include/astcenc.h  worker  -lastcenc
build  uthash-dev            header   uthash.h
build  libxxhash-dev         header   xxhash.h
windows make                 program  make
windows uthash-dev           file     /usr/include/uthash.h
windows gcc-mingw-w64-x86-64-win32 program x86_64-w64-mingw32-gcc
windows libz-mingw-w64-dev   file     /usr/x86_64-w64-mingw32/include/zlib.h
wine   wine                  program  wine
wine   wine64                program  wineserver
demo   git                   program  git
demo   python3               python   zlib
game   python3               python   http.server
game   npm                   program  npm
install python3              python   xml.etree.ElementTree
deb    dpkg-dev              program  dpkg-shlibdeps
deb    binutils              program  strip
test   git                   program  git
test   git-lfs               program  git-lfs
test   subversion            program  svn
test   ninja-build           program  ninja
test   unzip                 program  unzip
test   libarchive-tools      program  bsdtar
test   zstd                  program  zstd
test   jq                    program  jq
test   strace                program  strace
test   curl                  program  curl
test   graphviz              program  dot
test   locales               file     /usr/share/i18n/locales/tr_TR
test   nodejs                program  node
test   npm                   program  npm
test   libcmocka-dev         library  cmocka
test   python3-pytest        python   pytest
test   python3-pytest-xdist  python   xdist
test   python3-pil           python   PIL
test   python3-tifffile      python   tifffile
test   python3-numpy         python   numpy
test   openimageio-tools     program  oiiotool
test   libtiff-tools         program  tiffcp
test   astcenc               program  astcenc
test   libegl1               file     /usr/share/glvnd/egl_vendor.d/50_mesa.json
test   libgl1-mesa-dri       file     /usr/share/bug/libgl1-mesa-dri/control
test   glslang-tools         program  glslangValidator
test   spirv-tools           program  spirv-val
test   vorbis-tools          program  oggenc
test   python3-psd-tools     python   psd_tools
test   imagemagick           program  mogrify
test   libgs-common          file     /usr/share/color/icc/ghostscript/a98.icc
test   chromium              program  chromium
test   chromium-driver       program  chromedriver
test   python3-selenium      python   selenium
test   nginx-light           program  nginx
test   blender               program  blender
test   godot3-server         program  godot3-server
test   gltfpack              program  gltfpack
test   assimp-testmodels     file     /usr/share/assimp/models/BLEND/box.blend
test   python3-collada       python   collada
test   python3-lxml          python   lxml
test   python3-yaml          python   yaml
test   python3-markdown-it   python   markdown_it
test   python3-jsonschema    python   jsonschema
test   python3-prometheus-client python prometheus_client
test   bash-completion       file     /usr/share/bash-completion/bash_completion
test   zsh                   program  zsh
test   mandoc                program  mandoc
test   libxml2-utils         program  xmllint
buildbot buildbot            program  buildbot
buildbot buildbot-worker     program  buildbot-worker
check-install git            program  git
check-install jq             program  jq
check-install blender        program  blender
check-install python3-numpy  python   numpy
check-install python3-pil    python   PIL
check-install assimp-testmodels file  /usr/share/assimp/models/BLEND/box.blend
check-install libxml2-utils  program  xmllint
check-install lintian        program  lintian
check-install systemd        program  systemd-analyze
other-debian mmdebstrap      program  mmdebstrap
bench  git                   program  git
bench  ninja-build           program  ninja
bench  zip                   program  zip
bench  tup                   program  tup
bench  fuse3                 program  fusermount3
bench  python3-pil           python   PIL
bench  python3-numpy         python   numpy
bench  gltfpack              program  gltfpack
bench  time                  file     /usr/bin/time
bench  assimp-utils          program  assimp
bench  imagemagick           program  mogrify
bench  libnvtt-bin           program  nvcompress
bench  blender               program  blender
bench  openimageio-tools     program  oiiotool
bench  astcenc               program  astcenc
bench  flac                  program  flac
bench  vorbis-tools          program  oggenc
bench-delivery rsync         program  rsync
bench-delivery time          file     /usr/bin/time
bench-delivery zip           program  zip
bench-delivery curl          program  curl
bench-delivery git           program  git
bench-delivery nginx-light   program  nginx
bench-delivery imagemagick   program  mogrify
bench-delivery python3-pil   python   PIL
lint   libcmocka-dev         library  cmocka
lint   clang-format          program  clang-format
lint   clang-tidy            program  clang-tidy
lint   flake8                python   flake8
lint   mypy                  python   mypy
lint   shellcheck            program  shellcheck
lint   eslint                program  eslint
lint   npm                   program  npm
lint   node-typescript       program  tsc
'

is_present() {
    [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$1")" = installed ] && return
    # shellcheck disable=SC2086 # CC and CPPFLAGS are lists of words
    case $2 in
    program) command -v "$3" ;;
    library) pkg-config --exists "$3" ;;
    header) echo "#include <$3>" | ${CC:-cc} ${CPPFLAGS:-} -E - ;;
    file) test -f "$3" ;;
    python) /usr/bin/python3 -c "import $3" ;;
    esac
}

list_missing() {
    echo "$PACKAGES" | while read -r purpose package kind name _; do
        case " $* " in
        *" ${purpose:-none} "*) is_present "$package" "$kind" "$name" </dev/null >/dev/null 2>&1 || echo "$package" ;;
        esac
    done | sort -u | paste -s -d ' ' -
}

# Takes pkg-config's option, then the programs.
print_flags() {
    echo "$PACKAGES" | awk -v option="$1" -v programs="$*" '
        BEGIN { gsub(" ", "|", programs) }
        $5 !~ programs { next }
        $3 == "library" { known = known " " $4; next }
        option == "--libs" { others = others " " $6 }
        END { if (known && system("pkg-config " option known)) exit 1; print others }'
}

give_up() {
    printf '%s\n' "$@" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=600 "$@"
}

action=${1:-}
case $action in
check | install) shift ;;
cflags | libs)
    shift
    print_flags "--$action" "${@:-.}"
    exit
    ;;
*) give_up "usage: $0 check|install build|windows|wine|demo|game|install|deb|check-install|test|buildbot|other-debian|bench|bench-delivery|lint..." ;;
esac

missing=$(list_missing "$@")
[ -n "$missing" ] || exit 0

command -v apt-get >/dev/null ||
    give_up "Missing, by their Debian names: $missing" "Install this system's equivalents, then try again."
[ "$action" = install ] ||
    give_up "Missing packages: $missing" "\`make setup\` installs them, and so do \`make demo\` and \`make test\`."
[ "$(id -u)" = 0 ] || command -v sudo >/dev/null ||
    give_up "Missing packages, and there is no sudo. As root, run:" "  apt-get update && apt-get install $missing"

echo "Installing missing packages: $missing"
# One unreachable third-party source fails the update, yet Debian's own packages may still install.
apt_get update || echo "apt-get update failed; trying with the package lists as they are" >&2
# shellcheck disable=SC2086 # a list of words
apt_get install --yes --no-install-recommends $missing

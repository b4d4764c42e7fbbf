# make            builds build/bin/{snax,snaxd,snax-worker,snax-pull}; installs nothing, and names what is missing
# make setup      installs the Debian packages that the build needs; those below install their own too
# make demo       builds a small repository of example art, changes one file, and builds again
# make game       builds the game in examples/island and serves it, until Ctrl-C; GAME_FLAGS=--help
# make test       runs the unit tests and the stories; PYTEST_FLAGS='-k name' picks stories
# make windows    builds build/bin/snax.exe, the pulling client for Windows; so does make, if mingw-w64 is there
# make install    installs into PREFIX, by default /usr/local, under DESTDIR; make uninstall undoes it
# make deb        makes a Debian package in build/
# make docs       writes builders.md and codes.md in docs/reference from the declarations in the code
# make lint       checks format, style, layout and words
# make circles    checks that no files call each other in a circle, as make test does too
# make sanitize   runs make test under the address and undefined-behaviour sanitizers
# make bench      times SNAX against ninja, tup and cp; BENCH_FLAGS=--help lists its settings
# make bench-shards   times 8 shards against one; BENCH_FLAGS=--help lists its settings
# make bench-pull   times snax pull of 100,000 files and of 1 GiB against rsync; BENCH_FLAGS=--help lists its settings
# make bench-delivery   times pull, push, diff, archives and previews against rsync, zip and others; BENCH_FLAGS=--help lists its settings
# make bench-page   times each view of the web page with 100,000 assets; BENCH_FLAGS=--help lists its settings
# make bench-bc7  times the BC7 encoder against stb_dxt's BC1; BENCH_FLAGS='IMAGE...' picks the images
# make bench-uastc   compares uastc with astc-4x4, through three.js's transcoder; BENCH_FLAGS=--help lists its settings
# make compare-models ART=DIR   compares the models in DIR, as built, with Blender's import of them
# make compare-fbx ART=DIR   compares the FBX files in DIR, as built, with the OBJ files beside them and with each other
# make compare-maya ART=DIR   builds the Maya scenes in DIR without Maya, and compares them with its exports beside them
# make compare-readers ART='DIR...'   builds the .blend files in each DIR natively and with Blender, and compares them
# make bench-blend   times the native .blend reader against Blender, and a save under snax watch
# make bench-meshopt   compares sizes and errors with gltfpack; BENCH_FLAGS=FOLDER... gives the models
# make bench-models   times model_to_glb against gltfpack; BENCH_FLAGS=--help lists its settings
# make buildbot-trial   runs a Buildbot master and two workers on loopback, until Ctrl-C; TRIAL_FLAGS=--help
# BUILD=DIR builds elsewhere. WERROR=1 makes warnings errors.
BUILD ?= build
CFLAGS ?= -O2 -g
# Debian's modules are installed for Debian's interpreter, which need not be the first on PATH.
PYTHON := /usr/bin/python3
CORES := $(shell nproc)

WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wvla -Wundef $(PROTOTYPES)
PROTOTYPES = -Wstrict-prototypes -Wmissing-prototypes
STANDARD = c11
# No fused multiply-add: builders must give the same bytes on every CPU.
LANGUAGE = -std=$(STANDARD) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -ffp-contract=off -pthread
SYSTEM_INCLUDES := $(patsubst -I%,-isystem %,$(filter-out -I/usr/include,$(shell scripts/packages.sh cflags 2>/dev/null)))
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(if $(WERROR),-Werror) $(INCLUDES) $(SYSTEM_INCLUDES) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
libs = $(shell scripts/packages.sh libs $(1)) -lm
find = $(sort $(shell find $(1) -name '$(2)'))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))

LIB := $(filter-out lib/os/windows/%,$(call find,lib,*.c))
CLIENT := $(call find,cli,*.c)
PULL := $(call find,pull,*.c)
WORKER := $(call find,worker,*.c)
EXR_WRAPPER := builders/image/decode/exr_library.cpp
BUILDERS := $(call find,builders,*.c) $(filter-out $(EXR_WRAPPER),$(call find,builders,*.cpp))
DAEMON := $(filter-out snaxd/main.c,$(call find,snaxd,*.c))
PROGRAMS := $(addprefix $(BUILD)/bin/,snax snaxd snax-worker snax-pull)

all: $(PROGRAMS)

# scripts/layers.py says what each folder may include.
INCLUDES = -Iinclude -iquote . -iquote snaxd -iquote builders

$(BUILD)/packages-checked: scripts/packages.sh
	@scripts/packages.sh check build
	@mkdir -p $(@D) && touch $@

$(BUILD)/obj/%.o: %.c | $(BUILD)/packages-checked
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

# C++ only wraps libraries that C cannot call. gcc and clang go by a file's extension, so CC and CFLAGS serve for both.
WRAPPERS := $(call find,builders,*.cpp)
$(call objects,$(WRAPPERS)) $(addprefix tidy/,$(WRAPPERS)): STANDARD = c++17
$(call objects,$(WRAPPERS)): PROTOTYPES = -Wmissing-declarations
$(BUILD)/obj/%.o: %.cpp | $(BUILD)/packages-checked
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

# The worker carries this inside itself, and loads it for the first EXR file. It goes without CFLAGS, since a module
# could not reach the sanitizers' runtimes.
EXR_MODULE := $(BUILD)/lib/exr.so
EXR_INCLUDES = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags OpenEXR))
$(EXR_MODULE): $(EXR_WRAPPER) builders/image/decode/exr.h builders/image/decode/decode.h | $(BUILD)/packages-checked
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(if $(WERROR),-Werror) $(INCLUDES) $(EXR_INCLUDES) $(CPPFLAGS) -O2 -fPIC \
		-fvisibility=hidden -c $< -o $(@:.so=.o)
	$(CC) -shared -s -Wl,--as-needed,-z,relro $(@:.so=.o) $(shell pkg-config --libs OpenEXR) -lstdc++ -o $@
$(EXR_MODULE): STANDARD = c++17
$(EXR_MODULE): PROTOTYPES = -Wmissing-declarations
tidy/$(EXR_WRAPPER): INCLUDES += $(EXR_INCLUDES)
$(BUILD)/obj/builders/image/decode/exr.o: $(EXR_MODULE)
$(BUILD)/obj/builders/image/decode/exr.o tidy/builders/image/decode/exr.c: INCLUDES += -DSNAX_EXR_MODULE='"$(EXR_MODULE)"'

# The folder itself changes when a graph comes or goes.
READY_GRAPHS := $(sort $(wildcard graphs/*.xml))
$(BUILD)/obj/snaxd/graph/ready.o: graphs $(READY_GRAPHS)
$(BUILD)/obj/snaxd/graph/ready.o tidy/snaxd/graph/ready.c: INCLUDES += -DSNAX_READY_GRAPHS='"$(READY_GRAPHS:graphs/%.xml=%)"'
# The compiler does not list what .incbin reads, so a builder that uses it depends on all that is not C.
$(call objects,$(shell grep -lF .incbin $(BUILDERS))): $(filter-out %.c %.h %.cpp %.pyc,$(shell find builders -type f))
$(BUILD)/obj/worker/script/package.o: $(wildcard python/snax/*.py)
$(BUILD)/obj/snaxd/server/http/web_files.o: web $(wildcard $(addprefix web/*.,html css js svg))
$(BUILD)/obj/snaxd/server/http/web_files.o tidy/snaxd/server/http/web_files.c: override CPPFLAGS += \
	'-DWEB_SCRIPTS(X)=$(foreach stem,$(sort $(basename $(notdir $(wildcard web/*.js)))),X($(stem),js,SCRIPT))'

$(BUILD)/lib/common.a: $(call objects,$(LIB))
$(BUILD)/lib/client.a: $(call objects,$(filter-out %/main.c,$(CLIENT)))
$(BUILD)/lib/daemon.a: $(call objects,$(DAEMON))
$(BUILD)/lib/worker.a: $(call objects,$(filter-out %/main.c,$(WORKER)))
$(BUILD)/lib/builders.a: $(call objects,$(BUILDERS))
$(BUILD)/lib/%.a:
	@mkdir -p $(@D)
	rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/bin/snax: $(call objects,$(CLIENT)) $(BUILD)/lib/common.a
	@mkdir -p $(@D)
	$(LINK) $^ $(call libs,client) -o $@

$(BUILD)/bin/snax-pull: $(call objects,$(PULL)) $(BUILD)/lib/common.a
	@mkdir -p $(@D)
	$(LINK) $^ $(call libs,pull) -o $@

$(BUILD)/bin/snaxd: $(call objects,snaxd/main.c) $(BUILD)/lib/daemon.a $(BUILD)/lib/common.a
	@mkdir -p $(@D)
	$(LINK) $^ $(call libs,daemon) -o $@

# Plug-ins call the job functions in the worker itself.
$(BUILD)/bin/snax-worker: $(call objects,$(WORKER)) $(BUILD)/lib/builders.a $(BUILD)/lib/common.a
	@mkdir -p $(@D)
	$(LINK) '-Wl,--export-dynamic-symbol=snax_job_*' $^ $(call libs,worker) -o $@

# Each tests/unit/test_*.c is one cmocka program.
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(patsubst %,$(BUILD)/lib/%.a,client daemon worker builders common)
	@mkdir -p $(@D)
	$(LINK) -Wl,--start-group $^ -Wl,--end-group $(shell pkg-config --libs cmocka) $(call libs,daemon worker) -o $@

# These install packages and then start make again, since it asks pkg-config as it reads this file.
AGAIN = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(CORES))

setup:
	@scripts/packages.sh install build

demo:
	@scripts/packages.sh install build demo
	@echo "Compiling SNAX into $(BUILD)/bin"
	@$(MAKE) $(AGAIN) --silent all
	@SNAX_BIN=$(BUILD)/bin scripts/demo.sh $(BUILD)/demo

game:
	@scripts/packages.sh install build game
	@echo "Compiling SNAX into $(BUILD)/bin"
	@$(MAKE) $(AGAIN) --silent all
	@PATH="$(abspath $(BUILD)/bin):$$PATH" exec $(PYTHON) examples/island/play.py --build $(BUILD)/game $(GAME_FLAGS)

buildbot-trial:
	@scripts/packages.sh install build demo buildbot
	@echo "Compiling SNAX into $(BUILD)/bin"
	@$(MAKE) $(AGAIN) --silent all
	@SNAX_BIN=$(BUILD)/bin exec $(PYTHON) ci/buildbot/trial.py $(BUILD)/buildbot-trial $(TRIAL_FLAGS)

test:
	@scripts/packages.sh install build windows test wine buildbot
	@echo "Compiling SNAX and its tests into $(BUILD)"
	@$(MAKE) $(AGAIN) --silent run-tests

# The runtimes are linked statically: as shared libraries, UBSan ignores log_path.
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
sanitize:
	@scripts/sanitized.sh $(BUILD)/sanitize/reports $(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitize \
		CFLAGS='-O1 -g $(SANITIZE)' LDFLAGS='$(LDFLAGS) -static-libasan -static-libubsan'

lint:
	@scripts/packages.sh install build windows lint
	@$(MAKE) $(AGAIN) --keep-going --output-sync lint-format lint-layers lint-python lint-shell lint-web lint-game $(TIDY_TARGETS)

docs: $(PROGRAMS)
	@$(PYTHON) -B packaging/builders_page.py $(BUILD)/bin docs/reference/builders.md
	@$(PYTHON) -B packaging/codes_page.py docs/reference/codes.md

compare-models: $(PROGRAMS)
	@$(PYTHON) scripts/compare_with_blender.py $(BUILD)/bin/snax "$(or $(ART),$(error give ART=DIR))"

compare-fbx: $(PROGRAMS)
	@$(PYTHON) scripts/compare_fbx.py $(BUILD)/bin/snax "$(or $(ART),$(error give ART=DIR))"

compare-maya: $(PROGRAMS)
	@$(PYTHON) scripts/compare_with_maya.py $(BUILD)/bin/snax "$(or $(ART),$(error give ART=DIR))"

compare-readers: $(PROGRAMS)
	@$(PYTHON) scripts/compare_readers.py $(BUILD)/bin/snax $(or $(ART),/usr/share/assimp/models)

bench:
	@scripts/packages.sh install build bench
	@$(MAKE) $(AGAIN) --silent all
	@$(PYTHON) scripts/bench/main.py $(BUILD)/bin $(BUILD)/bench/projects $(BENCH_FLAGS)

bench-blend: $(PROGRAMS)
	@$(PYTHON) scripts/bench/blend.py $(BUILD)/bin/snax $(BENCH_FLAGS)

bench-models: $(PROGRAMS)
	@$(PYTHON) scripts/bench/models.py $(BUILD)/bin $(BUILD)/bench/models $(BENCH_FLAGS)

bench-meshopt: $(PROGRAMS) $(BUILD)/validator/installed
	@$(PYTHON) scripts/bench/meshopt.py $(BUILD) $(BENCH_FLAGS)

bench-pull: $(PROGRAMS)
	@scripts/packages.sh install bench-delivery
	@$(PYTHON) scripts/bench/pull.py $(BUILD)/bin $(BUILD)/bench/pull $(BENCH_FLAGS)

bench-delivery: $(PROGRAMS)
	@scripts/packages.sh install bench-delivery
	@$(PYTHON) scripts/bench/delivery.py $(BUILD)/bin $(BENCH_FLAGS)

bench-page: $(PROGRAMS)
	@scripts/packages.sh install test
	@SNAX_BIN=$(abspath $(BUILD)/bin) PYTHONPATH=tests/stories $(PYTHON) tests/bench/page.py $(BENCH_FLAGS)

bench-shards: $(PROGRAMS)
	@$(PYTHON) scripts/bench/shards.py $(BUILD)/bin/snax $(BENCH_FLAGS)

$(BUILD)/bench/bc7: $(call objects,tests/bench/bc7.c) $(patsubst %,$(BUILD)/lib/%.a,builders worker common)
	@mkdir -p $(@D)
	$(LINK) $^ $(call libs,worker) -o $@

# The default image is in Debian's assimp-testmodels.
bench-bc7: $(BUILD)/bench/bc7
	@$< $(or $(BENCH_FLAGS),/usr/share/assimp/models/IQM/Body.jpg)

# Validators, engines and peers from npm, which Debian lacks or has too old. Stories that need them are otherwise skipped.
bench-uastc: $(PROGRAMS) $(BUILD)/validator/installed
	@SNAX_BIN=$(abspath $(BUILD)/bin) PYTHONPATH=tests/stories $(PYTHON) tests/bench/uastc.py $(BENCH_FLAGS)

$(BUILD)/validator/installed: tests/validator/package.json tests/validator/package-lock.json
	mkdir -p $(@D) && cp $^ $(@D)
	(cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error && touch $(@F)) || \
		echo "The packages in tests/validator could not be installed" >&2

OBJECTS = $(call objects,$(LIB) $(CLIENT) $(PULL) $(DAEMON) $(WORKER) $(BUILDERS))
FIND_CIRCLES = $(PYTHON) scripts/circles.py $(OBJECTS)
circles: $(OBJECTS)
	@$(FIND_CIRCLES)

# Everything runs even after a failure, so that one run shows all that is wrong. Stories wait a good deal, so there is
# one more of them under way than there are cores.
run-tests: $(PROGRAMS) $(UNIT_TESTS) $(BUILD)/validator/installed
	failed=; \
	$(FIND_CIRCLES) || failed=circles; \
	for program in $(UNIT_TESTS); do $$program || failed="$$failed $$program"; done; \
	SNAX_BIN=$(abspath $(BUILD)/bin) $(PYTHON) -m pytest -n $$(($(CORES) + 1)) $(PYTEST_FLAGS) || failed="$$failed stories"; \
	test -z "$$failed" || { echo "Failed:$$failed" >&2; exit 1; }

C_FILES = $(call find,builders cli examples include lib pull snaxd tests worker,*.[ch]) $(WRAPPERS)
TIDY_TARGETS = $(addprefix tidy/,$(filter-out %.h,$(C_FILES)))

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-layers:
	@$(PYTHON) scripts/layers.py

lint-python:
	$(PYTHON) -m flake8 . ci/buildbot/master.cfg
	$(PYTHON) -m mypy --strict --cache-dir=$(BUILD)/mypy $(call find,builders ci examples packaging python scripts,*.py)

lint-shell:
	shellcheck .ci/run packaging/debian/prerm $(call find,ci examples packaging scripts tests,*.sh)

# Only Debian's own build of Node.js looks where Debian keeps eslint's modules.
lint-web:
	NODE_PATH=/usr/share/nodejs eslint --format unix web
	tsc --project web
	NODE_PATH=/usr/share/nodejs eslint --format unix --config web/.eslintrc.json --env node tests/validator
	NODE_PATH=/usr/share/nodejs eslint --format unix --config web/.eslintrc.json tests/engines

# The types of three.js need a newer TypeScript than Debian 12 has.
$(BUILD)/game-types/installed: examples/island/package.json examples/island/package-lock.json
	mkdir -p $(@D) && cp $^ $(@D)
	cd $(@D) && npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error && touch $(@F)

lint-game: $(BUILD)/game-types/installed
	NODE_PATH=/usr/share/nodejs eslint --format unix --config web/.eslintrc.json examples/island/game
	$(<D)/node_modules/.bin/tsc --project examples/island --baseUrl $(<D)/node_modules/@types

# `make tidy/cli/main.c` checks one file. Without carets, clang does not count the system headers' warnings aloud.
# With QUICK_LINT=1 the analyzer gives up on a function sooner, and takes a quarter of the time.
tidy/%: %
	@clang-tidy --quiet $< -- $(LANGUAGE) $(INCLUDES) $(SYSTEM_INCLUDES) $(CPPFLAGS) -fno-caret-diagnostics \
		$(if $(QUICK_LINT),-Xclang -analyzer-config -Xclang max-nodes=40000)

-include tests/fuzz/fuzz.mk
include lib/os/windows/windows.mk
include packaging/install.mk

clean:
	rm -rf $(BUILD)

.PHONY: all setup demo game docs buildbot-trial test sanitize lint bench bench-delivery bench-bc7 bench-blend bench-meshopt bench-models bench-page bench-pull bench-shards bench-uastc compare-models compare-fbx compare-maya compare-readers circles run-tests lint-format lint-layers lint-python lint-shell lint-web lint-game clean
.SECONDARY:
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

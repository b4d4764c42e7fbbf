# `make` builds build/bin/{snax,snaxd,snax-worker}.
BUILD ?= build
CFLAGS ?= -O2 -g

DAEMON_LIBS := libuv libgit2 libxml-2.0 sqlite3 jansson libcrypto libutf8proc
WORKER_LIBS := assimp spng libturbojpeg libxml-2.0 jansson libcrypto
CLIENT_LIBS := jansson

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla -Wundef
# No fused multiply-add: builders must give the same bytes on every CPU.
LANGUAGE := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -ffp-contract=off -pthread
SYSTEM_INCLUDES := $(patsubst -I%,-isystem %,$(filter-out -I/usr/include,$(shell pkg-config --cflags $(DAEMON_LIBS) $(WORKER_LIBS))))
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(if $(WERROR),-Werror) $(INCLUDES) $(SYSTEM_INCLUDES) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
libs = $(shell pkg-config --libs $(1)) -lm
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

BASE := $(wildcard snaxd/base/*.c)
CLIENT := $(wildcard cli/*.c)
WORKER := $(wildcard snaxd/worker/child/*.c)
BUILDERS := $(wildcard builders/*.c builders/*/*.c)
DAEMON := $(filter-out $(BASE),$(wildcard snaxd/*/*.c))
PROGRAMS := $(addprefix $(BUILD)/bin/,snax snaxd snax-worker)

all: $(PROGRAMS)

# Builders are compiled without snaxd/ on the include path, so they cannot reach into it.
INCLUDES = -Iinclude -Isnaxd
$(BUILD)/obj/builders/%.o: INCLUDES = -Iinclude -Ibuilders
$(BUILD)/obj/snaxd/worker/child/%.o $(BUILD)/obj/tests/%.o: INCLUDES = -Iinclude -Isnaxd -Ibuilders

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/obj/snaxd/graph/default.o: graphs/default.xml

$(BUILD)/lib/base.a: $(call objects,$(BASE))
$(BUILD)/lib/daemon.a: $(call objects,$(DAEMON))
$(BUILD)/lib/builders.a: $(call objects,$(BUILDERS))
$(BUILD)/lib/%.a:
	@mkdir -p $(@D)
	rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/bin/snax: $(call objects,$(CLIENT)) $(BUILD)/lib/base.a
	@mkdir -p $(@D)
	$(LINK) $^ $(call libs,$(CLIENT_LIBS)) -o $@

$(BUILD)/bin/snaxd: $(call objects,snaxd/main.c) $(BUILD)/lib/daemon.a $(BUILD)/lib/base.a
	@mkdir -p $(@D)
	$(LINK) $^ $(call libs,$(DAEMON_LIBS)) -o $@

# Plug-ins call the job functions in the worker itself.
$(BUILD)/bin/snax-worker: $(call objects,$(WORKER)) $(BUILD)/lib/builders.a $(BUILD)/lib/base.a
	@mkdir -p $(@D)
	$(LINK) '-Wl,--export-dynamic-symbol=snax_job_*' $^ $(call libs,$(WORKER_LIBS)) -lmeshoptimizer -ldl -o $@

# Each tests/unit/test_*.c is one cmocka program.
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/lib/daemon.a $(BUILD)/lib/builders.a \
		$(call objects,$(filter-out %/main.c,$(WORKER))) $(BUILD)/lib/base.a
	@mkdir -p $(@D)
	$(LINK) $^ $(call libs,cmocka $(DAEMON_LIBS) $(WORKER_LIBS)) -lmeshoptimizer -ldl -o $@

clean:
	rm -rf $(BUILD)

.PHONY: all clean
.SECONDARY:
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

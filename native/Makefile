# Checks and tests the C programs. Images compile their own copies: see dockerfiles/.
#
#   make                builds every program into build/, with warnings as errors
#   make test           runs the tests under ASan and UBSan, as root
#   make check-format   checks all C in the repository; `make format` corrects it
#
# A program is a folder with a main.c, and consists of the C files in that folder.

CLANG_FORMAT ?= clang-format-19
CFLAGS ?= -O2
FLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -pthread -Wall -Wextra -Werror -U_FORTIFY_SOURCE
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

# The programs under test use these in place of an image's paths.
SCRATCH := $(CURDIR)/build/scratch
TEST_PATHS := -DSTATE='"$(SCRATCH)/state"' -DWORK_FOLDER='"$(SCRATCH)/work"' -DREAL_CCACHE='"$(SCRATCH)/ccache"'

PROGRAMS := $(patsubst %/main.c,%,$(wildcard */*/main.c))
TESTED := $(addprefix cell/,supervise shell-relay remote-shell work-folder ccache-guard ccache-preprocess)
UNIT_TESTS := $(patsubst %.c,build/%,$(wildcard tests/*-test.c))
HEADERS := $(wildcard */*.h */*/*.h */*/*/*.h)
ALL_C = git ls-files -z --cached --others --exclude-standard ':/*.[ch]' ':/!orchestrator/src/test/resources/stored'

.PHONY: all test check-format format clean
.SECONDEXPANSION:

all: $(PROGRAMS:%=build/%)

$(foreach folder,build build/sanitized,$(folder)/cell/supervise $(folder)/cell/shell-relay): $(wildcard cell/common/*.c)
build/cell/verbs-probe build/cell/version-probe: LDLIBS := -libverbs
build/guest/launcher: LDLIBS := -lfuse3
build/guest/launcher: $(wildcard guest/launcher/*/*.c)
build/guest/launcher build/guest/agent build/tests/iwarp-test: guest/common/iwarp.c
build/tests/wire-test: $(addprefix guest/launcher/,system.c wire/delay-queue.c wire/faults.c wire/frames.c wire/link.c)
build/tests/core-file-test: cell/supervise/core-file.c
build/tests/hosts-file-test: $(addprefix guest/agent/,host-name.c files.c)
build/tests/guest-protocol-test: $(addprefix guest/agent/,command.c files.c identity.c)

$(PROGRAMS:%=build/%): build/%: $$(wildcard %/*.c) $(HEADERS) Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(CFLAGS) -o $@ $(filter %.c,$^) $(LDLIBS)

$(TESTED:%=build/sanitized/%): build/sanitized/%: $$(wildcard %/*.c) $(HEADERS) Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(SANITIZE) $(TEST_PATHS) -o $@ $(filter %.c,$^)

$(UNIT_TESTS): build/%: %.c $(HEADERS) Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(SANITIZE) -o $@ $(filter %.c,$^) $(LDLIBS)

test: $(UNIT_TESTS) $(TESTED:%=build/sanitized/%)
	for test in $(UNIT_TESTS); do $$test || exit; done
	python3 -B -m unittest discover --start-directory tests

check-format:
	$(ALL_C) | xargs -0 $(CLANG_FORMAT) --dry-run --Werror

format:
	$(ALL_C) | xargs -0 $(CLANG_FORMAT) -i

clean:
	rm -rf build

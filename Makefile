# Plain `make` only builds. The targets that need system packages get them from scripts/setup.
GO ?= go
BUILD ?= build
PREFIX ?= /usr/local
COMMIT ?= $(shell git rev-parse --short=12 HEAD 2>/dev/null)
export GO

# SYSROOT is a folder with another system's C library and headers, to build for that system.
ifneq ($(SYSROOT),)
override CC := $(shell scripts/sysroot-compiler "$(SYSROOT)" $(CC))
$(if $(CC),,$(error SYSROOT cannot be used))
export CC
endif

# Paths may hold spaces, so recipes quote them and make's own functions never see them.
CLI := $(BUILD)/bin/cltrace
LIBRARY := $(BUILD)/lib/libcltrace.so

GO_BUILD := CGO_ENABLED=1 $(GO) build -trimpath -buildvcs=false
STAMP := -X cltrace/internal/base/version.commit=$(COMMIT)
# The entry point lets the library run as its own follower. -z now keeps the lazy binder's large frame off small stacks.
SHIM_LINK := -T \"$$PWD/shim/link.ld\" -Xlinker \"--version-script=$$PWD/shim/exports.map\" \
	-Wl,-e,cltrace_entry -Wl,-z,now -Wl,-soname,libcltrace.so
# musl-gcc leaves out the index of the unwind tables.
LINK := -Wl,--eh-frame-hdr

# Android 10 is level 29. Newer phones have pages of 16 KiB, exports.map names symbols of other C libraries too, and
# postlink reads only plain relocations.
ANDROID_CC = $$(echo "$(NDK)"/toolchains/llvm/prebuilt/*/bin/aarch64-linux-android29-clang)
ANDROID_LINK := -Wl,-z,max-page-size=16384 -Wl,--undefined-version -Wl,--pack-dyn-relocs=none

WITH_BUILD := CLTEST_BUILD="$$(realpath "$(BUILD)")"
# Go's test cache cannot see that the library has changed. -trimpath reuses what the build has compiled.
TEST_FLAGS ?= -trimpath -count=1 -p 2 -timeout 40m

.PHONY: all cli library android platform demo test test-integration test-kills bench lint install uninstall dist clean

all: cli library

platform:
	@scripts/check-platform

# Go knows best what is out of date, so these always run.
cli: platform
	$(GO_BUILD) -ldflags "$(STAMP) -extldflags '$(LINK)'" -o "$(CLI)" ./cmd/cltrace

# The rename leaves the old library whole for the programs that have it mapped. -w leaves out the debug information,
# of which Valgrind would complain in every traced program.
library: platform
	$(GO_BUILD) -buildmode=c-shared -ldflags "-w $(STAMP) -extldflags '$(LINK) $(SHIM_LINK)'" -o "$(LIBRARY).new" ./shim
	GOOS= GOARCH= CGO_ENABLED=0 $(GO) run ./internal/tools/postlink "$(LIBRARY).new"
	@rm -f "$(LIBRARY).h" && mv "$(LIBRARY).new" "$(LIBRARY)"

android:
	@test -x "$(ANDROID_CC)" || { echo "make android needs NDK=FOLDER, the folder of the Android NDK" >&2; exit 1; }
	GOOS=android GOARCH=arm64 CC="'$(ANDROID_CC)' -fno-emulated-tls" \
		$(MAKE) all BUILD="$(BUILD)/android" LINK='$(ANDROID_LINK)'

%/bin/cltrace: cli ;
%/lib/libcltrace.so: library ;

setup-%:
	@scripts/setup $*

# The example leaks, so a failed gate is this target's success.
demo: setup-demo all
	$(CC) -g -O1 -o "$(BUILD)/leaky" examples/leaky.c -lOpenCL
	"$(CLI)" run -- "$(BUILD)/leaky"; test $$? -eq 23

test: setup-test all
	$(WITH_BUILD) $(GO) test $(TEST_FLAGS) ./...

test-integration: setup-integration all
	$(WITH_BUILD) scripts/test-integration $(TEST_FLAGS)

test-kills: setup-test all
	$(WITH_BUILD) CLTEST_KILLS=1000 $(GO) test $(TEST_FLAGS) ./test/traces

bench: setup-bench all
	$(GO) run ./bench -build "$(BUILD)" $(BENCH)

lint: setup-lint
	scripts/lint

# `sudo make install` takes what `make` built: sudo's PATH seldom has Go, and root's files don't belong in the build.
install: $(if $(and $(SUDO_USER),$(shell test -f "$(LIBRARY)" && echo built)),,all)
	@scripts/install add "$(PREFIX)" "$(DESTDIR)" "$(BUILD)"

uninstall:
	@scripts/install remove "$(PREFIX)" "$(DESTDIR)"

dist: all
	@scripts/dist "$(BUILD)"

clean:
	rm -rf -- "$(BUILD)"

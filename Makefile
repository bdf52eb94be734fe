GO ?= go
BUILD ?= build
COMMIT ?= $(shell git rev-parse --short=12 HEAD 2>/dev/null)

CLI := $(BUILD)/bin/cltrace
LIBRARY := $(BUILD)/lib/libcltrace.so

GO_BUILD := $(GO) build -trimpath -buildvcs=false
STAMP := -X cltrace/internal/version.commit=$(COMMIT)
# shim/goside.c explains the script and the wrappers. -z now keeps the lazy binder's large frame off small stacks.
SHIM_LINK := -Wl,-T,$(CURDIR)/shim/lazy.ld -Wl,--version-script=$(CURDIR)/shim/exports.map \
	-Wl,--wrap=sigaction -Wl,--wrap=pthread_create -Wl,-z,now -Wl,-soname,libcltrace.so

.PHONY: all $(CLI) $(LIBRARY)

all: $(CLI) $(LIBRARY)

# Go knows best what is out of date, so these always run.
$(CLI):
	CGO_ENABLED=0 $(GO_BUILD) -ldflags '$(STAMP)' -o $@ ./cmd/cltrace

$(LIBRARY):
	CGO_ENABLED=1 $(GO_BUILD) -buildmode=c-shared -ldflags '$(STAMP) -extldflags "$(SHIM_LINK)"' -o $@ ./shim
	@rm -f $(@:.so=.h)

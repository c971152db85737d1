# Builds each example as plugin.wasm in its own folder: those in Go, and those in C
# and Rust if their compilers can target WebAssembly. `make everything` insists on all.
CLANG ?= clang
RUSTC ?= rustc
POSTIL ?= $(abspath ../bin/postil)
KINDS := $(patsubst %.go.txt,%,$(notdir $(wildcard ../host/internal/plugin/scaffold/examples/*.go.txt)))

built = $(addsuffix plugin.wasm,$(dir $(wildcard */*/$(1))))
IN_GO := $(call built,main.go)
IN_C := $(call built,plugin.c)
IN_RUST := $(call built,plugin.rs)

C_FLAGS := --target=wasm32 -O2 -Wall -msimd128 -mbulk-memory -nostdlib -Wl,--no-entry
HAS_C := $(shell $(CLANG) $(C_FLAGS) -x c /dev/null -o .probe.wasm 2>/dev/null && echo yes; rm -f .probe.wasm)
HAS_RUST := $(wildcard $(shell $(RUSTC) --print target-libdir --target wasm32-unknown-unknown 2>/dev/null))

.PHONY: found everything check check-examples clean $(IN_GO)

found: $(IN_GO) $(if $(HAS_C),$(IN_C)) $(if $(HAS_RUST),$(IN_RUST))
	@$(if $(HAS_C),:,echo "Skipped the examples in C: they need clang and lld.")
	@$(if $(HAS_RUST),:,echo "Skipped the examples in Rust: they need rustc with the wasm32-unknown-unknown target.")

everything: $(IN_GO) $(IN_C) $(IN_RUST)

# Runs the conformance kit on every example, and on a new plugin of each kind in each
# language, which it also tries.
check: check-examples $(foreach language,go c rust,$(KINDS:%=check-new/$(language)/%))

check-examples: everything
	for plugin in $(IN_GO) $(IN_C) $(IN_RUST); do $(POSTIL) plugin check $$plugin || exit 1; done

check-new/%:
	dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && $(POSTIL) plugin new $(*F) "$$dir/new" --lang $(*D) && \
		GOPROXY=off $(MAKE) -C "$$dir/new" check try POSTIL="$(POSTIL)"

# Go knows best what is up to date.
$(IN_GO):
	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -trimpath -buildvcs=false -ldflags=-s -o $@ ./$(@D)

$(IN_C): %.wasm: %.c ../sdk/c/postil.h
	$(CLANG) $(C_FLAGS) -I ../sdk/c $< -o $@

$(IN_RUST): %.wasm: %.rs ../sdk/rust/postil.rs
	$(RUSTC) --edition 2021 --target wasm32-unknown-unknown --crate-type cdylib -O -C lto -C strip=symbols $< -o $@

clean:
	rm -f */*/plugin.wasm

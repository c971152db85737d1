export CGO_ENABLED := 0
PYTHON ?= python3
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64
RELEASE = $(shell sed -n 's/^const Release = "\(.*\)"/\1/p' host/internal/platform/version/version.go)

.PHONY: build demo test compatibility interop plugins bench dist clean

build:
	go build -trimpath -o bin/postil ./host/cmd/postil

demo: build
	@rm -rf runs/demo
	bin/postil run configs/quickstart.toml -o runs/demo/quickstart --log-level warn
	@printf '\nBuilding the example plugins\n'
	@$(MAKE) --silent --no-print-directory plugins
	bin/postil run configs/plugins.toml -o runs/demo/plugins --log-level warn
	@printf '\nOpen the quickstart report in a browser:\n%s\n' "$$(pwd)/runs/demo/quickstart/report.html"

test:
	go test ./...

# Builds the last release from git's history, and tries what it made with the present code.
compatibility:
	go test -count=1 ./host/cmd/postil -run '^TestRelease$$' -release

# Exchanges files with other programs, which it installs from PyPI. TESTS is passed to pytest.
interop: build
	cd interop && bin=$$(PYTHON=$(PYTHON) ./environment driver) && export PYTHONDONTWRITEBYTECODE=1 && \
		"$$bin/ruff" check --no-cache && "$$bin/ruff" format --check --no-cache && "$$bin/mypy" --cache-dir "$$bin/../mypy" . && \
		PYTHON=$(PYTHON) "$$bin/pytest" $(TESTS)

plugins:
	$(MAKE) -C plugins

# CORPORA is the folder of docs/reference/corpora.md. SUITES picks some of the benchmarks; PYTHON has the peers' packages.
bench: build
	go run ./bench -python $(PYTHON) $(if $(CORPORA),-corpora "$(CORPORA)") $(SUITES)

# Writes an archive for each of PLATFORMS into dist/. Those for Windows need zip.
dist: $(PLATFORMS:%=dist-%)

dist-%: name = postil-$(RELEASE)-$*
dist-%:
	rm -rf dist/$(name) dist/$(name).zip
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) go build -trimpath -ldflags=-s -o dist/$(name)/ ./host/cmd/postil
	cp -R LICENSE $(wildcard *.md) docs dist/$(name)
	cd dist && $(if $(filter windows-%,$*),zip -qr $(name).zip,tar -czf $(name).tar.gz) $(name) && rm -r $(name)

clean:
	rm -rf bin dist runs
	$(MAKE) -C plugins clean

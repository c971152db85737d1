export CGO_ENABLED := 0
PYTHON ?= python3
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

.PHONY: build demo test plugins bench dist clean

build:
	go build -trimpath -o bin/postil ./host/cmd/postil

demo: build
	bin/postil run configs/quickstart.toml

test:
	go test ./...

plugins:
	$(MAKE) -C plugins

# SUITES picks some of the benchmarks; PYTHON has the peers' packages.
bench: build
	go run ./bench -python $(PYTHON) $(SUITES)

clean:
	rm -rf bin dist runs

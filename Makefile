# Shortcuts for CMake. Each installs the Debian packages that it lacks, unless PACKAGES=no.
BUILD ?= build
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
PACKAGES ?= yes

need = $(if $(filter no,$(PACKAGES)),true,scripts/install-packages $(1))
generator = $$([ ! -f "$(BUILD)/CMakeCache.txt" ] && command -v ninja >/dev/null && echo -GNinja)
configure = cmake -S . -B "$(BUILD)" $(generator) --log-level=WARNING $(CMAKE_FLAGS)

.PHONY: all demo test lint format install deb clean
.NOTPARALLEL:

all:
	@$(call need,build)
	$(configure)
	cmake --build "$(BUILD)" --parallel $(JOBS) --target product

demo: all
	@scripts/demo "$(BUILD)/loopgp" examples/matrix_product.c "$(BUILD)/demo"

test:
	@$(call need,build test)
	@$(if $(filter no,$(PACKAGES)),true,scripts/provide-libomp "$(BUILD)/libomp")
	$(configure) -DBUILD_TESTING=ON
	cmake --build "$(BUILD)" --parallel $(JOBS)
	ctest --test-dir "$(BUILD)" --parallel $(JOBS) --output-on-failure --no-tests=error $(CTEST_FLAGS)

lint:
	@$(call need,build test lint)
	$(configure) -DBUILD_TESTING=ON
	scripts/lint "$(BUILD)" $(JOBS)

format:
	@$(call need,lint)
	scripts/lint --format

install: all
	cmake --install "$(BUILD)"

deb: all
	@$(call need,package)
	cd "$(BUILD)" && cpack -G DEB

clean:
	rm -rf "$(BUILD)"

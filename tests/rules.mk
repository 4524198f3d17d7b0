# The checks that are too slow for `make test`. build.mk includes this.
.PHONY: test-threads coverage soak

# ---- VARIANT=threads: ThreadSanitizer ----

VARIANT_FLAGS_threads := -O1 -fsanitize=thread
# Only workers run the VM, and each has one thread.
$(BUILD)/objects/vm/%.o: VARIANT_FLAGS_threads :=

# A server that met a race ends with a status that fails its test.
THREADED_TESTS := $(filter tests/server/% tests/judge/% tests/course/%,$(TEST_SOURCES))
test-threads: $(THREADED_TESTS:%.c=run/%)

# ---- VARIANT=coverage: gcov ----

VARIANT_FLAGS_coverage := -Og --coverage
# The fused handlers' thousands of copies of the same branches would swamp every figure.
$(BUILD)/objects/vm/stack/exec/fast/fused_%.o: VARIANT_FLAGS_coverage := -Og

coverage: $(TEST_PROGRAMS) $(PROGRAMS)
	@find $(BUILD) -name '*.gcda' -delete
	@$(MAKE) --no-print-directory -f build.mk $(TEST_SOURCES:%.c=run/%)
	@tests/coverage/report $(BUILD)

# ---- The soak ----

SOAK_SECONDS ?= 600

$(BUILD)/tests/soak/soak: $(call objects,$(wildcard tests/soak/*.c))

soak: $(BUILD)/tests/soak/soak $(PROGRAMS)
	@$< $(SOAK_SECONDS)

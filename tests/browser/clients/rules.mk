# Tests that use the server through other people's clients. They share the browser tests' packages
# and lint rules. Read by build.mk, after the playground's rules.
API_TYPES := build/openapi/api.d.ts
PROMTOOL := build/tools/promtool

.PHONY: test-clients

$(API_TYPES): openapi.yaml $(CHECK_TOOLS)/.installed-lock
	@$(CHECK_TOOLS)/.bin/openapi-typescript $< --output $@ >/dev/null

$(PROMTOOL):
	@echo "  unpack promtool"
	@scripts/unpack-promtool $@

# The compiler is half of the test: it holds each request, and each use of a reply, to openapi.yaml.
test-clients: python $(PROGRAMS) $(PAGE_TOOLS)/.installed-lock $(API_TYPES) $(PROMTOOL)
	@$(CHECK_TOOLS)/.bin/tsc --project tests/browser/clients
	@$(ESBUILD) tests/browser/clients/main.ts --outfile=$(BUILD)/tests/browser/clients.cjs \
		--platform=node --sourcemap
	@SY_BUILD_DIRECTORY=$(BUILD) PROMTOOL=$(PROMTOOL) node --enable-source-maps \
		--test-reporter=spec $(BUILD)/tests/browser/clients.cjs

test: test-clients
lint-playground: $(API_TYPES)

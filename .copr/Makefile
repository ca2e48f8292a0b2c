# COPR's "make srpm" method. It runs in a mock root, where tlpkg's own clean roots cannot be made.
checkout := $(dir $(lastword $(MAKEFILE_LIST)))..

.PHONY: srpm
srpm:
	sources=$$(mktemp -d) && trap 'rm -r "$$sources"' EXIT && \
	"$(checkout)/scripts/tlpkg" sources --dist "$$sources/dist" "$$sources" && \
	rpmbuild -bs --define "_topdir $$sources" --define "_sourcedir $$sources" \
	    --define "_srcrpmdir $(outdir)" "$$sources/tilelang.spec"

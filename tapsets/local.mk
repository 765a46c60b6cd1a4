# Every script under tapsets/ and examples/ is installed, so a new one is one new file.
EXTRA_DIST += tapsets examples

install-data-local: install-scripts
uninstall-local: uninstall-scripts
.PHONY: install-scripts uninstall-scripts

list_scripts = cd $(top_srcdir) && find tapsets examples -name '*.stp' -o -name '*.stpm' -o -name '*.h'

install-scripts:
	$(list_scripts) | while read -r file; do \
		$(MKDIR_P) "$(DESTDIR)$(pkgdatadir)/$${file%/*}" && \
		$(INSTALL_DATA) "$$file" "$(DESTDIR)$(pkgdatadir)/$$file" || exit; \
	done

uninstall-scripts:
	$(list_scripts) | while read -r file; do rm -f "$(DESTDIR)$(pkgdatadir)/$$file"; done

EXTRA_DIST += doc/tapset-reference.md doc/writing-tapsets.md

.PHONY: tapset-reference
tapset-reference: stap$(EXEEXT)
	SYSTEMTAP_DIR=. SYSTEMTAP_TAPSET= ./stap --print-reference >$(top_srcdir)/doc/tapset-reference.md

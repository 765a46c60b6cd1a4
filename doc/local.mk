# Every page under doc/ is distributed and installed, so a new one is one new file.
EXTRA_DIST += doc

install-data-local: install-pages
install-pages:
	$(MKDIR_P) '$(DESTDIR)$(docdir)'
	$(INSTALL_DATA) $(srcdir)/doc/*.md '$(DESTDIR)$(docdir)'

uninstall-local: uninstall-pages
uninstall-pages:
	cd $(srcdir)/doc && for page in *.md; do rm -f '$(DESTDIR)$(docdir)'/"$$page"; done

.PHONY: install-pages uninstall-pages

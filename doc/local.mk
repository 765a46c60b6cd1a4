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

# Make cannot have `::` in a name, so these pages have no rules of their own.
all_pages = \
	rm -rf pages && $(MKDIR_P) pages && \
	for page in `ls $(srcdir)/doc/errors`; do cp $(srcdir)/doc/errors/$$page pages/error::$$page; done && \
	SYSTEMTAP_DIR=. SYSTEMTAP_TAPSET= $(STAP_FOR_BUILD) --write-manual pages && cd pages && \
	ls | sed 'h; s/\.[37]stap$$//; $(transform); G; s/\n/ /; s/\(.*\)\.\([37]\)stap$$/\1 \2/'

install-data-local: install-manual
install-manual: stap$(EXEEXT)
	$(MKDIR_P) '$(DESTDIR)$(mandir)/man3' '$(DESTDIR)$(mandir)/man7'
	$(all_pages) | while read -r name page section; do \
		$(INSTALL_DATA) "$$page.$${section}stap" \
			"$(DESTDIR)$(mandir)/man$$section/$$name.$${section}stap" || exit; \
	done

uninstall-local: uninstall-manual
uninstall-manual: stap$(EXEEXT)
	$(all_pages) | while read -r name page section; do \
		rm -f "$(DESTDIR)$(mandir)/man$$section/$$name.$${section}stap"; \
	done

clean-local: clean-manual
clean-manual:
	rm -rf pages

.PHONY: install-manual uninstall-manual clean-manual

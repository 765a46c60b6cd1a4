bin_PROGRAMS += stap-exporter
stap_exporter_SOURCES = \
	runtime/exporter/exposition.c runtime/exporter/exposition.h \
	runtime/exporter/main.c \
	runtime/exporter/scripts.c runtime/exporter/scripts.h
stap_exporter_LDADD = libruntime.a libcommon.a $(system_libraries) $(HTTP_LIBS)
dist_man_MANS += doc/stap-exporter.8

EXTRA_DIST += runtime/exporter/stap-exporter.service.in
unit_folder = $(DESTDIR)$(prefix)/lib/systemd/system

install-data-local: install-unit
install-unit:
	$(MKDIR_P) '$(unit_folder)'
	name=`echo stap-exporter | sed '$(transform)'` && \
	sed "s,@PROGRAM@,$(bindir)/$$name," $(srcdir)/runtime/exporter/stap-exporter.service.in \
		>'$(unit_folder)'/$$name.service && chmod 644 '$(unit_folder)'/$$name.service

uninstall-local: uninstall-unit
uninstall-unit:
	rm -f '$(unit_folder)'/`echo stap-exporter | sed '$(transform)'`.service

.PHONY: install-unit uninstall-unit

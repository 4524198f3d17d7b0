# Links the launcher. It is read in CPython's own build folder, after the Makefile there.
../launcher: $(STACKYARD)/packaging/python/launcher.c $(STACKYARD)/vm/python/interface.h $(LIBRARY)
	$(CC) $(PY_CFLAGS) $(PY_CPPFLAGS) -I$(srcdir)/Include/internal -I$(STACKYARD) -std=gnu11 -Werror \
		-static -Wl,--wrap=isatty,--no-warnings -o $@ $< $(LIBRARY) $(MODLIBS) $(LIBS) $(SYSLIBS)

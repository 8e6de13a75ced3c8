# `make WEFTFLAGS='--target cpu'` passes options to `weft compile`.
PKG_CONFIG ?= pkg-config
WEFT ?= $(shell $(PKG_CONFIG) --variable=weft weft)
override CPPFLAGS += $(shell $(PKG_CONFIG) --cflags weft)
override LDLIBS += $(shell $(PKG_CONFIG) --libs weft)

fall: fall.o kernels.o

fall.o: kernels.c kernels.h

# One command makes both files. The depfile adds the headers that the kernels include to the first.
%.c %.h: %.cl
	$(WEFT) compile $< -o $* --depfile $*.d $(WEFTFLAGS)
-include kernels.d

clean:
	rm -f fall *.o kernels.c kernels.h kernels.d

.PHONY: clean

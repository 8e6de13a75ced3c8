# `make WEFTFLAGS='--target cpu'` passes options to `weft compile`.
PKG_CONFIG ?= pkg-config
WEFT ?= $(shell $(PKG_CONFIG) --variable=weft weft)
override CPPFLAGS += $(shell $(PKG_CONFIG) --cflags weft)
override LDLIBS += $(shell $(PKG_CONFIG) --libs weft)

fall: fall.o kernels.o

# kernels.h is made with kernels.c, so whatever includes it depends on that.
fall.o: kernels.c

# The depfile adds the headers that the kernels include.
kernels.c: kernels.cl
	$(WEFT) compile $< -o kernels --depfile kernels.d $(WEFTFLAGS)
-include kernels.d

clean:
	rm -f fall *.o kernels.c kernels.h kernels.d

.PHONY: clean

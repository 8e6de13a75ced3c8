# Builds the plugin against an installed Weft. It takes the header, and links nothing of Weft's.
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g -Wall -Wextra
plugindir = $(shell $(PKG_CONFIG) --variable=plugindir weft)
weft = $(shell $(PKG_CONFIG) --variable=weft weft)

acme.so: acme.c
	$(CC) -std=c11 -shared -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) \
		$(shell $(PKG_CONFIG) --cflags weft) $< -o $@ $(LDFLAGS) -Wl,-z,defs -ldl -lm

check: acme.so
	WEFT_PLUGIN_PATH='$(CURDIR)' $(weft) conform --device acme $(CONFORM_FLAGS)

# `install` makes a new file. Writing over the old one would crash a process that has it loaded.
install: acme.so
	install -D -m 644 acme.so $(DESTDIR)$(plugindir)/acme.so

clean:
	rm -f acme.so

.PHONY: check install clean
